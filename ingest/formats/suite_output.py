"""Explains a failure that says nothing from its suite's output, without giving it another test's lines."""

import re

from ingest.formats.messages import join_messages
from triage.classify.vagueness import says_nothing
from triage.reported import ReportedAttempt, Status
from triage.reported.subtests import parents_of

_MOST_TESTS = 2000  # that are looked for in the output


def explain_from_suite(attempts: list[ReportedAttempt], output: str) -> list[ReportedAttempt]:
    if not output:
        return attempts
    failed = [each for each in attempts if each.status is Status.FAILED]
    parents = {parent for each in failed for parent in parents_of(each.test)}
    failed = [each for each in failed if each.test not in parents]
    if not (unexplained := {each.test for each in failed if says_nothing(each.message)}):
        return attempts
    tests = {each.test for each in attempts} - parents
    sections = _sections(output, tests) if 1 < len(tests) <= _MOST_TESTS else {}
    # The whole output is fair if only one test failed, or all did and it names none of them.
    is_shared = len({each.test for each in failed}) == 1 or (unexplained == tests and not sections)
    fallback = output if is_shared else ""
    return [
        each._replace(message=join_messages(each.message, sections.get(each.test) or fallback))
        if each.status is Status.FAILED and each.test in unexplained and says_nothing(each.message)
        else each
        for each in attempts
    ]


def _sections(output: str, tests: set[str]) -> dict[str, str]:
    """Each test's lines: from one that names it, up to one that names another."""
    named = sorted((test for test in tests if len(test) > 3 and test in output), key=len, reverse=True)
    if not named:
        return {}
    a_name = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, named))})(?!\w)")
    lines: dict[str, list[str]] = {}
    current: list[str] = []
    for line in output.splitlines():
        if found := a_name.search(line):
            current = lines.setdefault(found[0], [])
        current.append(line)
    sections = {test: "\n".join(own) for test, own in lines.items()}
    return {test: "" if says_nothing(text.replace(test, "")) else text for test, text in sections.items()}
