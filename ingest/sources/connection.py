"""Converts stored sources and builds to the `Server` and `Build` objects that read them."""

import json
from dataclasses import asdict
from datetime import datetime

from ingest.models import Source, SourceBuild
from ingest.servers import SERVERS, Build, Selection, Server
from ingest.sources.validators import lines_of
from triage.lib.token_variables import token_in

WORKER_PATIENCE = 5  # seconds; for a longer wait, the worker is freed and the row is tried later


def server_of(source: Source, patience: float = WORKER_PATIENCE) -> Server:
    selection = Selection(
        branch=source.branch,
        tag=source.tag,
        exclude=lines_of(source.exclude),
        count_all=source.count_all,
        matrix_variants=source.matrix_variants,
        parameters=lines_of(source.parameters),
    )
    return SERVERS[source.kind](source.url, token_in(source.token_env), selection, patience)


def listing_of(build: Build) -> str:
    return json.dumps(asdict(build), default=datetime.isoformat)


def build_of(row: SourceBuild) -> Build:
    fields = json.loads(row.listing)
    return Build(
        **fields | {name: datetime.fromisoformat(fields[name]) for name in ("queued_at", "started_at")}
    )
