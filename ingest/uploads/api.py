from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.http import HttpRequest
from ninja import Field, File, Query, Router, Schema, UploadedFile

from ingest.models import Upload
from ingest.uploads.importing import import_files, parse_start
from ingest.uploads.ledger import sent_now
from ingest.uploads.received import save_files, saved_files
from ingest.uploads.summary import page_of
from triage.api.access import TOKEN, project_to_upload_to
from triage.figures.tallies import outcomes_of
from triage.reported.attributes import parse_attributes

router = Router(tags=["Upload"], auth=TOKEN)


class RunOptions(Schema):
    variant: str = Field("", description="Such as GA or Beta.")
    run: str = Field("", description="The build's id. It joins shards and re-runs into one run.")
    started_at: str = Field("", description="ISO 8601. By default it is read from the files.")
    attribute: list[str] = Field([], description="NAME=VALUE, such as region=eu-west-1. Repeatable.")


class Stored(Schema):
    message: str
    runs: list[str]
    results: int = Field(description="How many are new or have new attempts.")
    warnings: list[str]
    night: date = Field(description="The night that it went to, or the last of several.")
    failed: int = Field(description="How many results of its runs have a failed attempt.")
    url: str = Field(description="The page that shows it.")


@router.post("/projects/{project}/runs", response=Stored, summary="Upload a run")
def upload_run(
    request: HttpRequest, project: str, options: Query[RunOptions], file: File[list[UploadedFile]]
) -> Stored:
    """Stores result files of any known format, whole or not at all. Repeating it is safe."""
    name = project_to_upload_to(request, project).name
    upload = sent_now(Upload.Road.API, vars(request)["auth"].name, [each.name for each in file])
    with TemporaryDirectory() as folder:
        save_files(file, Path(folder))
        with saved_files(Path(folder)) as paths:
            target, receipt = import_files(
                paths,
                name,
                variant=options.variant,
                run_id=options.run,
                started_at=parse_start(options.started_at),
                attributes=parse_attributes(options.attribute),
                upload=upload,
                derive_later=True,
                folder=Path(folder),
            )
    return Stored(
        message=upload.summary,
        runs=[run.ci_id for run in receipt.runs],
        results=receipt.results,
        warnings=receipt.warnings,
        night=max(run.night for run in receipt.runs),
        failed=outcomes_of(receipt.runs).rate.failures,
        url=settings.TRIAGE_URL + page_of(target, receipt.runs).address,
    )
