"""The latest night is the last one that has runs and has begun. A night in the future waits for its date."""

from datetime import date

from django.db.models import Max, Q

from triage.models import Project, Staleness
from triage.models.figures import NightQuerySet


def latest_night(project: Project) -> date | None:
    nights = project.runs.filter(night__lte=project.tonight)
    return nights.aggregate(latest=Max("night"))["latest"]


def nights_on_the_wrong_side(project: Project) -> NightQuerySet:
    """Those that were left out as being in the future and have begun since, or the other way round."""
    counted, begun = Q(date__lte=project.counted_until), Q(date__lte=project.tonight)
    return project.nights.filter((begun & ~counted) | (counted & ~begun), staleness=Staleness.FRESH)


def projects_behind_the_clock() -> list[Project]:
    """They need a `derive`, though no result has changed."""
    return [project for project in Project.objects.all() if nights_on_the_wrong_side(project).exists()]
