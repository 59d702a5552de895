from datetime import date
from typing import Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, File, Query, Router, Schema, UploadedFile

from ingest.checks.files import check_sent_files
from triage.api.access import TOKEN, project_to_read
from triage.checks.markdown import as_markdown

router = Router(tags=["Check"], auth=TOKEN)

HAS_NEW_FAILURES = 409


class CheckOptions(Schema):
    variant: str = Field("", description="The variant whose nightlies to compare with.")
    format: Literal["json", "markdown"] = "json"
    fail: bool = Field(False, description="Answer 409 if a failure is new, so that curl fails the job.")


class CheckedFailure(Schema):
    suite: str
    test: str | None = Field(description="Null for a failure of the run.")
    status: Literal["new", "known", "environment"]
    category: str
    signature: str
    reason: str
    tickets: list[str]
    variant: str | None = Field(description="Null if it was compared with every variant.")
    failures: int | None = Field(description="How often the test failed this way in the compared nights.")
    runs: int | None
    rate: float | None
    since: date | None = Field(description="The first of the compared nights that had it.")
    name_only: bool = Field(description="The message tells too little to compare.")
    passed_on_retry: bool


class PassingTest(Schema):
    suite: str
    test: str
    variant: str
    since: date | None


class Checked(Schema):
    passed: bool = Field(description="Whether no failure is new.")
    message: str
    results: int = Field(description="How many passed or failed.")
    failures: list[CheckedFailure]
    broken_but_passing: list[PassingTest] = Field(description="The change may fix these.")
    warnings: list[str]


@router.post(
    "/projects/{project}/checks",
    response={200: Checked, HAS_NEW_FAILURES: Checked},
    summary="Check a pull request's results",
)
def check_run(
    request: HttpRequest, project: str, options: Query[CheckOptions], file: File[list[UploadedFile]]
) -> HttpResponse:
    """Tells which failures the nightlies do not explain. It stores nothing, so any token may call it."""
    check = check_sent_files(project_to_read(request, project), file, options.variant)
    status = HAS_NEW_FAILURES if options.fail and not check.passed else 200
    if options.format == "markdown":
        return HttpResponse(as_markdown(check), status=status, content_type="text/markdown; charset=utf-8")
    answer = Checked(
        passed=check.passed,
        message=f"{check.headline}. {check.summary}",
        results=check.results,
        failures=[CheckedFailure(**each.as_row()) for each in check.failures],
        broken_but_passing=[
            PassingTest(
                suite=each.test.suite, test=each.test.name, variant=each.variant.name, since=each.since
            )
            for each in check.broken_but_passing
        ],
        warnings=check.warnings,
    )
    return HttpResponse(answer.model_dump_json(), status=status, content_type="application/json")
