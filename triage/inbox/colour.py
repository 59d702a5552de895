"""The latest night's colour. The inbox, the mail, the API and alerts all ask here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from django.db.models import Q

from triage.figures.completeness import Completeness, completeness
from triage.figures.window import Window
from triage.inbox.groups import Group
from triage.inbox.rows import InboxRow
from triage.lib.wording import counted, plural, some_of
from triage.models import Project
from triage.models.faults import Fault


class Colour(StrEnum):
    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"

    @property
    def tone(self) -> str:
        """Its name in the site's theme."""
        return {"red": "bad", "yellow": "warn", "green": "good"}[self]


@dataclass(frozen=True)
class NightColour:
    night: date
    news: list[InboxRow]  # the rows that need a decision and failed in this night
    gap: str  # a sentence, if the night is incomplete
    has_decided: bool = False  # whether a ticketed or snoozed row failed in it

    @property
    def colour(self) -> Colour:
        if any(row.fault == Fault.CODE for row in self.news):
            return Colour.RED
        return Colour.YELLOW if self.news or self.gap else Colour.GREEN

    @property
    def reason(self) -> str:
        """One or two sentences."""
        code = sum(row.fault == Fault.CODE for row in self.news)
        environment = len(self.news) - code
        if not self.news:
            apart = ", apart from what is ticketed or snoozed" * self.has_decided
            said = f"Nothing {'that is in' if self.gap else 'in this night'} is new or worse{apart}."
        elif code and environment:
            said = f"{self._problems(code)} {Fault.CODE.label}, and {environment:,} {_are(environment)} "
            said += f"{Fault.ENVIRONMENT.label}."
        else:
            said = f"{self._problems(len(self.news))} {self.news[0].fault.label}."
        return " ".join(filter(None, [said, self.gap] if self.news else [self.gap, said]))

    def _problems(self, count: int) -> str:
        """An outage needs a decision for as long as it lasts, but is new only on its first night."""
        goes_on = any(row.outage and row.outage.first_night < self.night for row in self.news)
        return f"{counted(count, 'open problem' if goes_on else 'new or worse problem')} {_are(count)}"


def night_colour(
    project: Project,
    window: Window,
    rows: Sequence[InboxRow],
    only: Q | None = None,
    suites: Collection[str] = (),
) -> NightColour:
    """Of the window's last night. For part of a project, give its failures' filter and its suites."""
    night, arrived = window.nights[-1], completeness(window)
    failed = [row for row in rows if _failed_on(row, night)]
    if only:
        theirs = set(project.failures.filter(only, night=night).values_list("test", "suite", "signature"))
        failed = [row for row in failed if _has_one_of(row, theirs)]
    return NightColour(
        night,
        [row for row in failed if row.needs_a_decision],
        _gap(window, arrived.of_suites(suites) if suites else arrived),
        any(row.placement.group == Group.HANDLED for row in failed),
    )


def _failed_on(row: InboxRow, night: date) -> bool:
    """A row can wait days for its decision, and does not colour the nights on which it did not fail."""
    return any(each.last_night == night for each in row.at_issue)


def _has_one_of(row: InboxRow, failures: Collection[tuple[int | None, str, int]]) -> bool:
    tests = {(each.test_id, each.suite) for each in row.at_issue}
    return any(
        (test, suite) in tests and (row.outage or row.cluster or signature == row.signature.pk)
        for test, suite, signature in failures
    )


def _gap(window: Window, arrived: Completeness) -> str:
    if absent := sorted(arrived.missing + arrived.without_results):
        names = list(dict.fromkeys(suite or "a run" for _, suite in absent))
        in_part = {suite for _, suite in absent} & {suite for (_, suite), n in arrived.reported.items() if n}
        return f"{'Some results' if in_part else 'Results'} are missing for {some_of(names)}."
    if arrived.short_of_results:
        return f"Only {arrived.results:,} of the usual {arrived.usual_results:,} results are in."
    if arrived.present and not any(window.rates[suite][window.latest].runs for suite in arrived.present):
        return "No test passed or failed: every result was skipped or interrupted."
    return ""


def _are(count: int) -> str:
    return plural(count, "is|are")
