"""The pages on which admins merge and split signatures."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from triage.lib.errors import BadInput
from triage.models import Project, Role, Signature
from triage.teaching import merging
from triage.teaching.suggestions import by_size, similar_to
from triage.web.access import project_view
from triage.web.signatures.feedback import report_change
from triage.web.signatures.page import find_signature

MOST_OFFERED, MOST_PARTS_SHOWN = 12, 12


class SearchForm(forms.Form):
    q = forms.CharField(label="Find a signature", required=False, max_length=200, widget=forms.SearchInput)


@project_view(Role.ADMIN)
def merge(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    signature = find_signature(project, key)
    if signature.merged_into:
        return _merged_meanwhile(request, signature)
    if request.method == "POST":
        target = find_signature(project, request.POST.get("target", ""))
        if target.merged_into:
            return _merged_meanwhile(request, target)
        try:
            made = merging.merge(signature, target, request.user)
        except BadInput as error:
            messages.error(request, str(error))
        else:
            report_change(request, project, f"Merged {made}.")
            return redirect(made.target)
    form = SearchForm(request.GET)
    words = form.cleaned_data["q"] if form.is_valid() else ""
    others = by_size(project).exclude(pk=signature.pk)
    if words:
        offered = list(others.filter(Q(title__icontains=words) | Q(key=words))[:MOST_OFFERED])
    else:
        offered = [each.signature for each in similar_to(signature, MOST_OFFERED)]
    context = {"section": "inbox", "signature": signature, "form": form, "words": words, "offered": offered}
    return render(request, "triage/signatures/merge.html", context)


@project_view(Role.ADMIN)
def split(request: HttpRequest, project: Project, key: str) -> HttpResponse:
    signature = find_signature(project, key)
    if signature.merged_into:
        return _merged_meanwhile(request, signature)
    if request.method == "POST":
        try:
            made = merging.split(signature, request.POST.get("by", ""), request.user)
        except BadInput as error:
            messages.error(request, str(error))
        else:
            report_change(request, project, f"Split {made}.")
        return redirect(signature)
    shares = merging.shares_of(signature)
    choices = [
        {
            "by": by,
            "unnamed": shares[by].pop("", 0),
            "count": len(shares[by]),
            "largest": shares[by].most_common(MOST_PARTS_SHOWN),
        }
        for by in merging.dimensions_left(signature)
    ]
    previewed = min(signature.failure_count, merging.SAMPLED_FAILURES)
    context = {"section": "inbox", "signature": signature, "choices": choices, "previewed": previewed}
    return render(request, "triage/signatures/split.html", context)


def _merged_meanwhile(request: HttpRequest, signature: Signature) -> HttpResponse:
    """The page that was open named another signature than the one that would now change."""
    messages.warning(request, f"Nothing changed: “{signature}” has already been merged into this signature.")
    return redirect(signature.current())
