"""The package that a `go test` command asks for, as Make and CI servers echo it into the log."""

import re

from ingest.formats.suites import short_suite

_IMPORT_PATH = re.compile(r"[\w-]+(?:\.[\w-]+)+(?:/[\w.~-]+)+")
_LONGEST_COMMAND = 2000


def package_in_command(line: str) -> str:
    """The one package that the command tests. Empty if there are several, or its suite is unclear."""
    command = re.split(r"\s\d?[|>;&]", line.partition("go test ")[2][:_LONGEST_COMMAND])[0]
    words = (word.strip("'\"") for word in command.split())
    paths = [word for word in words if word.startswith(".") or _IMPORT_PATH.fullmatch(word)]
    if len(paths) != 1:
        return ""
    package = paths[0].removesuffix("...").rstrip("/")
    is_service = short_suite(package) != package
    return package if is_service or not (paths[0].startswith(".") or paths[0].endswith("...")) else ""
