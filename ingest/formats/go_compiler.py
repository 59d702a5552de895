"""Collects compiler errors, which Go prints separately from the packages that failed to build."""

import re

from ingest.formats.messages import MessageBuffer, join_messages

_HEADING = re.compile(r"# \[?([\w./~-]+)\]?(?: \[\S+\])?\s*$")
_COMPLAINT = re.compile(r"\s|\S+:\d+|(?:vet|go|package|note|/\S+):? |too many errors")
_MOST_PACKAGES = 200


class CompilerOutput:
    def __init__(self) -> None:
        self._by_package: dict[str, MessageBuffer] = {}
        self._current: MessageBuffer | None = None

    def add(self, import_path: str, text: str) -> None:
        self._buffer(import_path).add(text)

    def take_line(self, line: str) -> bool:
        """Keep a line of plain text if it is a `# package` heading, or a complaint below one."""
        if line.startswith("# ") and (heading := _HEADING.match(line)):
            self._current = self._buffer(heading[1])
        elif self._current and not _COMPLAINT.match(line):
            self._current = None
        if self._current:
            self._current.add(line)
        return self._current is not None

    def about(self, import_path: str) -> str:
        """A package's errors. If it has none, all errors, as a dependency may have failed to build."""
        own = self._by_package.get(package_of(import_path))
        return join_messages(*(buffer.text() for buffer in ([own] if own else self._by_package.values())))

    def _buffer(self, import_path: str) -> MessageBuffer:
        if len(self._by_package) > _MOST_PACKAGES:
            del self._by_package[next(iter(self._by_package))]
        return self._by_package.setdefault(package_of(import_path), MessageBuffer())


def package_of(import_path: str) -> str:
    """`a/b`, from `a/b_test [a/b.test]`."""
    return import_path.partition(" ")[0].removesuffix(".test").removesuffix("_test")
