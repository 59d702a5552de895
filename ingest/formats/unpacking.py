"""The plain files inside gzip, zip and tar, within the limits. Nothing is written under a member's name."""

import codecs
import gzip
import hashlib
import io
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, cast

from ingest.formats import limits
from ingest.formats.errors import LimitExceeded, UnreadableFile

_HEAD_BYTES = 256 * 1024  # what `peek` shows of a file, to recognise it by
_CHUNK = 1024**2
_LAYOUT = b" \t\r\n" + codecs.BOM_UTF8  # what changes when a file is saved again
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, OSError)
# What zipfile and tarfile raise for encryption, unknown methods and nonsense in a header.
_BAD_HEADER = (RuntimeError, ValueError, OverflowError)


def is_clutter(path: str) -> bool:
    """What macOS and Git leave beside people's files."""
    parts = path.replace("\\", "/").split("/")
    return "__MACOSX" in parts or ".git" in parts or parts[-1].startswith(("._", ".DS_Store"))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Adds the file's name to any error about it."""
    try:
        yield
    except UnreadableFile as error:
        raise type(error)(f"{name}: {error}") from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged, cut off or encrypted ({error})"
        raise UnreadableFile(f"{name}: {cause}") from error


class _Source(io.RawIOBase):
    """Lets any stream be buffered, and keeps it open when its reader closes."""

    def __init__(self, stream: IO[bytes], on_read: Callable[[], None]) -> None:
        self._stream = stream
        self._on_read = on_read
        self._hash = hashlib.sha256()

    def fingerprint(self) -> str:
        """A hash of everything read so far."""
        return self._hash.hexdigest()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._hash.update(data.translate(None, _LAYOUT))
        self._on_read()
        return len(data)


class PlainFile(NamedTuple):
    name: str
    stream: io.BufferedReader
    fingerprint: Callable[[], str]  # to call once the stream has been read


class Unpacker:
    """Unpacks one delivered file, and calls `read` with each plain file in it."""

    def __init__(
        self, file: IO[bytes], read: Callable[[PlainFile], None], on_read: Callable[[], None]
    ) -> None:
        self._file = file
        self._read = read
        self._on_read = on_read
        self._bytes = 0
        self._files = 0
        self._packed_bytes = 0  # as far as the file has been read

    def unpack(self, stream: IO[bytes], name: str, depth: int = 0) -> None:
        """At depth 0 the stream must be seekable. Errors get their member's name, but not the file's."""
        source = _Source(stream, self._on_read)
        buffered: io.BufferedReader = io.BufferedReader(source, _HEAD_BYTES)
        head = buffered.peek()
        is_gzip, is_zip = head.startswith(b"\x1f\x8b"), head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        if not (is_gzip or is_zip or head[257:263] in (b"ustar\0", b"ustar ")):
            self._read(PlainFile(name, buffered, source.fingerprint))
        elif depth >= limits.MAX_NESTING:
            raise LimitExceeded(f"archives are nested deeper than the limit of {limits.MAX_NESTING}")
        elif is_gzip or is_zip:
            with SpooledTemporaryFile(8 * _CHUNK) as copy:
                if depth:  # seeking backwards in a member would unpack it again each time
                    shutil.copyfileobj(buffered, copy, _CHUNK)
                    stream = copy
                stream.seek(0)
                (self._gzip if is_gzip else self._zip)(stream, name, depth + 1)
        else:
            self._tar(buffered, name, depth + 1)

    def _gzip(self, stream: IO[bytes], name: str, depth: int) -> None:
        packed = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        with gzip.GzipFile(fileobj=stream, mode="rb") as content:
            # Gzip does not state its size, and measuring it is far quicker than reading results from it.
            while chunk := content.read(_CHUNK):
                self._count(size=len(chunk))
                if content.tell() > limits.MAX_UNPACKED_BYTES // 32:  # enough to judge the rest by
                    limits.check_packing(content.tell() * packed // stream.tell(), packed)
            content.seek(0)
            self.unpack(cast(IO[bytes], content), name, depth)

    def _zip(self, stream: IO[bytes], name: str, depth: int) -> None:
        with _refusing_bad_headers():
            archive = zipfile.ZipFile(stream)
        members = [info for info in archive.infolist() if not info.filename.endswith("/")]
        # zipfile never gives more of a member than its stated size.
        self._count(files=len(members), size=sum(info.file_size for info in members))
        for info in sorted(members, key=lambda info: info.filename):
            if not is_clutter(info.filename):
                with naming(info.filename):
                    with _refusing_bad_headers():
                        member = archive.open(info)
                    with member:
                        self.unpack(member, f"{name}: {info.filename}", depth)

    def _tar(self, stream: IO[bytes], name: str, depth: int) -> None:
        with _refusing_bad_headers():
            archive = tarfile.open(fileobj=stream, mode="r|", errors="replace")  # noqa: SIM115
        with archive:
            for info in archive:
                self._count(files=1, size=info.size if info.issparse() else 0)
                if info.isfile() and not is_clutter(info.name) and (member := archive.extractfile(info)):
                    with naming(info.name):
                        self.unpack(member, f"{name}: {info.name}", depth)

    def _count(self, files: int = 0, size: int = 0) -> None:
        self._files += files
        self._bytes += size
        self._packed_bytes = max(self._packed_bytes, self._file.tell())
        if self._files > limits.MAX_ARCHIVE_FILES:
            raise LimitExceeded(f"it holds more than the limit of {limits.MAX_ARCHIVE_FILES:,} files")
        if self._bytes > limits.MAX_UNPACKED_BYTES:
            limit = limits.in_megabytes(limits.MAX_UNPACKED_BYTES)
            raise LimitExceeded(f"it unpacks to more than the limit of {limit}")
        limits.check_packing(self._bytes, self._packed_bytes)


@contextmanager
def _refusing_bad_headers() -> Iterator[None]:
    try:
        yield
    except _BAD_HEADER as error:
        raise UnreadableFile(f"the archive is damaged, encrypted or of an unknown kind ({error})") from error
