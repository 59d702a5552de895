"""Finds the tests and error messages that a ticket's text speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import re2

from triage.classify import Category, classify
from triage.tickets.drafts.markup import JOINER

MAX_TEXT = 100_000
MAX_MESSAGES = 20
MAX_PATTERNS = 50
# A pattern that fits more, such as TestAcc*, describes a suite and not a failure.
MAX_PATTERN_TESTS = 100

_WORD = re.compile(r"\w+")
_PATTERN = re.compile(r"(?<!\w)(\**)([A-Za-z]\w{3,}+\.?\*[\w*]*+)")
_BLOCK = re.compile(
    r"^[ \t>]*+(`{3,}+|~{3,}+)[^\n]*+\n(?P<fenced>.*?)(?:^[ \t>]*+\1|\Z)"
    r"|\{(code|noformat)(?::[^}\n]{0,200})?\}(?P<jira>.*?)(?:\{\3\}|\Z)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class KnownTest:
    id: int
    suite: str
    name: str


@dataclass(frozen=True, slots=True)
class TestMention:
    """`exact` means that the text can only mean this test."""

    __test__ = False

    test: KnownTest
    exact: bool
    reason: str


class TestFinder:
    """Indexes a project's tests once, for many tickets."""

    __test__ = False

    def __init__(self, tests: Iterable[KnownTest]) -> None:
        self._by_name: dict[str, list[KnownTest]] = defaultdict(list)
        for test in tests:
            self._by_name[test.name].append(test)
        self._by_longest_word: dict[str, list[str]] = defaultdict(list)
        for name in self._by_name:
            self._by_longest_word[max(_WORD.findall(name), key=len, default="")].append(name)

    def find(self, text: str) -> list[TestMention]:
        text = _unescaped(text[:MAX_TEXT])
        patterns = list(dict.fromkeys(_patterns(text)))[:MAX_PATTERNS]
        found = {mention.test: mention for pattern in patterns for mention in self._fitting(pattern)}
        found |= {mention.test: mention for mention in self._named(text)}
        return sorted(found.values(), key=lambda mention: (mention.test.name, mention.test.suite))

    def _named(self, text: str) -> Iterator[TestMention]:
        words = set(_WORD.findall(text))
        names = [name for word in words for name in self._by_longest_word.get(word, ()) if name in text]
        # Longest first, so that a subtest's name is not also read as its parent's.
        for name in sorted(names, key=lambda name: (-len(name), name)):
            text, count = re.subn(rf"(?<!\w){re.escape(name)}(?!\w)", "\0", text)
            if not count:
                continue
            tests = self._by_name[name]
            with_suite = [test for test in tests if test.suite.rpartition(".")[2] in words]
            if _is_distinctive(name):
                for test in with_suite or tests:
                    yield TestMention(test, len(with_suite or tests) == 1, "names the test")
            else:
                yield from (TestMention(test, False, "names the test and its suite") for test in with_suite)

    def _fitting(self, pattern: str) -> list[TestMention]:
        start = pattern.partition("*")[0]
        expression = re2.compile(pattern.replace("*", "[^/]*"))
        names = [name for name in self._by_name if name.startswith(start) and expression.fullmatch(name)]
        if len(names) > MAX_PATTERN_TESTS:
            return []
        return [
            TestMention(test, False, f"names {pattern}") for name in names for test in self._by_name[name]
        ]


def signatures_in(text: str) -> list[str]:
    """The signatures of the messages quoted in a ticket: its code blocks, and the errors in its prose."""
    text = text[:MAX_TEXT].replace("\r\n", "\n").replace(JOINER, "")
    blocks = [match["fenced"] or match["jira"] or "" for match in _BLOCK.finditer(text)]
    # People paste the failures of several tests into one block.
    parts = [part for block in blocks for part in re.split(r"(?m)^(?==== RUN)", block) if part != block]
    prose = re.sub(r"(?m)^(?:> ?|bq\. )|`|\{quote\}", "", _BLOCK.sub("\n\n", text))
    paragraphs = [
        part for part in re.split(r"\n\s*\n", prose) if re.search(r"(?i)error|exception|panic|fail", part)
    ]
    messages = [message for message in [*blocks, *parts, *paragraphs] if message.strip()][:MAX_MESSAGES]
    # A block with no error is configuration or a command. Prose counts only if its cause is known.
    read = [(classify(message), message in paragraphs) for message in messages]
    errors = [
        each
        for each, in_prose in read
        if each.evidence and not (in_prose and each.category == Category.UNKNOWN)
    ]
    return list(dict.fromkeys(each.signature for each in errors))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([^\w\s]|_)", r"\1", text.replace(JOINER, ""))


def _patterns(text: str) -> Iterator[str]:
    for stars, pattern in _PATTERN.findall(text):
        # In **TestFoo** and Jira's *TestFoo*, the stars are emphasis.
        pattern = pattern.removesuffix(stars).replace(".*", "*")
        if "*" in pattern and _is_distinctive(pattern):
            yield pattern


def _is_distinctive(name: str) -> bool:
    """Names such as "basic" and "creates a node" also turn up in tickets about other things."""
    return bool(re.search(r"[a-z0-9][A-Z]|[A-Za-z0-9]_\w", name)) or len(name.split()) >= 4
