"""GitLab's project ids and paging."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from ingest.servers.contract import JsonObject, page_numbers
from triage.lib.remote import Params, Remote, bearer

# "manual" counts as finished: the pipeline does nothing more unless a person starts a job.
FINISHED = ("success", "failed", "canceled", "skipped", "manual")
DEEPEST_PREFIX = 2


def project_in(page_path: str, prefix: str = "") -> str:
    """The API's id for the project that a page belongs to. `prefix` is where GitLab is on its host."""
    path = re.sub(r"/-(/.*)?$|/pipelines(/\d+)?/?$|\.git$", "", page_path.removeprefix(prefix)).strip("/")
    return quote(unquote(re.sub(r"^projects/(?=\d+$)", "", path)), safe="")


def possible_prefixes(page_path: str) -> list[str]:
    """The path prefixes under which GitLab might be installed. A URL alone does not show which."""
    steps = page_path.split("/")
    prefixes = ["/".join(steps[:count]) for count in range(1, min(len(steps), DEEPEST_PREFIX + 2))]
    return [prefix for prefix in prefixes if re.search(r"^[^-].*%2F|^\d+$", project_in(page_path, prefix))]


class Api(Remote):
    def __init__(self, host_url: str, prefix: str, token: str, patience: float) -> None:
        super().__init__(f"{host_url}{prefix}/api/v4/projects", bearer(token), patience=patience)
        self.prefix = prefix

    def rows(self, path: str, search: Params | None = None) -> Iterator[JsonObject]:
        for number in page_numbers():
            page, response = self.get_page(path, {**(search or {}), "per_page": 100, "page": number})
            yield from page
            if not (response.headers.get("X-Next-Page") or self.next_link(response)):
                return
