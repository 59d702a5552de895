"""The items of one array in a JSON file, read as a stream and within the limit on depth."""

import json
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, TextIOWrapper
from typing import Any, TypeVar

import ijson

from ingest.formats import limits
from ingest.formats.errors import LimitExceeded, UnreadableFile

_CHUNK = 1024**2
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

Item = TypeVar("Item")


def read_items(
    stream: BufferedReader,
    path: str,
    convert: Callable[[dict[str, Any]], Item],
    others: dict[str, Any] | None = None,
) -> Iterator[Item]:
    """A path is like "results.tests.item". `convert` raises ValueError for a bad item.

    `others` has the paths of single values elsewhere in the file as its keys, and is filled in with them.
    """
    number = 1
    try:
        with TextIOWrapper(stream, encoding="utf-8-sig") as text:
            chunks = iter(lambda: text.read(_CHUNK).encode(), b"")
            events = ijson.parse(_within_depth(ijson.basic_parse(ijson.from_iter(chunks), use_float=True)))
            for item in ijson.items(_noting(events, others) if others else events, path):
                if not isinstance(item, dict):
                    raise ValueError("it is not an object")
                yield convert(item)
                number += 1
    except UnicodeError as error:
        raise UnreadableFile("the text is not UTF-8; save it as UTF-8") from error
    except ijson.JSONError as error:
        cause = str(error).partition("\n")[0]
        raise UnreadableFile(f"entry {number}: the JSON is broken or cut off ({cause})") from error
    except ValueError as error:
        raise UnreadableFile(f"entry {number}: {error}") from error


def without_half_surrogates(value: Any, source: str) -> Any:
    """Python's own parser lets them through, and they could not be stored."""
    if "\\ud" in source or "\\uD" in source:
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _within_depth(events: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Each event carries its whole path, so memory would grow with the square of the depth."""
    depth = 0
    for event in events:
        depth += _STEPS.get(event[0], 0)
        if depth > limits.MAX_JSON_DEPTH:
            raise LimitExceeded(f"the JSON is nested deeper than the limit of {limits.MAX_JSON_DEPTH}")
        yield event


def _noting(events: Iterable[tuple[str, str, Any]], values: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for path, kind, value in events:
        if path in values and kind in ("string", "number"):
            values[path] = value
        yield path, kind, value
