"""Results from a downloaded log or archive, and what a log says about why its job failed."""

import re
from collections import deque
from typing import BinaryIO, NamedTuple

from ingest.formats import NoResults, UnreadableFile, read_stream
from ingest.formats.messages import tidy_message
from ingest.servers.parts import Part
from triage.classify.secrets.cutting import CONTEXT_LINES, last_lines
from triage.lib.remote import FinalError, Remote
from triage.reported.attributes import add_attributes

GONE = (404, 410)
ENDING_LINES = 40
LONGEST_LINE = 2000

_TIME_LIMIT = re.compile(
    rb"Build timed out|Timeout has been exceeded|Cancelling nested steps due to timeout"
    rb"|exceeded the maximum execution time|The action .{0,200}has timed out|execution took longer than"
)
_LINE_PREFIX = re.compile(r"^\ufeff?(\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? )?(##\[error\])?", re.MULTILINE)


class LogEnding(NamedTuple):
    text: str = ""
    time_limit: str = ""  # the line in which CI says that its time limit fired

    def explain(self, headline: str) -> str:
        return tidy_message("\n".join(filter(None, [self.time_limit, headline, self.text])))


def add_results(part: Part, file: BinaryIO, name: str) -> None:
    """Adds a file's results to the part. A file with none is normal; a damaged one gets a warning."""
    try:
        runs = read_stream(file, name)
    except NoResults:
        return
    except UnreadableFile as error:
        part.warnings.append(str(error))
        return
    for run in runs:
        part.attempts += run.attempts
        part.failures += run.failures
        part.warnings += run.warnings
        add_attributes(part.attributes, run.attributes.items())


def read_log(remote: Remote, path: str, results_for: Part | None) -> LogEnding:
    """How a log ends, with its results added to a part if one is given. An expired log gives nothing."""
    try:
        with remote.download(path) as log:
            ending = _ending_of(log)
            if results_for:
                log.seek(0)
                add_results(results_for, log, f"the log of {results_for.name or results_for.suite}")
            return ending
    except FinalError as error:
        if error.status not in GONE:
            raise
        if results_for:
            results_for.files_gone = True
        return LogEnding()


def _ending_of(log: BinaryIO) -> LogEnding:
    """The last lines, or on GitHub those up to the last error, since clean-up follows it."""
    recent: deque[bytes] = deque(maxlen=ENDING_LINES + CONTEXT_LINES)
    up_to_error: list[bytes] = []
    time_limit: list[bytes] = []
    while line := log.readline(LONGEST_LINE):
        recent.append(line)
        if b"##[error]" in line:
            up_to_error = list(recent)
        if not time_limit and _TIME_LIMIT.search(line):
            time_limit = list(recent)
    return LogEnding(_last(up_to_error or list(recent), ENDING_LINES), _last(time_limit, 1))


def _last(lines: list[bytes], count: int) -> str:
    halves = (b"".join(lines[:-count]), b"".join(lines[-count:]))
    return last_lines([_LINE_PREFIX.sub("", half.decode(errors="replace")) for half in halves], 1).strip()
