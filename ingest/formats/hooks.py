"""Cases that are not tests: runners make them up for a hook, a set-up, or a file that did not load."""

import re
from dataclasses import replace
from functools import cached_property

from ingest.formats.case_values import Case, Suite
from triage.reported import Status

SCRIPT = re.compile(r".*\.[cm]?[jt]sx?")
XUNIT_CLEAN_UP = re.compile(r"\[Test [\w ]*Cleanup Failure")

_MOCHA_HOOK = re.compile(
    r'"(before|after) (?:each|all)" hook(?:(?:: .*?)?? for "(.*)"$|$|: | in "| for )', re.DOTALL
)
# Made up whether they pass, fail or are skipped.
_NEVER_A_TEST = re.compile(
    r"\[(?:(?:Synchronized|Report)?(?:Before|After)Suite|DeferCleanup(?: \(Suite\))?)\](?: |$)"  # Ginkgo
    r"|@(?:Before|After)(?:Suite|Test|Groups|Class|Method) "  # TestNG
    r"|(?:classMethod|initializationError|executionError)$"  # Gradle, Surefire and JUnit 4
)
# unittest's is "setUpClass (module.Class)". Some writers cut it at the last dot, or turn it around.
_UNITTEST_FIXTURE = re.compile(
    r"(?:.*\.)?(?:setUp|tearDown)(?:Class|Module) \(([\w.]+)\)"
    r"|(?:([\w.]+)\.)?(?:setUp|tearDown)(?:Class|Module)"
)
_UNITTEST_IMPORT = re.compile(
    r"(?:unittest|nose2)\.loader\.(?:_FailedTest|ModuleImportFailure|LoadTestsFailure)\.(.+)"
)
# Made up only to carry a failure.
_FAILED_NAME = re.compile(
    r"|TestMain|\[(?:build|setup) failed\]"  # Go's converters; Surefire and GoogleTest give no name
    r"|\[empty\]|\[failed-to-read\]|<init>"  # Jenkins
    r"|failed to execute tests|Batch-With-Multiple-Tests|<(?:before|after)All>"  # Gradle, Ant and Surefire
    r"|\(It is not a test\b.*"  # sbt
    r"|(?:Before|After)Suite"  # Ginkgo 1
    r"|(?:before|after)(?:Suite|Class|All|Method)|setUpBeforeClass|tearDownAfterClass"
    r"|.*Test execution failure: could be caused by test hooks.*"  # Jest
    r"|(?:.* )?(?:Uncaught error outside test suite|An uncaught error was detected outside of a test)"
    r"|(?:test suite for <.*>|.*context=.*>:(?:setup|teardown))"  # nose
    rf"|{XUNIT_CLEAN_UP.pattern}.*"
)
_FAILED_MESSAGES = ("Build error", "Runtime error", "collection failure", "internal error")
_FAILED_CLASSES = ("nose.failure.Failure", "vitest unhandled errors")
_JEST_FILE = "Test suite failed to run"
_JAVA_CLASS = re.compile(r"(?:[a-z_]\w*\.)+[A-Z][\w$]*")
# TestNG's set-up methods can have any name, and only the stack shows what called them.
_TESTNG_CONFIGURATION = re.compile(r"at org\.testng\.\S+\.invokeConfiguration(?:Method|s)\(")


def give_to_named_tests(suites: list[Suite]) -> list[Suite]:
    """Mocha names a failed hook after a test, as in `"before each" hook for "resizes"`. That test failed."""
    latest: dict[str, tuple[list[Case], int]] = {}  # by title
    if not any('" hook' in case.name for suite in suites for case in suite.cases):
        return suites
    for suite in suites:
        cases: list[Case] = []
        for case in suite.cases:
            hook = _MOCHA_HOOK.search(case.name) if case.status is Status.FAILED else None
            if hook and hook[2]:
                test = _test_named(hook, case, suite, cases)
                others, index = latest.get(hook[2], ([], 0))
                if others and _is_same_test(others[index], test, case, after=hook[1] == "after"):
                    earlier = others[index].details if others[index].status is Status.FAILED else ()
                    others[index] = replace(
                        others[index],
                        status=Status.FAILED,
                        details=[*earlier, *case.details],
                        output=case.output,
                    )
                    continue
                case = test
            latest[case.name] = latest[case.classname] = cases, len(cases)
            cases.append(case)
        suite.cases = cases
    return suites


