"""What the readers of other runners' console output share."""

from ingest.formats.limits import check_tests_in_run
from ingest.formats.messages import MessageBuffer
from ingest.formats.statuses import any_failed
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status


class RunnerLog:
    """It is offered every line from the first that matches `STARTS`. A message follows its result."""

    NAME: str
    STARTS: str  # a regular expression

    def __init__(self) -> None:
        self.run = ReportedRun()
        self.message: MessageBuffer | None = None  # the one that lines are being added to
        self.tests: list[tuple[ReportedAttempt, MessageBuffer]] = []
        self.problems: list[tuple[str, MessageBuffer]] = []  # failures of the run, by suite

    def take(self, line: str) -> bool:
        """Whether the line belongs to this runner alone."""
        raise NotImplementedError

    def add_test(self, suite: str, name: str, status: Status, seconds: float | None = None) -> MessageBuffer:
        buffer = MessageBuffer()
        self.tests.append((ReportedAttempt(suite, name, status, seconds), buffer))
        check_tests_in_run(len(self.tests) + len(self.problems))
        self.message = None if status is Status.PASSED else buffer
        return buffer

    def add_problem(self, suite: str, text: str = "") -> None:
        self.message = MessageBuffer()
        self.message.add(text)
        self.problems.append((suite, self.message))
        check_tests_in_run(len(self.tests) + len(self.problems))

    @property
    def has_failed(self) -> bool:
        return bool(self.problems) or any_failed(attempt for attempt, _ in self.tests)

    def finish(self) -> ReportedRun:
        self.run.attempts = [attempt._replace(message=text.text()) for attempt, text in self.tests]
        self.run.failures = [ReportedRunFailure(suite, text.text()) for suite, text in self.problems]
        return self.run
