"""Results from a downloaded log or archive, and what a log says about why its job failed."""

import re
from collections import deque
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from ingest.formats import NoResults, UnreadableFile, read_stream
from ingest.formats.errors import UnsupportedReport
from ingest.formats.log_lines import LogLines
from ingest.formats.messages import tidy_message
from ingest.servers.parts import Part
from triage.classify.secrets.cutting import CONTEXT_LINES, last_lines
from triage.lib.remote import FinalError, Remote

GONE = (404, 410)
ENDING_LINES = 40
LONGEST_LINE = 2000

_TIME_LIMIT = re.compile(
    r"Build timed out|Timeout has been exceeded|Cancelling nested steps due to timeout"
    r"|exceeded the maximum execution time|The action .{0,200}has timed out|execution took longer than"
)
_ERROR_MARK = "##[error]"


class LogEnding(NamedTuple):
    text: str = ""
    time_limit: str = ""  # the line in which CI says that its time limit fired

    def explain(self, headline: str) -> str:
        return tidy_message("\n".join(filter(None, [self.time_limit, headline, self.text])))


def add_results(part: Part, file: BinaryIO, name: str) -> None:
    """Adds a file's results to the part. A file with none is normal.

    One that is damaged, or that has failures in a format with no reader, gets a warning.
    """
    try:
        runs = read_stream(file, name)
    except UnsupportedReport as error:
        part.warnings.append(str(error))
        return
    except NoResults:
        return
    except UnreadableFile as error:
        part.warnings.append(str(error))
        return
    for run in runs:
        part.add(run)


def read_log(remote: Remote, path: str, results_for: Part | None) -> LogEnding:
    """How a log ends, with its results added to a part if one is given. An expired log gives nothing."""
    try:
        with remote.download(path) as log:
            if results_for:
                add_results(results_for, log, f"the log of {results_for.name or results_for.suite}")
            return _ending_of(log)
    except FinalError as error:
        if error.status not in GONE:
            raise
        if results_for:
            results_for.files_gone = True
        return LogEnding()


def _ending_of(log: BinaryIO) -> LogEnding:
    """The last lines, or on GitHub those up to the last error, since clean-up follows it."""
    recent: deque[str] = deque(maxlen=ENDING_LINES + CONTEXT_LINES)
    up_to_error: list[str] = []
    time_limit: list[str] = []
    for line in _short_lines(log):
        recent.append(line.removeprefix(_ERROR_MARK))
        if _ERROR_MARK in line:
            up_to_error = list(recent)
        if not time_limit and _TIME_LIMIT.search(line):
            time_limit = list(recent)
    return LogEnding(
        last_lines(up_to_error or list(recent), ENDING_LINES).strip(), last_lines(time_limit, 1).strip()
    )


def _short_lines(log: BinaryIO) -> Iterator[str]:
    log.seek(0)
    for line in LogLines(log):
        for start in range(0, len(line), LONGEST_LINE):
            yield line[start : start + LONGEST_LINE]
