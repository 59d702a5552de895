"""Keeps a long history's long messages in a temporary file until they are stored, to save memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from tempfile import TemporaryFile
from typing import IO

SHORTEST_SPOOLED = 2000  # characters

_file: ContextVar[IO[bytes] | None] = ContextVar("spool", default=None)


class Spooled(str):
    """Stands for a text, and reads as its digest, so that equal texts stay equal. See `text_of`."""

    file: IO[bytes]
    start: int
    size: int


@contextmanager
def spooling() -> Iterator[None]:
    """Only inside this does `spooled` set anything aside, and only inside it can that be read."""
    with TemporaryFile() as file:
        token = _file.set(file)
        try:
            yield
        finally:
            _file.reset(token)


def spooled(text: str) -> str:
    if len(text) < SHORTEST_SPOOLED or not (file := _file.get()):
        return text
    data = text.encode(errors="surrogatepass")
    handle = Spooled(blake2b(data, digest_size=16).hexdigest())
    handle.file, handle.start, handle.size = file, file.seek(0, os.SEEK_END), file.write(data)
    return handle


def text_of(message: str) -> str:
    if not isinstance(message, Spooled):
        return message
    message.file.seek(message.start)
    return message.file.read(message.size).decode(errors="surrogatepass")


def size_of(message: str) -> int:
    """About its number of characters, without reading it back."""
    return message.size if isinstance(message, Spooled) else len(message)
