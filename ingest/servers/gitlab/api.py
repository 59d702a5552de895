"""GitLab's project ids and paging."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from ingest.servers.contract import page_numbers
from triage.remote import Params, Remote, bearer

# A pipeline that waits for a manual job has done all that it will do by itself.
FINISHED = ("success", "failed", "canceled", "skipped", "manual")


def project_in(page_path: str) -> str:
    """The API's id for the project that a page belongs to."""
    path = re.sub(r"/-(/.*)?$|/pipelines(/\d+)?/?$|\.git$", "", page_path).strip("/")
    return quote(unquote(re.sub(r"^projects/(?=\d+$)", "", path)), safe="")


class Api(Remote):
    def __init__(self, base_url: str, token: str, patience: float) -> None:
        super().__init__(f"{base_url}/api/v4/projects", bearer(token), patience=patience)

    def rows(self, path: str, search: Params | None = None) -> Iterator[dict[str, Any]]:
        for number in page_numbers():
            page, response = self.get_page(path, {**(search or {}), "per_page": 100, "page": number})
            yield from page
            if not (response.headers.get("X-Next-Page") or self.next_link(response)):
                return
