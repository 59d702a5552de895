"""Lets higher layers, which the inbox may not import, warn that a project's results may be missing."""

from typing import Any, NamedTuple

from django.dispatch import Signal

from triage.models import Project

# Each receiver is given `project`, and returns a list of `MissingResults`.
collect_warnings = Signal()


class MissingResults(NamedTuple):
    reason: str
    url: str  # the page on which a maintainer can put it right
    link_text: str
    stopped: str = ""  # a lasting name for the source, if nothing comes from it until somebody acts


def missing_results(project: Project) -> list[MissingResults]:
    answers: list[tuple[Any, Any]] = collect_warnings.send(Project, project=project)
    return [warning for _, warnings in answers for warning in warnings]
