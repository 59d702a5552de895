"""How each test runner is told to leave tests out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

GO_TEST = re.compile(r"(Test|Example|Fuzz)\w*(/|$)")
GO_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")
PYTEST_NAME = re.compile(r"\w+(\[.*\])?")
PYTEST_MODULE = re.compile(r"test_\w+|\w+_tests?|tests")
# pytest reports a file's path and its classes alike, with dots between. A class has a capital.
PYTEST_SUITE = re.compile(r"([\w.-]+?)((?:\.[A-Z]\w*)*)")
JAVA_CLASS = re.compile(r"(\w+\.)*[A-Z][\w$]*")
# JUnit adds the parameters' types and the case's number, but Gradle's filter takes only whole methods.
JAVA_PARAMETERS = re.compile(r"(\([\w\s,.\[\]]*\)|\{[\w\s,.\[\]]*\})?(\[\d+\b.*)?$")


@dataclass(frozen=True)
class SkipForm:
    name: str
    # All that the runner must be told to skip a test, given its suite and name. Empty if it cannot be told.
    selectors: Callable[[str, str], list[str]]
    lines: Callable[[list[str]], list[str]]  # from sorted selectors
    names_the_suite: bool = False
    matches_prefixes: bool = False


def go_skip_pattern(names: Iterable[str]) -> str:
    """For `go test -skip`. Names that Go cannot have are left out; with none it is empty and skips nothing.

    Go splits a pattern at each bare `|`, then at each bare `/`, and matches the pieces against the levels of
    a name. So each level is anchored by itself, and only the last may list alternatives.
    """
    paths = {tuple(name.split("/")) for name in names if GO_TEST.match(name)}
    children = defaultdict(list)
    for path in sorted(paths):
        # Go stops at the first alternative that fits, so a listed subtest would let its parent run.
        if not any(path[:depth] in paths for depth in range(1, len(path))):
            children[path[:-1]].append(path[-1])
    return "|".join(
        "/".join([*(_one_of([level]) for level in parents), _one_of(leaves)])
        for parents, leaves in sorted(children.items())
    )


def _one_of(names: Sequence[str]) -> str:
    choices = "|".join(GO_SPECIAL.sub(r"\\\g<0>", name) for name in names)
    return f"^({choices})$" if len(names) > 1 else f"^{choices}$"


def pytest_node_ids(suite: str, name: str) -> list[str]:
    parts = PYTEST_SUITE.fullmatch(suite)
    if not (parts and PYTEST_NAME.fullmatch(name) and name.isprintable()):
        return []
    return [f"{parts[1].replace('.', '/')}.py{parts[2].replace('.', '::')}::{name}"]


def gradle_patterns(suite: str, name: str) -> list[str]:
    """Gradle skips a nested class's method only if it is excluded under each enclosing class too."""
    method = JAVA_PARAMETERS.sub("", name)
    # A star would be a wildcard, and a name such as "[1] x" does not say which method it is a case of.
    if not (JAVA_CLASS.fullmatch(suite) and method and method.isprintable()) or "*" in method:
        return []
    return [f"{each}.{method}" for each in with_enclosing_classes(suite)]


def with_enclosing_classes(suite: str) -> list[str]:
    """Such as "io.PoolTest" and "io.PoolTest$Big"."""
    return list(accumulate(suite.split("$"), "{}${}".format))


def _gradle_script(patterns: list[str]) -> list[str]:
    escaped = (re.sub(r"['\\]", r"\\\g<0>", pattern) for pattern in patterns)
    return [
        "allprojects {",
        "  tasks.withType(Test).configureEach {",
        "    filter.failOnNoMatchingTests = false",
        *(f"    filter.excludeTestsMatching('{pattern}')" for pattern in escaped),
        "  }",
        "}",
    ]


NAMES = SkipForm("names", lambda _, name: [name], list)
GO = SkipForm(
    "go", lambda _, name: [name] if GO_TEST.match(name) else [], lambda names: [go_skip_pattern(names)]
)
PYTEST = SkipForm(
    "pytest",
    pytest_node_ids,
    lambda ids: [f"--deselect={each}" for each in ids],
    names_the_suite=True,
    matches_prefixes=True,
)
GRADLE = SkipForm("gradle", gradle_patterns, _gradle_script, names_the_suite=True)
SKIP_FORMS = {form.name: form for form in (NAMES, GO, PYTEST, GRADLE)}


def likely_form(suite: str, name: str) -> SkipForm:
    """Reports do not say which runner wrote them, so this goes by the look of the names."""
    module = PYTEST_SUITE.fullmatch(suite)
    if module and PYTEST_MODULE.fullmatch(module[1].rpartition(".")[2]) and pytest_node_ids(suite, name):
        return PYTEST
    if gradle_patterns(suite, name) and ("." in suite or name.endswith(")")):
        return GRADLE
    return GO if GO_TEST.match(name) else NAMES
