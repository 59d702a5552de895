from pathlib import Path
from tempfile import TemporaryDirectory

from django.http import HttpRequest
from ninja import Field, File, Query, Router, Schema, UploadedFile

from ingest.uploads.importing import import_files, parse_start, summarise
from ingest.uploads.received import save_files, saved_files
from triage.api.access import TOKEN, project_to_upload_to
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


@router.post("/projects/{project}/runs", response=Stored, summary="Upload a run")
def upload_run(
    request: HttpRequest, project: str, options: Query[RunOptions], file: File[list[UploadedFile]]
) -> Stored:
    """Stores result files of any known format, whole or not at all. Repeating it is safe."""
    name = project_to_upload_to(request, project).name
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
            )
    runs = [run.ci_id for run in receipt.runs]
    return Stored(
        message=summarise(target, receipt), runs=runs, results=receipt.results, warnings=receipt.warnings
    )
