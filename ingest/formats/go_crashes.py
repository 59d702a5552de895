"""Which Go tests are at fault when a test binary dies."""

import re
from typing import NamedTuple

from ingest.formats.durations import read_seconds
from triage.reported.subtests import parents_of

TIME_LIMIT = "panic: test timed out after"
CRASH_STARTS = ("panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ", "*** Test killed")

_RUNNING_LIST = re.compile(r"running tests:\n((?:[ \t]*\S+ \(\S+\)(?:\n|$))+)")
_FIRST_GOROUTINE = re.compile(r"^goroutine \d+ .*\n(?:.+\n?)*", re.MULTILINE)
_TEST_FRAME = re.compile(r"^(?:created by )?\S*?\.(Test(?!Main\b)(?![a-z])\w*)(\(|\.| in |$)", re.MULTILINE)


class StateAtCrash(NamedTuple):
    """The state of a package's tests when its test binary died."""

    running: list[str]  # started, not paused and not ended
    just_failed: list[str]  # reported as failed right before the crash
    known: set[str]  # every test that the log names
    printed_under: str | None


def listed_as_running(panic: str) -> dict[str, float | None]:
    """The tests that a time-out's panic lists, and how long each had run."""
    listing = _RUNNING_LIST.search(panic)
    entries = (line.split() for line in listing[1].split("\n") if line) if listing else ()
    return {entry[0]: read_seconds(entry[-1].strip("()")) for entry in entries}


def is_time_limit(crash: str) -> bool:
    return crash.startswith(TIME_LIMIT) or "*** Test killed" in crash


def tests_at_fault(crash: str, state: StateAtCrash) -> list[str]:
    """The tests that this crash counts against. If there are none, it is a failure of the run."""
    if is_time_limit(crash):
        listed = [
            test for test in listed_as_running(crash) if test in state.running or test not in state.known
        ]
        return listed or state.running
    culprit = _test_that_panicked(crash, state)
    return [culprit] if culprit else []


def innermost(tests: list[str]) -> list[str]:
    parents = {parent for test in tests for parent in parents_of(test)}
    return [test for test in tests if test not in parents]


def _test_that_panicked(crash: str, state: StateAtCrash) -> str | None:
    stack = _FIRST_GOROUTINE.search(crash)
    frames = _TEST_FRAME.findall(stack[0]) if stack else []
    # A helper may be named like a test, so trust the outermost frame whose test appears in the log.
    named = [frame for frame in frames if frame[0] in state.known] or ([] if state.known else frames)
    recovered = "[recovered" in crash.partition("\n")[0]
    if named:
        function, after_name = named[-1]
        family = [test for test in state.just_failed if test.partition("/")[0] == function]
        family = family or [test for test in state.running if test.partition("/")[0] == function]
        if family:
            return function if after_name == "(" else _likeliest(family, state)
        if not recovered:
            return None if function in state.known else function
    if state.just_failed and (recovered or not stack):
        return innermost(state.just_failed)[-1]
    if len(running := innermost(state.running)) == 1:
        return running[0]
    # Go prints a panic under whichever parallel test printed last, so use that only if there is no stack.
    return state.printed_under if not stack and state.printed_under in state.running else None


def _likeliest(family: list[str], state: StateAtCrash) -> str:
    tests = innermost(family)
    return state.printed_under if state.printed_under in tests else tests[-1]