def _test_named(hook: re.Match[str], case: Case, suite: Suite, siblings: list[Case]) -> Case:
    """One of a case's two names may be its title, and the other that title after its `describe` blocks."""
    title, hook_title = hook[2], hook[0]
    names = [case.name, case.classname]
    if all(name.endswith(hook_title) for name in names) and names[0] != names[1]:
        # A hook has the blocks around itself, but the test may be deeper.
        blocks = max(names, key=len).removesuffix(hook_title)
        if siblings:
            short, full = sorted((siblings[-1].name, siblings[-1].classname), key=len)
            blocks = full.removesuffix(short) if full.startswith(blocks) and full.endswith(short) else blocks
        elif suite.name and "Root Suite" not in suite.name and not blocks.endswith(f"{suite.name} "):
            blocks += f"{suite.name} "
        name, classname = (title if each == hook_title else blocks + title for each in names)
    else:
        name, classname = (each.replace(hook_title, title) for each in names)
    return replace(case, name=name, classname=classname)


def _is_same_test(earlier: Case, test: Case, hook: Case, after: bool) -> bool:
    if (earlier.name, earlier.classname) == (test.name, test.classname):
        return after or earlier.status is Status.SKIPPED
    # The test that an outer block's hook follows is in a deeper block.
    blocks = [
        name[: found.start()] if (found := _MOCHA_HOOK.search(name)) else name
        for name in (hook.name, hook.classname)
    ]
    return after and earlier.name.startswith(blocks[0]) and earlier.classname.startswith(blocks[1])


class MadeUpCases:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite

    def suite_meant(self, case: Case) -> str | None:
        """The suite that a made-up case is about, or None if the case is a test."""
        name, owner = case.name, case.classname or self._suite.name
        if _NEVER_A_TEST.match(name):
            return owner
        full_name = f"{case.classname}.{name}" if case.classname else name
        if ("setUp" in full_name or "tearDown" in full_name) and (
            found := _UNITTEST_FIXTURE.fullmatch(full_name)
        ):
            return found[1] or found[2] or owner
        if case.status is not Status.FAILED:
            return None
        if found := _UNITTEST_IMPORT.fullmatch(f"{owner}.{name}" if owner else name):
            return found[1]
        summary = case.details[0].message if case.details else ""
        if case.classname == _JEST_FILE or (summary == "collection failure" and not case.classname):
            return name
        is_file = SCRIPT.fullmatch(name) and (" " not in name or name == self._suite.name or name[0] == "/")
        if is_file and case.classname in (name, "test"):  # Vitest and Node
            return name
        if _MOCHA_HOOK.search(name) or "Test execution failure" in case.classname:
            return self._suite.name if name.endswith(case.classname) and self._suite.name else owner
        is_made_up = (
            _FAILED_NAME.fullmatch(name)
            or (summary in _FAILED_MESSAGES and (summary != "internal error" or name == "internal"))
            or case.classname in _FAILED_CLASSES
            or (
                name in (case.classname, "null")
                and _JAVA_CLASS.fullmatch(case.classname)
                and _has_java_stack(case)
            )
            or any(_TESTNG_CONFIGURATION.search(detail.body) for detail in case.details)
            or self._is_vitest_block(case)
        )
        return owner if is_made_up else None

    def repeats(self, case: Case) -> bool:
        """Jest reports a file that did not load a second time, as JSON."""
        return (
            case.classname == _JEST_FILE and case is not self._suite.cases[0] and case.text().startswith("{")
        )

    def _is_vitest_block(self, case: Case) -> bool:
        """Vitest reports a `describe` block's failed hook under the block's name, after all the tests."""
        return bool(SCRIPT.fullmatch(case.classname)) and id(case) in self._blocks_at_end

    @cached_property
    def _blocks_at_end(self) -> set[int]:
        blocks: set[str] = set()
        found = set()
        for case in self._suite.cases:
            *outer, _ = parts = case.name.split(" > ")
            if case.status is Status.FAILED and parts[-1] in blocks:
                found.add(id(case))
            else:
                found.clear()
            blocks.update(outer)
        return found


def _has_java_stack(case: Case) -> bool:
    return any(re.search(r"\.(?:java|scala|kt|groovy):\d+\)", detail.body) for detail in case.details)
