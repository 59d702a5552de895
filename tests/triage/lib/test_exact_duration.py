import pytest

from triage.lib.wording import exact_duration


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.005, "0.005 s"),
        (12.5, "12.5 s"),
        (60, "1 min"),
        (150, "2 min 30 s"),
        (5400, "90 min"),
        (7260, "2 h 1 min"),
    ],
)
def test_a_limit_is_never_rounded(seconds, words):
    assert exact_duration(seconds) == words
