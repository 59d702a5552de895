"""A log's lines, without colour codes and without what the CI server put in front of each."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO

from ingest.formats import limits
from ingest.formats.dates import date_or_none
from ingest.formats.messages import MessageBuffer, without_colours

_MOMENT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_CLOCK = r"\d\d:\d\d:\d\d(?:\.\d+)?"
_STREAM = r" [0-9a-f]{2}[OE]"
_PREFIX = re.compile(
    "|".join((
        # GitHub and Azure; `gh run view --log` adds the job and step, and GitLab a stream number.
        rf"(?:[^\t]{{1,200}}\t[^\t]{{1,200}}\t)?[^\x00-\x7f]{{0,8}}({_MOMENT})(?:{_STREAM}(?:[ +]|$)| |$)",
        # TeamCity, with its severity and step, and Jenkins pipelines.
        rf"\[(?:({_MOMENT})|{_CLOCK})\](?:[ iWEF]?:\s*(?:\[[^\]]*\] )?|\s*\[Step [^\]]*\] | ?)",
        rf"{_CLOCK} ",  # Jenkins
    ))
)  # fmt: skip
# GitHub marks the lines of a test or a compiler that point into a source file.
_ANNOTATION = re.compile(r"##\[(?:error|warning)\](?=\s*\S+\.go:\d)")
_GITLAB_CONTINUATION = re.compile(rf"{_MOMENT}{_STREAM}\+")
_GITLAB_SECTION = re.compile(r"section_(?:start|end):\d{9,}:[\w.-]+(?:\[[\w=,]*\])?")
_FIRST_TEST = re.compile(r"=== RUN +(?:Test|Example|Fuzz)\S*\s*$")
_IN_JSON_EVENT = '"Output"'


class LogLines:
    def __init__(self, stream: BinaryIO) -> None:
        self.started_at: datetime | None = None
        self._stream = stream
        self._stamped = True
        self._saw_test = False
        self._label: re.Pattern[str] | None = None

    def __iter__(self) -> Iterator[str]:
        """Each line ends in a newline."""
        with io.TextIOWrapper(self._stream, encoding="utf-8-sig", errors="replace") as text:
            for line in _whole_lines(text):
                if "section_" in line:
                    line, sections = _GITLAB_SECTION.subn("", line)
                    if sections and not _PREFIX.sub("", without_colours(line), 1).strip():
                        continue
                if "\x1b" in line:
                    line = without_colours(line)
                if "=== RUN" in line and _IN_JSON_EVENT not in line:
                    self._learn_prefix(line)
                if self._stamped and (prefix := _PREFIX.match(line)):
                    self.started_at = self.started_at or date_or_none(prefix[1] or prefix[2])
                    line = line[prefix.end() :]
                if line.startswith("##[") and (annotation := _ANNOTATION.match(line)):
                    line = line[annotation.end() :]
                if self._label and (label := self._label.match(line)):
                    line = line[label.end() :]
                yield line or "\n"

    def _learn_prefix(self, line: str) -> None:
        """Learns the prefix that CI adds to lines: Go itself prints nothing before `=== RUN`."""
        marker = _FIRST_TEST.search(line)
        if not marker or line[0].isspace():
            return
        prefix = _PREFIX.match(line)
        self._stamped = bool(prefix)
        label = line[prefix.end() if prefix else 0 : marker.start()]
        if not self._saw_test:
            self.started_at = self.started_at if prefix else None
            if 0 < len(label) < 200:  # such as a container's name, or a second space
                self._label = re.compile(re.sub(r"\d+", r"\\d++", re.escape(label)))
        self._saw_test = True


def _whole_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """GitLab's runner breaks a long line, and puts a plus after the stamp of each further piece."""
    longest = limits.MAX_LINE_LENGTH
    held = ""
    while line := text.readline(longest):
        if line[-1] != "\n":
            line = _with_its_rest(line, text)
        if line[31:32] == "+" and 0 < len(held) < longest and _GITLAB_CONTINUATION.match(line):
            held = held[:-1] + line[32:]
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _with_its_rest(start: str, text: io.TextIOWrapper) -> str:
    """The last line of a log, or an overlong one, shortened."""
    if len(start) < limits.MAX_LINE_LENGTH:
        return start + "\n"
    line, piece = MessageBuffer(), start
    line.add(piece)
    while not piece.endswith("\n") and (piece := text.readline(limits.MAX_LINE_LENGTH)):
        line.add(piece)
    return line.text().replace("\n", " ") + "\n"
