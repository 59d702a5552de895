from datetime import timedelta
from itertools import accumulate

import pytest

from tests.histories import FIRST_NIGHT, store_history
from triage.figures.rhythm import Rhythm, project_rhythm, rhythm_of


@pytest.mark.parametrize(
    ("gaps", "three"),
    [
        ([], "3 nights"),
        ([1, 1, 1, 1, 3] * 3, "3 nights"),
        ([2, 2, 3] * 4, "3 nights"),
        ([3, 4] * 6, "3 nights"),
        ([1] * 12 + [30], "3 nights"),
        ([7], "3 weeks"),
        ([7, 14, 7, 21, 7, 1, 6, 7], "3 weeks"),
        ([1] * 40 + [7] * 6, "3 weeks"),
        ([30, 31, 30], "3 runs"),
    ],
)
def test_nights_are_named_by_the_usual_gap_between_them(gaps, three):
    nights = [FIRST_NIGHT + timedelta(days) for days in accumulate(gaps, initial=0)]
    assert rhythm_of(nights).counted(3) == three


def test_a_project_has_the_rhythm_of_the_time_that_is_asked_about(project):
    store_history(project, {"TestA": "." * 4}, days_apart=7)
    store_history(project, {"TestA": "." * 8}, first=FIRST_NIGHT + timedelta(28))
    assert project_rhythm(project) is Rhythm.NIGHTLY
    assert project_rhythm(project, FIRST_NIGHT + timedelta(27)) is Rhythm.WEEKLY
