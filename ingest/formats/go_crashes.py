"""Which Go tests are at fault when a test binary dies."""

import re
from typing import NamedTuple

from ingest.formats.durations import read_seconds
from ingest.formats.subtests import parents_of

TIME_LIMIT = "panic: test timed out after"
CRASH_STARTS = ("panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: ", "*** Test killed")

_RUNNING_LIST = re.compile(r"running tests:\n((?:[ \t]*\S+ \(\S+\)(?:\n|$))+)")
_FIRST_GOROUTINE = re.compile(r"^goroutine \d+ .*\n(?:.+\n?)*", re.MULTILINE)
_TEST_FRAME = re.compile(r"^(?:created by )?\S*?\.(Test(?!Main\b)(?![a-z])\w*)(\(|\.| in |$)", re.MULTILINE)


class Scene(NamedTuple):
    """Where a package's tests stood when it died."""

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


def tests_at_fault(crash: str, scene: Scene) -> list[str]:
    """The tests that fail by this crash. With none, it is a failure of the run."""
    if is_time_limit(crash):
        listed = [
            test for test in listed_as_running(crash) if test in scene.running or test not in scene.known
        ]
        return listed or scene.running
    culprit = _test_that_panicked(crash, scene)
    return [culprit] if culprit else []


def innermost(tests: list[str]) -> list[str]:
    parents = {parent for test in tests for parent in parents_of(test)}
    return [test for test in tests if test not in parents]


def _test_that_panicked(crash: str, scene: Scene) -> str | None:
    stack = _FIRST_GOROUTINE.search(crash)
    frames = _TEST_FRAME.findall(stack[0]) if stack else []
    # A helper may be named like a test, so the outermost frame that the log knows is the one to trust.
    named = [frame for frame in frames if frame[0] in scene.known] or ([] if scene.known else frames)
    recovered = "[recovered" in crash.partition("\n")[0]
    if named:
        function, after_name = named[-1]
        family = [test for test in scene.just_failed if test.partition("/")[0] == function]
        family = family or [test for test in scene.running if test.partition("/")[0] == function]
        if family:
            return function if after_name == "(" else _likeliest(family, scene)
        if not recovered:
            return None if function in scene.known else function
    if scene.just_failed and (recovered or not stack):
        return innermost(scene.just_failed)[-1]
    if len(running := innermost(scene.running)) == 1:
        return running[0]
    # Go prints a panic under whichever parallel test spoke last, which proves nothing against a stack.
    return scene.printed_under if not stack and scene.printed_under in scene.running else None


def _likeliest(family: list[str], scene: Scene) -> str:
    tests = innermost(family)
    return scene.printed_under if scene.printed_under in tests else tests[-1]
