"""TeamCity's test names: `suite: package.Class.method(params)`, where only the method is required."""

import re

from ingest.formats.suites import short_suite

_BRACKET_OR_SEPARATOR = re.compile(r"[(\[]|[)\]]|: ")
_CLASS_AND_METHOD = re.compile(r"((?:[A-Za-z_][\w$]*\.)*[A-Za-z_][\w$]*)\.([^\s.].*)", re.DOTALL)


def split_test_name(name: str) -> tuple[str, str]:
    """The suite and the test. The suite is the innermost one named, else the class, else empty."""
    *_, suite, test = "", *_split_suites(name)
    if suite:
        return short_suite(suite), test.removeprefix(f"{suite}.") or test
    found = _CLASS_AND_METHOD.fullmatch(name)
    # One lower-case word before a dot is more likely "config.yaml loads" than a class.
    if found and ("." in found[1] or not found[1].islower()):
        return found[1], found[2]
    return "", name


def outer_suites(name: str) -> tuple[str, ...]:
    """The suites around the one that `split_test_name` gives, outermost first."""
    return tuple(_split_suites(name)[:-2])


def _split_suites(name: str) -> list[str]:
    """Each suite, and then the test."""
    suites, start, depth = [], 0, 0
    for mark in _BRACKET_OR_SEPARATOR.finditer(name):
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth = max(depth - 1, 0)
        elif depth == 0 and mark.end() < len(name):
            suites.append(name[start : mark.start()])
            start = mark.end()
    return [*suites, name[start:]]
