"""A project's results as history CSV, which `import_results` reads back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from triage.data.retention import DROPPED_NOTE
from triage.lib.tables import FORMULA_STARTS, column_name, csv_lines
from triage.models import Project, Run
from triage.reported.attributes import COLUMN_PREFIX
from triage.reported.outcomes import Outcome

COLUMNS = ("run", "started_at", "suite", "test", "status", "duration", "message", "variant", "url", "commit")
_ATTEMPT = ("outcome", "duration", "message__text")


def history_csv(project: Project) -> Iterator[str]:
    runs = project.runs.only("attributes", "project").iterator()
    names = sorted({name for run in runs for name in run.known_attributes})
    columns = {name: _attribute_column(name) for name in names}
    return csv_lines([*COLUMNS, *columns.values()], _rows(project, columns))


def _attribute_column(name: str) -> str:
    """A prefix keeps the name from being read as another column, or run as a formula."""
    is_plain = re.fullmatch(r"\w[\w. -]*", name) and column_name(name) not in map(column_name, COLUMNS)
    return name if is_plain else COLUMN_PREFIX + name


def _rows(project: Project, attribute_columns: dict[str, str]) -> Iterator[dict[str, Any]]:
    taken: set[tuple[int, str]] = set()
    for run in project.runs.select_related("variant").order_by("started_at", "pk").iterator():
        # Two CI servers may give the same id, and the file has no column for the server.
        run_id = f"{run.ci_id}@{run.origin}" if (run.variant_id, run.ci_id) in taken else run.ci_id
        taken.add((run.variant_id, run_id))
        # The queue time decides a run's night, so it is exported as the start.
        start = run.dated_at.astimezone(project.zone).isoformat()
        attributes = {
            column: _guarded(run.attributes.get(name)) for name, column in attribute_columns.items()
        }
        for suite, test, outcome, duration, text in _attempts(run):
            message = (text or "").removesuffix(DROPPED_NOTE)
            attempt = (suite, test, Outcome(outcome).label, duration, message)
            cells = (run_id, start, *attempt, run.variant.name, run.url, run.commit)
            yield dict(zip(COLUMNS, map(_guarded, cells), strict=True)) | attributes


def _attempts(run: Run) -> Iterator[tuple[Any, ...]]:
    """A renamed test is exported under its present name."""
    retried = defaultdict(list)
    for test_id, *attempt in run.attempts.values_list("test", *_ATTEMPT):
        retried[test_id].append(attempt)
    names = ("test__suite", "test__name", "series__test__suite", "series__test__name")
    results = list(run.results.order_by("pk").values_list("test", "series", *names, *_ATTEMPT))
    sharing = Counter(series_id for _, series_id, *_ in results)
    for test_id, series_id, *cells in results:
        # If both names are in this run, each keeps its own, or they would be read back as a retry.
        name = cells[:2] if sharing[series_id] > 1 else cells[2:4]
        for attempt in retried.get(test_id, [cells[4:]]):
            yield *name, *attempt
    for suite, text in run.run_failures.order_by("pk").values_list("suite", "message__text"):
        yield suite, "", Outcome.FAILED, None, text


def _guarded(cell: Any) -> Any:
    """Importing strips one apostrophe from `'=…`, so text that really starts like that gets a second."""
    looks_guarded = isinstance(cell, str) and cell.startswith("'")
    return f"'{cell}" if looks_guarded and cell.lstrip("'").startswith(FORMULA_STARTS) else cell
