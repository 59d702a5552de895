"""Files that arrive in a request."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from triage.lib.errors import BadInput

MAX_NAME_CHARACTERS = 60  # even at four bytes each, that fits any file system


def save_files(files: Iterable[UploadedFile], folder: Path) -> None:
    storage = FileSystemStorage(folder)
    for file in files:
        storage.save((file.name or "upload")[-MAX_NAME_CHARACTERS:], file)


@contextmanager
def saved_files(folder: Path) -> Iterator[list[Path]]:
    """The folder's files. Errors name them as they were uploaded, without this server's path."""
    try:
        yield sorted(folder.iterdir())
    except BadInput as error:
        raise BadInput(as_sent(str(error), folder)) from error


def as_sent(text: str, folder: Path) -> str:
    return text.replace(f"{folder}/", "")
