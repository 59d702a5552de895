"""The pages that ask before a source, or results that came from one, are removed."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Max, Min, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ingest.models import Source
from ingest.sources import removed_builds
from ingest.sources.leftovers import leftovers
from ingest.sources.removed_builds import Runs, left_out_for, runs_of
from triage.lib.wording import counted, period
from triage.models import Project, Role, Run
from triage.models.bulk import id_list
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm, unless_gone

RECOUNTED = "Their nights, rates and verdicts are counted again without them."
MAY_BE_FOR_GOOD = "Builds that the server has deleted cannot be loaded again."


class RemoveSourceForm(forms.Form):
    with_results = forms.BooleanField(
        label="Remove its results too",
        required=False,
        help_text=f"Otherwise they stay in the rates. {MAY_BE_FOR_GOOD}",
    )


@project_view(Role.MAINTAINER)
def remove_source(request: HttpRequest, project: Project, source_id: int) -> HttpResponse:
    source = unless_gone(Source, project, source_id)
    if not request.user.is_superuser:
        raise PermissionDenied("Only an admin of the whole site can remove a source, or add it back.")
    if source is None:
        return _done(request, project, "The source has been removed.")
    form = RemoveSourceForm(request.POST or None)
    if "confirmed" in request.POST and form.is_valid():
        count = removed_builds.remove_source(source, form.cleaned_data["with_results"])
        rest = f", with {counted(count, 'run')}." if count else ". No results were removed."
        return _done(request, project, f"The source has been removed{rest}")
    runs = runs_of(source)
    return ask_to_confirm(
        request,
        "Remove this source?",
        button="Remove the source",
        back=project.url("edit_source", source.pk),
        facts=[("URL", source.url), ("Variant", source.variant), ("Results", _extent(runs.own))],
        consequences=["No more builds are loaded from it, and its options are lost.", *_shared(runs)],
        form=form if runs.own.exists() else None,
        section="sources",
    )


@project_view(Role.MAINTAINER)
def remove_left_out(request: HttpRequest, project: Project, source_id: int) -> HttpResponse:
    source, reason = unless_gone(Source, project, source_id), request.GET.get("reason", "")
    if source is None or "\0" in reason or not (builds := left_out_for(source, reason)).with_runs().exists():
        return _done(request, project, "No results of those builds are left to remove.")
    if "confirmed" in request.POST:
        return _removed(request, project, removed_builds.remove_left_out(source, reason))
    runs = runs_of(source, builds)
    return ask_to_confirm(
        request,
        f"Remove the results of {counted(builds.with_runs().count(), 'build')}?",
        button="Remove the results",
        back=project.url("sources"),
        facts=[("Source", source.url), ("Left out as", reason), ("Results", _extent(runs.own))],
        consequences=[
            RECOUNTED,
            "If the source selects these builds again, it loads those that the server still has.",
            *_shared(runs),
        ],
        section="sources",
    )


@project_view(Role.MAINTAINER)
def remove_leftover(request: HttpRequest, project: Project) -> HttpResponse:
    asked = request.GET.get("origin"), request.GET.get("variant")
    leftover = next((each for each in leftovers(project) if (each.origin, each.variant) == asked), None)
    if leftover is None:
        return _done(request, project, "None of those results are left to remove.")
    runs = project.runs.filter(pk__in=id_list(leftover.run_pks))
    if "confirmed" in request.POST:
        return _removed(request, project, removed_builds.remove_results(project, list(runs)))
    return ask_to_confirm(
        request,
        f"Remove {counted(len(leftover.run_pks), 'run')}?",
        button="Remove the results",
        back=project.url("sources"),
        facts=[("Server", leftover.server), ("Variant", leftover.variant), ("Results", _extent(runs))],
        consequences=[RECOUNTED, MAY_BE_FOR_GOOD],
        section="sources",
    )


def _extent(runs: QuerySet[Run]) -> str:
    nights = runs.aggregate(first=Min("night"), last=Max("night"))
    return f"{counted(runs.count(), 'run')}, {period(**nights)}" if nights["first"] else "None of its own"


def _shared(runs: Runs) -> list[str]:
    count = runs.shared.count()
    return (
        [f"Another source also loads {counted(count, 'run, which stays|runs, which stay')}."] if count else []
    )


def _removed(request: HttpRequest, project: Project, count: int) -> HttpResponse:
    return _done(request, project, f"Removed {counted(count, 'run')}.")


def _done(request: HttpRequest, project: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("sources", project.slug)
