"""How Go names a subtest."""

import re
from collections.abc import Iterator

_GO_SUBTEST = re.compile(r"(?:Test|Fuzz|Example|Benchmark)[^\s/]*/")
_DEEPEST = 100


def parents_of(test: str) -> Iterator[str]:
    """The tests above a Go subtest, nearest first. Other frameworks' names have none."""
    if _GO_SUBTEST.match(test) and test.count("/") <= _DEEPEST:
        while "/" in test:
            test = test.rpartition("/")[0]
            yield test
