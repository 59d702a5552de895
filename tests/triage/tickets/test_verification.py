from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.stats.rates import Rate
from triage.tickets.verification import FixState, Observation, Seen, clean_runs_needed, verify_fix, watch_open

FIX = datetime(2023, 4, 1, tzinfo=UTC)
MARCH = "F..F..F..F..F..F..F..F..F...F.."
SEEN = {".": Seen.PASS, "F": Seen.FAILURE, "o": Seen.OTHER_FAILURE, "s": Seen.SKIP, "i": Seen.INTERRUPTION}


def nights(before, after="", test="tpu"):
    """A character a night, around the fix. A space is a night with no result."""
    moments = [FIX + timedelta(days=day, hours=2) for day in range(-len(before), len(after))]
    marks = zip(moments, before + after, strict=True)
    return [Observation(test, at, at.date(), SEEN[mark]) for at, mark in marks if mark != " "]


@pytest.mark.parametrize(("rate", "runs"), [(1, 1), (0.95, 2), (0.5, 5), (0.32, 8), (0.1, 29)])
def test_clean_runs_needed_make_luck_less_than_five_percent_likely(rate, runs):
    assert clean_runs_needed(rate) == runs


def test_three_green_nights_do_not_verify_a_32_percent_flake():
    finding = verify_fix(nights(MARCH, "..."), FIX)
    assert (finding.sentence, finding.old_rate) == ("verifying: 3 of 8 clean runs", Rate(10, 31))


def test_it_is_fixed_on_the_night_of_the_last_run_needed():
    assert verify_fix(nights(MARCH, "." * 7), FIX).state == FixState.VERIFYING
    finding = verify_fix(nights(MARCH, "." * 12), FIX)
    assert (finding.state, str(finding.on)) == (FixState.FIXED, "2023-04-08")


def test_a_recurrence_counts_even_after_the_fix_was_verified():
    assert verify_fix(nights(MARCH, "." * 9 + "F..F"), FIX).sentence == "failed again on 2023-04-10"


def test_skips_gaps_and_other_failures_are_neither_clean_nor_a_recurrence():
    finding = verify_fix(nights(MARCH, ".so i."), FIX)
    assert finding.sentence == "verifying: 2 of 8 clean runs"
    assert "Not counted: 3" in finding.reason


def test_a_build_that_began_before_the_fix_on_the_same_night_is_no_recurrence():
    assert verify_fix(nights(MARCH, "F."), FIX + timedelta(hours=3)).state == FixState.VERIFYING


def test_a_test_that_was_switched_off_is_skipped_and_not_fixed():
    assert verify_fix(nights(MARCH, "s" * 20), FIX).sentence == "skipped since 2023-04-01"
    assert verify_fix(nights("sss", "sss"), FIX).state == FixState.SKIPPED


def test_a_variant_that_never_had_the_failure_has_nothing_to_verify_until_it_does():
    assert verify_fix(nights("..o..", "..."), FIX) is None
    assert verify_fix(nights(".....", ".F"), FIX).state == FixState.FAILED_AGAIN


@pytest.mark.parametrize(
    ("before", "old"),
    [
        ("." * 60 + "F" * 6, Rate(6, 6)),
        ("F" * 20 + "." * 40, Rate(20, 20)),
        ("." * 60 + "F", Rate(1, 31)),
        ("F" * 100 + MARCH, Rate(10, 31)),
    ],
    ids=["broke lately", "closed long after the fix", "one failure", "was worse long ago"],
)
def test_the_old_rate_is_that_of_the_latest_bad_stretch(before, old):
    assert verify_fix(nights(before), FIX).old_rate == old


def test_tests_that_fail_together_are_one_trial_a_night():
    many = [each for test in range(20) for each in nights(MARCH, "...", test)]
    assert verify_fix(many, FIX).sentence == "verifying: 3 of 8 clean runs"


def test_one_test_passing_does_not_stand_in_for_another():
    assert verify_fix(nights(MARCH, "." * 9) + nights(MARCH, "o" * 9, "other"), FIX).clean == 0


def test_a_removed_test_is_not_waited_for():
    assert verify_fix(nights(MARCH, "." * 9) + nights(MARCH, "", "gone"), FIX).state == FixState.FIXED


@pytest.mark.parametrize(
    ("history", "sentence"),
    [
        (MARCH, "last failed on 2023-03-29"),
        (MARCH + "." * 8, "passing again: 10 clean runs"),
        ("FFFFFF.", "last failed on 2023-03-30"),
        (MARCH + "sss", "skipped since 2023-03-29"),
        ("sss", "skipped since 2023-03-29"),
    ],
)
def test_an_open_ticket_is_flagged_when_its_tests_pass_or_are_switched_off(history, sentence):
    assert watch_open(nights(history)).sentence == sentence


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(".Fosi ", max_size=80), st.text(".Fosi ", max_size=40))
def test_fixed_always_means_enough_passes_and_no_recurrence_in_any_order(before, after):
    observations = nights(before, after)
    finding = verify_fix(observations, FIX)
    assert finding == verify_fix(observations[::-1], FIX)
    assert (finding is not None and finding.state == FixState.FAILED_AGAIN) == ("F" in after)
    if finding and finding.state == FixState.FIXED:
        assert "F" not in after
        assert (1 - finding.old_rate.value) ** after.count(".") < 0.05
