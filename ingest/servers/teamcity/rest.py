"""TeamCity's locators and paging."""

import base64
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from ingest.servers.contract import JsonObject, if_offered, page_numbers
from triage.lib.remote import FinalError, Remote, bearer


def locator_value(text: str) -> str:
    if re.fullmatch(r"[\w./-]+", text, re.ASCII):
        return text
    return f"($base64:{base64.urlsafe_b64encode(text.encode()).decode().rstrip('=')})"


class Rest:
    def __init__(self, base_url: str, token: str, patience: float) -> None:
        self.base_url = base_url
        self._remote = Remote(base_url, bearer(token), patience=patience)
        self._prefix = "app/rest"
        self._may_be_guest = not token

    def rows(self, kind: str, locator: str, fields: str) -> Iterator[JsonObject]:
        """Every `build`, `testOccurrence` or `problemOccurrence` that a locator finds."""
        query = urlencode({"locator": locator, "fields": f"count,nextHref,{kind}({fields})"}, quote_via=quote)
        for _ in page_numbers():
            page = self._get(f"{kind}s?{query}")
            yield from page.get(kind) or []
            # An empty page is not the end. The link's path is ignored, as it may repeat or omit prefixes.
            query = urlsplit(page.get("nextHref") or "").query
            if not query:
                return

    def _get(self, path: str) -> Any:
        try:
            return self._remote.get_json(f"{self._prefix}/{path}")
        except FinalError as error:
            if error.status == 401 and self._may_be_guest:
                with if_offered():
                    page = self._remote.get_json(f"guestAuth/app/rest/{path}")
                    self._prefix, self._may_be_guest = "guestAuth/app/rest", False
                    return page
            raise
