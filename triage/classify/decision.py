"""Chooses, among everything that a log reports, the error that made the test fail."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from triage.classify.categories import Category
from triage.classify.passages import Passage, Role
from triage.classify.patterns import regex
from triage.classify.rulebook import Hit, Stage, first_hit

_LAST_ERROR = regex(r"last (?:err(?:or)?|exception)\b|status reason:", re.IGNORECASE)
# A wait that such a log line precedes was a wait for room. A retried quota or rate limit has usually passed.
_LASTING_SHORTAGES = ("placement", "stockout")


class Reading(NamedTuple):
    passage: Passage
    hit: Hit | None  # None when no rule knows the error


def decide(passages: Iterable[Passage]) -> Reading | None:
    """The first clear error, or the deeper cause elsewhere in the log if that error is only a symptom.

    Failing that, the most specific thing said in unmarked output, then in the clean-up, then in the logs.
    None if the text holds nothing but noise.
    """
    heard: list[Reading] = []
    for passage in passages:
        if passage.cleanup and any(_is_own_failure(reading) for reading in heard):
            break
        hit = _deepest_hit(passage.text)
        idle_talk = hit and hit.rule.stage >= Stage.HINT and passage.role is Role.CHATTER
        reading = Reading(passage, None if idle_talk else hit)
        if _is_clear(reading) and not _is_wrapper(reading) and not any(map(_is_clear, heard)):
            return reading
        heard = _best_of_each_kind([*heard, reading]) if heard else [reading]
    best = min(heard, key=_precedence, default=None)
    if best and _is_wrapper(best):
        return next((reading for reading in heard if _explains(reading, best)), best)
    return best


def _deepest_hit(text: str) -> Hit | None:
    hit = first_hit(text)
    if hit and hit.rule.stage is Stage.WAIT and (last_error := _LAST_ERROR.search(text, hit.end)):
        deeper = first_hit(text, last_error.end())
        if deeper and (deeper.rule.stage is Stage.STATUS or deeper.rule.cause == "bad_request"):
            return deeper
    return hit


def _is_clear(reading: Reading) -> bool:
    passage, hit = reading
    if hit is None or passage.role is Role.CHATTER:
        return False
    if passage.role is Role.ERROR:
        return hit.rule.stage < Stage.HINT
    return hit.rule.stage is Stage.VERDICT or hit.rule.cause == "test_timeout"


def _is_wrapper(reading: Reading) -> bool:
    hit = reading.hit
    if hit is None or hit.rule.stage >= Stage.HINT:
        return True
    return hit.rule.category is Category.TIMEOUT or hit.rule.cause == "network"


def _explains(reading: Reading, wrapper: Reading) -> bool:
    """A wait may be for capacity, and a dropped connection may be a provider that crashed."""
    if wrapper.hit and wrapper.hit.rule.cause == "network":
        return _is_crash(reading)
    return _is_shortage(reading) or (_says_no_cause(wrapper) and _is_crash(reading))


def _says_no_cause(reading: Reading) -> bool:
    return reading.hit is None or reading.hit.rule.stage is Stage.FALLBACK


def _is_crash(reading: Reading) -> bool:
    hit = reading.hit
    return hit is not None and hit.rule.stage is Stage.RUNNER and hit.rule.category is Category.CRASH


def _is_shortage(reading: Reading) -> bool:
    passage, hit = reading
    if hit is None or hit.rule.stage is not Stage.SHORTAGE:
        return False
    return passage.role is not Role.CHATTER or hit.rule.cause in _LASTING_SHORTAGES


def _is_own_failure(reading: Reading) -> bool:
    """Whether the test had failed already, before its clean-up began."""
    role = reading.passage.role
    failed = role is Role.ERROR or (role is Role.PLAIN and not _says_no_cause(reading))
    return failed and not reading.passage.cleanup


def _precedence(reading: Reading) -> tuple[int, int]:
    """Lower is better, and of equals the first wins."""
    passage, hit = reading
    if _is_clear(reading):
        return 0, 0
    if hit and hit.rule.stage is Stage.FALLBACK:
        # A test's progress notes look like its complaints, so any marked error says more.
        return 2, 0 if passage.role is Role.ERROR else 2
    if hit and passage.role is Role.PLAIN and hit.rule.category is Category.PLAN_DRIFT:
        return 2, 1  # every apply prints its plan, so any error says more
    if hit and passage.role is not Role.CHATTER:
        return 1, hit.rank
    if passage.role is Role.ERROR:
        return 2, 0
    if hit:
        return 3, hit.rank
    return 4, passage.role is Role.CHATTER


def _best_of_each_kind(heard: list[Reading]) -> list[Reading]:
    """Forgets what can no longer win, so that a log of a million errors takes no more room than one."""
    keep = (
        min(heard, key=_precedence),
        next(filter(_is_shortage, heard), None),
        next(filter(_is_crash, heard), None),
        next(filter(_is_own_failure, heard), None),
    )
    return [reading for reading in heard if any(reading is kept for kept in keep)]
