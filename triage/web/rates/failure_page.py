"""One failure, of a test or of a run."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.classify.categories import Category
from triage.evidence import split_at
from triage.models import Attempt, Failure, Project
from triage.teaching.explain import describe_decision
from triage.web.access import project_view
from triage.web.rates.entries import as_entries

# Past this, the page links to the text instead of showing it.
LONGEST_TEXT_SHOWN = 200_000
FACT_LABELS = {"limit_seconds": "Limit", "leak": "Possible leak"}


@project_view()
def failure(request: HttpRequest, project: Project, failure_id: int) -> HttpResponse:
    found = get_object_or_404(as_entries(project.failures.all()).defer(None), pk=failure_id)
    text, attempts = found.message.text, _attempts(found)
    if request.GET.get("format") == "text":
        texts = {str(number): each.message.text for number, each in enumerate(attempts, 1) if each.message}
        return HttpResponse(
            texts.get(request.GET.get("attempt", ""), text), content_type="text/plain; charset=utf-8"
        )
    context = {
        "failure": found,
        "section": "tests",
        "decision": describe_decision(found),
        "cause": "" if found.category == Category.UNKNOWN else found.cause.replace("_", " "),
        **dict(zip(("before", "evidence", "after"), split_at(text, found.evidence), strict=True)),
        "facts": _facts(found.message.facts),
        "text_is_long": len(text) > LONGEST_TEXT_SHOWN,
        "attempts": attempts,
    }
    return render(request, "triage/rates/failure.html", context)


def _facts(facts: dict[str, Any]) -> list[tuple[str, str, Any]]:
    return [
        (key, FACT_LABELS.get(key, key.replace("_", " ").capitalize()), value)
        for key, value in sorted(facts.items(), key=lambda item: item[0] == "attributes")
        if value
    ]


def _attempts(found: Failure) -> list[Attempt]:
    if found.result is None:
        return []
    attempts = Attempt.objects.filter(run=found.run, test=found.result.test_id)
    return list(attempts.select_related("message"))
