"""Made-up projects for the statistics, written as a row of letters for each test."""

from datetime import date, timedelta

import numpy as np

from triage.classify.categories import Category
from triage.reported.outcomes import FAILING, Outcome
from triage.stats.history import History
from triage.stats.nights import NightFailure, NightResults
from triage.stats.verdicts import assessments

FIRST_NIGHT = date(2024, 1, 1)
OUTCOMES = {".": Outcome.PASSED, "R": Outcome.PASSED_ON_RETRY, "s": Outcome.SKIPPED, "i": Outcome.INTERRUPTED}
CATEGORIES = {"C": Category.CAPACITY, "D": Category.PLAN_DRIFT, "T": Category.TIMEOUT}


def night(number):
    return FIRST_NIGHT + timedelta(number)


def nights_of(rows, variants=None, tests=None):
    """A letter a night: "." passed, "R" passed on retry, "s" skipped, "i" interrupted, " " did not run.

    Any other letter failed: "F" and "R" in the test's own way, "?" with no message, and the rest with the
    letter as their signature. A run's id is its night's number plus one.
    """
    for number in range(max(map(len, rows))):
        letters = {row: text[number] for row, text in enumerate(rows) if text[number : number + 1].strip()}
        if not letters:
            continue
        outcomes = [OUTCOMES.get(letter, Outcome.FAILED) for letter in letters.values()]
        yield NightResults(
            night(number),
            series=np.array(list(letters)),
            tests=np.array([tests[row] if tests else row for row in letters]),
            variants=np.array([variants[row] if variants else 0 for row in letters]),
            runs=np.full(len(letters), number + 1),
            outcomes=np.array(outcomes),
            failures=[
                NightFailure(
                    place,
                    f"own-{row}" if letter in "FR" else letter,
                    CATEGORIES.get(letter, Category.UNKNOWN),
                    silent=letter == "?",
                )
                for place, (row, letter) in enumerate(letters.items())
                if outcomes[place] in FAILING
            ],
        )


def history_of(rows, **layout):
    history = History()
    for results in nights_of(rows, **layout):
        history.add_night(results)
    return history


def assessments_of(rows, **layout):
    return assessments(history_of(rows, **layout))


def assessment_of(row):
    return assessments_of([row])[0]
