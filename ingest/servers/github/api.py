"""GitHub's headers and paging, within one repository."""

from collections.abc import Iterator

from ingest.servers.contract import JsonObject, page_numbers
from triage.lib.remote import Params, Remote, bearer


class Api(Remote):
    def __init__(self, repository_url: str, token: str, patience: float) -> None:
        super().__init__(repository_url, bearer(token), {"Accept": "application/vnd.github+json"}, patience)

    def pages(self, path: str, search: Params | None = None) -> Iterator[JsonObject]:
        params: Params | None = {**(search or {}), "per_page": 100}
        for _ in page_numbers():
            page, response = self.get_page(path, params)
            yield page
            path, params = self.next_link(response), None
            if not path:
                return

    def rows(self, path: str, key: str) -> list[JsonObject]:
        return [row for page in self.pages(path) for row in page.get(key) or []]
