"""One result as a small link, for strips and the grid. A template would draw so many too slowly."""

from datetime import date
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from triage.classify.categories import Category
from triage.classify.palette import CATEGORY_COLOURS
from triage.lib.wording import day
from triage.models import Project, Result
from triage.reported.outcomes import Outcome


class Mark(NamedTuple):
    night: date
    outcome: Outcome
    series_id: int
    run_id: int
    failure_id: int | None
    category: str | None
    outage_id: int | None


def marks_of(results: QuerySet[Result]) -> list[Mark]:
    columns = ("night", "outcome", "series", "run", "failure", "failure__category", "failure__outage")
    return [Mark(night, Outcome(outcome), *rest) for night, outcome, *rest in results.values_list(*columns)]


class MarkLinks:
    def __init__(self, project: Project) -> None:
        # Reversing a route for each mark would take longer than all the rest.
        self._addresses = {
            route: "{}".join(project.url(route, 0).rsplit("0", 1)) for route in ("run", "failure")
        }

    def link(self, mark: Mark, worst_of: int = 1) -> SafeString:
        """It opens the failure, or else the run."""
        words = [f"{day(mark.night)}: {mark.outcome.label}"]
        address, style = self._addresses["run"].format(mark.run_id), ""
        if mark.category:
            words.append(Category(mark.category).label.lower())
            address = self._addresses["failure"].format(mark.failure_id)
            style = f"--colour:{CATEGORY_COLOURS[mark.category]}"
        if mark.outage_id:
            words.append("in an outage")
        if worst_of > 1:
            words.append(f"the worst of {worst_of} results")
        look, label = mark.outcome.name.lower() + (" in-outage" if mark.outage_id else ""), ", ".join(words)
        # No part is a user's text, so none needs escaping.
        return SafeString(
            f'<a class="mark {look}" href="{address}" style="{style}" aria-label="{label}"></a>'
        )
