"""XML as a stream of events, from files that may hold a terminal's control characters.

Expat is used because it hands over a long text in pieces, and has no way to open a file or a URL.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import chain
from typing import Protocol
from xml.parsers import expat

from ingest.formats import limits
from ingest.formats.errors import LimitExceeded, UnreadableFile

_CHUNK = 1024**2
_LONGEST_REFERENCE = 12
_ROOT_WITHIN = 8192  # bytes
_ESCAPE_STAND_IN = b"#x1B"  # legal in any encoding, and removed later with the rest of its colour code
_ESCAPE_REFERENCE = re.compile(rb"&#(?:0*27|x0*1[bB]);")
_FORBIDDEN_REFERENCE = re.compile(
    rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45])|x0*(?i:[0-8bcef]|1[\da-f]|d[89a-f][\da-f]{2}|fff[ef]));"
)
_CONTROLS_TO_SPACES = bytes(byte if byte >= 32 or byte in b"\t\n\r" else 32 for byte in range(256))
_ROOT = rb"<(?:testsuites?|TestRun|test-run)[\s>]"
_ROOT_START = re.compile(_ROOT)
_MORE_RESULTS = re.compile(_ROOT + rb"|<test-?case\s")
# Text with a colon may not share the line, or a job log's time stamps would end up inside the XML.
_AFTER_CONSOLE = re.compile(rb"^[^\n<\"'`:]{0,200}(?=<\?xml\s|%b)" % _ROOT, re.MULTILINE)
_ROOT_END = re.compile(rb".*</(?:testsuites?|TestRun|test-run)>", re.DOTALL)
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
)


class Handler(Protocol):
    is_complete: bool  # the root element has ended

    def start(self, tag: str, attributes: dict[str, str]) -> None: ...
    def text(self, piece: str) -> None: ...
    def end(self, tag: str) -> None: ...


def first_tags(head: bytes) -> list[str]:
    """The elements that open in a file's first bytes, up to any error."""
    tags: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, _: tags.append(tag)
    parser.EntityDeclHandler = _refuse_entity
    with suppress(expat.ExpatError, UnreadableFile, ValueError, LookupError):
        parser.Parse(head.lstrip())
    return tags


def span_among_console_lines(head: bytes) -> tuple[int, int] | None:
    """Where a report begins and ends, in a file that starts with something else."""
    if not (_ROOT_START.search(head) and (before := _AFTER_CONSOLE.search(head))):
        return None
    start, end = before.end(), _ROOT_END.match(head, before.end())
    is_document = first_tags(head[:start] + b"<x>") or b"```" in head[:start]
    return None if is_document else (start, end.end() if end else len(head))


def root_tag(head: bytes) -> str:
    return local_name(next(iter(first_tags(head[:_ROOT_WITHIN])), ""))


def local_name(tag: str) -> str:
    return tag.rpartition(":")[2].lower()


def check_depth(depth: int) -> None:
    if depth > limits.MAX_XML_DEPTH:
        raise LimitExceeded(f"the XML is nested deeper than the limit of {limits.MAX_XML_DEPTH}")


def parse(stream: BufferedReader, handler: Handler) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = handler.start
    parser.CharacterDataHandler = handler.text
    parser.EndElementHandler = handler.end
    parser.EntityDeclHandler = _refuse_entity
    fed, chunk, chunks = 0, b"", _legal_chunks(stream)
    try:
        for chunk in chunks:
            chunk = chunk if fed else chunk.lstrip()
            parser.Parse(chunk)
            fed += len(chunk)
            if fed - parser.CurrentByteIndex > limits.MAX_VALUE_BYTES:
                limit = limits.in_megabytes(limits.MAX_VALUE_BYTES)
                raise LimitExceeded(f"line {parser.CurrentLineNumber}: a tag is over the limit of {limit}")
        chunk = b""
        parser.Parse(chunk, True)
    except expat.ExpatError as error:
        if handler.is_complete:  # what follows is console output, unless it has results of its own
            rest = chain([chunk[max(parser.ErrorByteIndex - fed, 0) :]], chunks)
            if not any(map(_MORE_RESULTS.search, rest)):
                return
            raise UnreadableFile(
                f"line {error.lineno}: more results follow the end of the XML; give each report its own file"
            ) from error
        reason = expat.errors.messages[error.code]
        cause = "is cut off" if reason in _CUT_OFF else "is broken, or is not in the encoding it declares"
        raise UnreadableFile(f"line {error.lineno}: the XML {cause} ({reason})") from error
    except (ValueError, LookupError) as error:
        raise UnreadableFile(f"the XML's encoding cannot be read; save it as UTF-8 ({error})") from error


def _refuse_entity(name: str, *_: object) -> None:
    raise UnreadableFile(f"the XML declares the entity {name!r}, and entities are not read")


def _legal_chunks(stream: BufferedReader) -> Iterator[bytes]:
    # The repairs below are for files that spell their tags in ASCII.
    if b"<test" not in stream.peek().lower():
        yield from iter(lambda: stream.read(_CHUNK), b"")
        return
    while chunk := stream.read(_CHUNK):
        if (split := chunk.rfind(b"&", -_LONGEST_REFERENCE)) >= 0 and b";" not in chunk[split:]:
            rest, end, _ = stream.peek()[:_LONGEST_REFERENCE].partition(b";")
            chunk += stream.read(len(rest + end))
        chunk = _ESCAPE_REFERENCE.sub(_ESCAPE_STAND_IN, chunk.replace(b"\x1b", _ESCAPE_STAND_IN))
        yield _FORBIDDEN_REFERENCE.sub(b" ", chunk).translate(_CONTROLS_TO_SPACES)
