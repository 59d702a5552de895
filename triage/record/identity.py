"""Which run each reported part belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from triage.lib.errors import BadInput
from triage.models.projects import DEFAULT_VARIANT
from triage.record.attributes import AttributeWriter
from triage.record.text import digest_of, storable
from triage.reported import ReportedRun
from triage.reported.attributes import COMMIT, Attributes
from triage.reported.spool import text_of

MAX_ID_LENGTH = 500
YEARS = range(1970, 2200)


@dataclass
class IncomingRun:
    variant: str
    ci_id: str
    given_start: datetime | None = None  # it overrides the parts' own
    parts: dict[str, ReportedRun] = field(default_factory=dict)  # by the digest of their contents
    contents: dict[str, str] = field(default_factory=dict)  # each part's digest without its date
    # Quick tests can report identical results every night, so undated files are compared by all their text.
    fingerprints: set[str] = field(default_factory=set)
    attributes: Attributes = field(default_factory=dict)
    given_commit: str = ""  # as an attribute, for parts that name none
    names_itself: bool = False  # its format or server gave the id
    id_assumed: bool = False

    @property
    def bare_id(self) -> str:
        """The id that its files get when they are sent with no id and no start."""
        return self.assumed_id(None)

    def assumed_id(self, start: datetime | None) -> str:
        return digest_of(*sorted([*self.parts, *(() if start else self.fingerprints)]), str(start or ""))[:16]

    def start_of(self, part: ReportedRun) -> datetime | None:
        return self.given_start or part.started_at or part.queued_at

    def first(self, name: str) -> str:
        """The field's first non-empty value. Parts are sorted, so the order of arrival does not matter."""
        values = (getattr(self.parts[digest], name) for digest in sorted(self.parts))
        return storable(next(filter(None, values), ""))


def identify_runs(
    parts: Sequence[ReportedRun],
    zone: tzinfo,
    variant: str,
    run_id: str,
    started_at: datetime | None,
    attributes: Attributes,
    writer: AttributeWriter,
) -> tuple[list[IncomingRun], list[str]]:
    """The runs that the parts make, and warnings for whoever sent them."""
    started_at = in_utc(started_at, zone)
    runs: dict[tuple[str, str], IncomingRun] = {}
    attribute_sets: dict[tuple[str, str], list[Attributes]] = {}
    for part in parts:
        name = part.variant or variant or DEFAULT_VARIANT
        ci_id = storable(part.id or run_id).strip()
        if len(ci_id) > MAX_ID_LENGTH:
            raise BadInput(f"The run id “{ci_id[:40]}…” is longer than {MAX_ID_LENGTH} characters.")
        run = runs.setdefault((name.lower(), ci_id), IncomingRun(name, ci_id))
        attribute_sets.setdefault((name.lower(), ci_id), [attributes]).append(part.attributes)
        if part.id:
            run.names_itself = True
        else:
            run.given_start = started_at
        fingerprint = "" if part.started_at else part.fingerprint
        if fingerprint:
            run.fingerprints.add(fingerprint)
        results = _as_text(part)
        digest = digest_of(str(part.started_at or ""), *results)
        run.contents[digest] = max(run.contents.get(digest, ""), digest_of(fingerprint, *results))
        run.parts[digest] = replace(
            part,
            started_at=in_utc(part.started_at, zone) or started_at,
            queued_at=in_utc(part.queued_at, zone),
        )
    for key, run in runs.items():
        run.attributes = writer.cleaned(attribute_sets[key])
        run.given_commit = run.attributes.pop(COMMIT, None) or ""
        if not run.ci_id:
            run.ci_id, run.id_assumed = run.assumed_id(started_at), True

    warnings = list(dict.fromkeys(warning for part in parts for warning in part.warnings))
    if (run_id or started_at) and any(part.id and part.started_at for part in parts):
        warnings.append("The files name and date their own runs, so those keep their ids and dates.")
    return list(runs.values()), warnings


def _as_text(part: ReportedRun) -> list[str]:
    # The parsed results are hashed, not the bytes, so that a zipped or re-saved file gets the same digest.
    attempts = [
        f"{suite}\x1f{test}\x1f{status}\x1f{duration}\x1f{message and text_of(message)}"
        for suite, test, status, duration, message, *_ in part.attempts
    ]
    failures = [f"{suite}\x1f{text_of(message)}" for suite, message in part.failures]
    return attempts + failures


def in_utc(moment: datetime | None, zone: tzinfo) -> datetime | None:
    if moment is None:
        return None
    if moment.year not in YEARS:
        raise BadInput(f"A run is dated {moment.isoformat()}, outside the years {YEARS[0]} to {YEARS[-1]}.")
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
