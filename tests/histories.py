"""Short ways to write results, and to store them through the real write path."""

from datetime import UTC, date, datetime, time, timedelta

from triage.derive import derive
from triage.record import record
from triage.reported import ReportedAttempt, ReportedRun, Status

FIRST_NIGHT = date(2023, 3, 1)

MESSAGES = {
    "C": 'Error creating Node: googleapi: Error 429: There is no more capacity in the zone "us-central1-b"',
    "D": "Step 1/2 error: After applying this test step, the plan was not empty.\n"
    "  # google_tpu_node.tpu must be replaced\n"
    '      ~ tensorflow_version = "1.15.3" -> "1.15.4" # forces replacement',
    "T": "Error: waiting for EMR Instance Group (ig-2XQ7) creation: timeout while waiting for state "
    "to become 'RUNNING' (last state: 'RESIZING', timeout: 10m0s)",
    "E": "Error code 3, message: Cloud TPU was unable to complete the operation. Please try again",
    "F": "",
}


def attempts(test, mark, suite="tpu", duration=60.0):
    """A mark is a key of MESSAGES, `.` (passed), `s`kipped, `i`nterrupted, `r`etried, or a space (no run)."""
    if mark == "r":
        return attempts(test, "E", suite, duration) + attempts(test, ".", suite, duration)
    if mark == " ":
        return []
    status = {".": Status.PASSED, "s": Status.SKIPPED, "i": Status.INTERRUPTED}.get(mark, Status.FAILED)
    message = MESSAGES[mark] if status is Status.FAILED else ""
    return [ReportedAttempt(suite, test, status, duration, message)]


def at(night, hour=2):
    return datetime.combine(night, time(hour), UTC)


def store(project, *parts, **options):
    receipt = record(project, parts, **options)
    derive(project)
    project.refresh_from_db()
    return receipt


def store_history(project, marks_by_test, first=FIRST_NIGHT, variant="", suite="tpu", days_apart=1):
    """Stores a run a night from marks such as {"TestAccNode": "..CC.D"}; see `attempts`."""
    runs = []
    for index in range(max(map(len, marks_by_test.values()))):
        night = first + timedelta(days=index * days_apart)
        run = ReportedRun(
            id=f"{suite}-{night}", variant=variant, started_at=at(night), commit=f"c{night:%y%m%d}"
        )
        for test, marks in marks_by_test.items():
            run.attempts += attempts(test, marks[index : index + 1] or " ", suite)
        runs.append(run)
    return store(project, *(run for run in runs if run.attempts))
