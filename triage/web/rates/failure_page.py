"""One failure, of a test or of a run."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.classify.categories import Category
from triage.models import Project
from triage.teaching.explain import describe_rule_id
from triage.web.access import project_view
from triage.web.evidence import split_at
from triage.web.facts import readable_facts

# Past this, the page shows the excerpt and links to the rest.
LONGEST_TEXT_SHOWN = 200_000


@project_view()
def failure(request: HttpRequest, project: Project, failure_id: int) -> HttpResponse:
    found = get_object_or_404(project.failures.to_show().defer(None), pk=failure_id)
    text, attempts = found.message.text, found.attempts()
    if request.GET.get("format") == "text":
        texts = {str(number): each.message.text for number, each in enumerate(attempts, 1) if each.message}
        return HttpResponse(
            texts.get(request.GET.get("attempt", ""), text), content_type="text/plain; charset=utf-8"
        )
    too_long = len(text) > LONGEST_TEXT_SHOWN
    before, evidence, after = split_at(found.message.excerpt if too_long else text, found.evidence)
    context = {
        "failure": found,
        "section": "tests",
        "decision": describe_rule_id(found.rule),
        "cause": "" if found.category == Category.UNKNOWN else found.cause.replace("_", " "),
        "before": before,
        "evidence": evidence,
        "after": after,
        "facts": readable_facts(found.message.facts),
        "too_long": too_long,
        "attempts": attempts,
    }
    return render(request, "triage/rates/failure.html", context)
