"""Scores the classifier's answers against labels."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from triage.classify.categories import Category


class Answer(NamedTuple):
    given: Category
    label: Category
    also: tuple[Category, ...] = ()  # other categories that count as right


class CategoryScore(NamedTuple):
    """A ratio with nothing to divide by is None."""

    rows: int
    precision: float | None
    recall: float | None
    f1: float | None


class Score(NamedTuple):
    rows: int
    accuracy: float | None
    categories: dict[Category, CategoryScore]


def score(answers: Iterable[Answer]) -> Score:
    """An answer in a row's `also` is right, and the row then counts under that answer, not its label."""
    given: Counter[Category] = Counter()
    wanted: Counter[Category] = Counter()
    right: Counter[Category] = Counter()
    for answer in answers:
        truth = answer.given if answer.given in answer.also else answer.label
        given[answer.given] += 1
        wanted[truth] += 1
        right[truth] += answer.given == truth
    categories = {
        category: CategoryScore(
            rows=wanted[category],
            precision=_ratio(right[category], given[category]),
            recall=_ratio(right[category], wanted[category]),
            f1=_ratio(2 * right[category], given[category] + wanted[category]),
        )
        for category in Category
    }
    return Score(wanted.total(), _ratio(right.total(), wanted.total()), categories)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
