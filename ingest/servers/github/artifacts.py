"""The results in one attempt's artifacts, by the job that made each."""

import re
from collections import defaultdict
from datetime import datetime, timedelta

from ingest.servers.contract import JsonObject
from ingest.servers.github.api import Api
from ingest.servers.github.attempts import Attempt, time_of
from ingest.servers.logs import GONE, add_results
from ingest.servers.parts import Part
from ingest.servers.selection import Selection
from triage.lib.remote import FinalError, WebPage

_CLOCK_SKEW = timedelta(seconds=30)
_HTML_FILE = re.compile(r"\.x?html?$", re.IGNORECASE)
_LOG_WORDS = {"log", "logs", "output", "txt", "raw"}
_FORMAT_WORDS = _LOG_WORDS | {"go", "json", "junit", "xml", "test", "tests", "report", "reports", "results"}
_GATHERING_WORDS = {"all", "merged", "combined"}


class Uploads:
    """One attempt's artifacts. Attempts share `part_names`, so an artifact keeps its name in a re-run."""

    def __init__(self, api: Api, attempt: Attempt, selection: Selection, part_names: dict[str, str]) -> None:
        self.by_job: dict[int | None, list[Part]] = defaultdict(list)  # under None if the job is unknown
        self.lost: set[int | None] = set()  # jobs with an artifact that has expired or is damaged
        self.warnings: list[str] = []
        self._read: list[tuple[set[str], Part]] = []  # each with the distinctive words of its name
        for artifact in sorted(attempt.artifacts, key=_originals_first):
            name, job = artifact["name"], _maker_of(artifact, attempt.jobs)
            if selection.why_name_left_out(name, job.get("name", "")):
                continue
            part = attempt.part_for(job) if job else attempt.part_named(name)
            if job and self.by_job[job["id"]]:
                part.name += f"/{name}"
            if not _download(api, artifact, part):
                self.lost.add(job.get("id"))
                self.warnings += part.warnings
            self._drop_repeats(name, part)
            if not part.is_empty:
                part.name = part_names.setdefault(f"{job.get('name')}/{name}", part.name)
                self._read.append((_words(name) - _FORMAT_WORDS, part))
                self.by_job[job.get("id")].append(part)

    @property
    def parts(self) -> list[Part]:
        return [part for parts in self.by_job.values() for part in parts]

    def _drop_repeats(self, name: str, part: Part) -> None:
        """The same tests are often uploaded twice: in another format, or gathered into one archive."""
        words = _words(name) - _FORMAT_WORDS
        for other_words, other in self._read:
            gathers = words & _GATHERING_WORDS and not other_words & _GATHERING_WORDS
            if gathers or (words == other_words and part.cell == other.cell):
                repeated = {test for _, test in other.tests}
                part.attempts = [attempt for attempt in part.attempts if attempt.test not in repeated]


def _originals_first(artifact: JsonObject) -> tuple[bool, bool, str]:
    words = _words(artifact["name"])
    return bool(words & _GATHERING_WORDS), bool(words & _LOG_WORDS), artifact["name"]


def _download(api: Api, artifact: JsonObject, part: Part) -> bool:
    """Adds the artifact's results to the part. False if it is expired, deleted, too large or damaged."""
    if artifact.get("expired"):
        return False
    try:
        with api.download(f"actions/artifacts/{artifact['id']}/zip") as archive:
            add_results(part, archive, artifact["name"])
    except WebPage as page:
        # An artifact that was uploaded with `archive: false` is the file itself, under the file's name.
        if page.size != artifact.get("size_in_bytes") and not _HTML_FILE.search(artifact["name"]):
            raise
    except FinalError as error:
        if error.status not in (*GONE, None):  # with no status, it was too large
            raise
        return False
    return not (part.is_empty and part.warnings)


def _maker_of(artifact: JsonObject, jobs: list[JsonObject]) -> JsonObject:
    """The job that probably uploaded it: running at the time, with the closest name. Empty on a tie."""
    made = time_of(artifact, "created_at")
    running = [job for job in jobs if made and _was_running(job, made)] or jobs
    words = _words(artifact["name"])
    shared = [len(words & _words(job["name"])) for job in running]
    most = max(shared, default=0)
    return running[shared.index(most)] if shared.count(most) == 1 else {}


def _was_running(job: JsonObject, time: datetime) -> bool:
    start, end = time_of(job, "started_at"), time_of(job, "completed_at")
    return not (start and end) or start <= time <= end + _CLOCK_SKEW


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower()))
