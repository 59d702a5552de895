"""Reads test results from files. The format is recognised from the content."""

from ingest.formats.errors import LimitExceeded, NoResults, UnreadableFile
from ingest.formats.reading import read_paths, read_stream

__all__ = ["LimitExceeded", "NoResults", "UnreadableFile", "read_paths", "read_stream"]
