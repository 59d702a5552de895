"""What a report says of the latest night's colour, and of whose fault the week's failures were."""

from triage.figures.faults import Split, at_runners_limit, split_of
from triage.figures.tallies import Tally
from triage.figures.weeks import Week
from triage.inbox.colour import NightColour
from triage.inbox.overview import read_inbox
from triage.reports.scope import Scope
from triage.tickets.coverage import Coverage


def latest_colour(scope: Scope, week: Week, coverage: Coverage) -> NightColour | None:
    """Only the latest night has a colour, so a report of a week that is long past has none."""
    project = scope.project
    if not (project.latest_night and week.first <= project.latest_night < week.after.last):
        return None
    inbox = read_inbox(project, coverage=coverage)
    if scope.is_whole:
        return inbox.colour
    return (
        inbox.colour_of(scope.share) if scope.share else inbox.colour_in(scope.suites, scope.failure_filter)
    )


def week_split(scope: Scope, week: Week, total: Tally) -> Split:
    return split_of(scope.project, total, at_runners_limit(scope.failures(week)).count())
