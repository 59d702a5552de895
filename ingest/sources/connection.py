"""From a source's row to its server, and from a build's row to the build."""

import json
import os
from dataclasses import asdict
from datetime import datetime

from django.core.exceptions import ValidationError

from ingest.models import Source, SourceBuild
from ingest.servers import SERVERS, Build, Selection, Server
from ingest.sources.validators import validate_token_name
from triage.remote import FinalError

WORKER_PATIENCE = 5  # seconds; a longer wait is left to the row's next attempt, which frees the worker


def server_of(source: Source, patience: float = WORKER_PATIENCE) -> Server:
    selection = Selection(
        branch=source.branch,
        tag=source.tag,
        exclude=tuple(filter(None, map(str.strip, source.exclude.splitlines()))),
        count_all=source.count_all,
        matrix_variants=source.matrix_variants,
    )
    return SERVERS[source.kind](source.url, _token(source.token_env), selection, patience)


def listing_of(build: Build) -> str:
    return json.dumps(asdict(build), default=datetime.isoformat)


def build_of(row: SourceBuild) -> Build:
    fields = json.loads(row.listing)
    return Build(
        **fields | {name: datetime.fromisoformat(fields[name]) for name in ("queued_at", "started_at")}
    )


def _token(variable: str) -> str:
    if not variable:
        return ""
    try:
        validate_token_name(variable)
    except ValidationError as error:
        raise FinalError(error.messages[0]) from None
    if not os.environ.get(variable, "").strip():
        raise FinalError(f"The environment variable {variable} is not set where Flake Triage runs.")
    return os.environ[variable]
