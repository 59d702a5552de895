"""An HTTP client bound to one outside server: a CI server or a ticket tracker.

Every request has a time limit, every error is either temporary or final, and credentials go only to the
server's own origin.
"""

import base64
import io
import json
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from typing import Any, BinaryIO, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from triage.lib.errors import FinalError, RemoteError, TemporaryError

__all__ = ["FinalError", "Params", "Remote", "RemoteError", "TemporaryError", "basic", "bearer"]

DEFAULT_TIMEOUT = 30.0  # seconds; TRIAGE_HTTP_TIMEOUT overrides it
SLOWEST_BYTES_PER_SECOND = 50_000  # a long body earns more time, but a trickle does not
MAX_JSON_BYTES = 512 * 2**20
MAX_DOWNLOAD_BYTES = 4 * 2**30
MAX_REDIRECTS = 5
START_BYTES = 4096  # how much of an answer is searched for a web page or an error's text
LONGEST_EXPLANATION = 300
PAUSES = (0.25, 0.5, 1, 2)  # seconds between the tries of one read

ADVICE = {
    401: "Check that the token is set, and has not expired.",
    403: "Check that the token is set, and that its owner has permission.",
    404: "Check the URL, and that the token's owner can see it.",
}
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", re.IGNORECASE)

Params = Mapping[str, str | int]
T = TypeVar("T")


class WebPage(TemporaryError):
    """HTML in place of data. Gateways also send it while a session is renewed or the server restarts."""

    def __init__(self, url: str, size: int) -> None:
        super().__init__(
            f"{_shown(url)} sent an HTML page, probably to sign in, instead of data. "
            "Check the URL and the token."
        )
        self.size = size


def bearer(token: str) -> str:
    """The Authorization value for a token, or nothing without one."""
    return f"Bearer {token.strip()}" if token.strip() else ""


def basic(user_and_secret: str) -> str:
    """The Authorization value for `user:secret`, or nothing without one."""
    pair = user_and_secret.strip()
    return f"Basic {base64.b64encode(pair.encode()).decode()}" if pair else ""


class Remote:
    """Paths are appended to `base_url`; a whole URL is used as it is.

    `patience` is how many seconds a read may go on trying. A write is never tried twice.
    """

    def __init__(
        self,
        base_url: str,
        authorization: str = "",
        headers: Mapping[str, str] | None = None,
        patience: float = 0,
    ) -> None:
        if not (authorization.isascii() and authorization.isprintable()):
            raise FinalError("The token holds a line break, or another character that no token has.")
        self.base_url = base_url.rstrip("/")
        self._authorization = authorization
        self._headers = {"Accept": "application/json", "User-Agent": "flake-triage", **(headers or {})}
        self._patience = patience
        self._timeout = float(os.environ.get("TRIAGE_HTTP_TIMEOUT") or DEFAULT_TIMEOUT)
        self._session = requests.Session()

    def get_json(self, path: str, params: Params | None = None) -> Any:
        return self.get_page(path, params)[0]

    def get_page(self, path: str, params: Params | None = None) -> tuple[Any, requests.Response]:
        """The JSON body, and the response for its headers."""
        return self._patiently(lambda: self._fetch_json("GET", path, params=params))

    def next_link(self, response: requests.Response) -> str:
        """The next page from a `Link` header, moved onto this server whatever host it names, or nothing."""
        link = urlsplit(response.links.get("next", {}).get("url", ""))
        own = urlsplit(self.base_url)
        return link._replace(scheme=own.scheme, netloc=own.netloc).geturl() if link.geturl() else ""

    def send_json(self, method: str, path: str, payload: Any) -> Any:
        """Writes once. After a TemporaryError, the server may or may not have acted."""
        return self._fetch_json(method, path, json=payload)[0]

    @contextmanager
    def download(
        self, path: str, params: Params | None = None, max_bytes: int = MAX_DOWNLOAD_BYTES
    ) -> Iterator[BinaryIO]:
        """A log or archive, whole, in a temporary file."""
        with tempfile.TemporaryFile() as file:
            self._patiently(
                lambda: self._fetch("GET", path, file, max_bytes, {"Accept": "*/*"}, params=params)
            )
            yield file

    def _patiently(self, read: Callable[[], T]) -> T:
        limit = time.monotonic() + self._patience
        for pause in PAUSES:
            try:
                return read()
            except TemporaryError as error:
                wait = max(pause, error.retry_after or 0)
                if time.monotonic() + wait > limit:
                    raise
                time.sleep(wait)
        return read()

    def _fetch_json(self, method: str, path: str, **options: Any) -> tuple[Any, requests.Response]:
        body = io.BytesIO()
        response = self._fetch(method, path, body, MAX_JSON_BYTES, {}, **options)
        if method != "GET" and not body.getvalue():
            return None, response
        try:
            return json.load(body), response
        except ValueError:
            raise TemporaryError(f"{_shown(response.url)} sent a cut-off answer, or not JSON.") from None

    def _fetch(
        self, method: str, path: str, body: BinaryIO, max_bytes: int, headers: dict[str, str], **options: Any
    ) -> requests.Response:
        url = path if path.startswith(("http://", "https://")) else f"{self.base_url}/{path.lstrip('/')}"
        deadline = time.monotonic() + self._timeout
        # The libraries' own texts are dropped, because they quote whole URLs, and a signed one is a secret.
        try:
            with self._follow(method, url, headers, options) as response:
                _copy_body(response, body, max_bytes, deadline)
        except requests.exceptions.SSLError:
            raise TemporaryError(
                f"No secure connection to {_shown(url)}. For a private certificate, set REQUESTS_CA_BUNDLE."
            ) from None
        except (requests.Timeout, urllib3.exceptions.TimeoutError, TimeoutError):
            raise TemporaryError(f"{_shown(url)} timed out after {self._timeout:g} s.") from None
        except ValueError:
            raise FinalError("The server's URL, or one that it redirects to, is not valid.") from None
        except requests.RequestException:
            raise TemporaryError(f"The connection to {_shown(url)} failed. Is the server up?") from None
        except urllib3.exceptions.HTTPError:
            raise TemporaryError(f"The answer from {_shown(url)} was cut off.") from None
        start = body.read(START_BYTES)
        body.seek(0)
        if response.status_code >= 300:
            raise _error_for(response, self._explanation(response, start))
        if _is_web_page(response, start):
            raise WebPage(url, body.seek(0, os.SEEK_END))
        return response

    def _follow(
        self, method: str, url: str, headers: dict[str, str], options: dict[str, Any]
    ) -> requests.Response:
        for _ in range(MAX_REDIRECTS + 1):
            own = _origin(url) == _origin(self.base_url)
            # Another origin gets a session of its own, so that cookies stay here too.
            response = (self._session.request if own else requests.request)(
                method,
                url,
                headers={**self._headers, **headers} if own else {},
                auth=self._sign if own else lambda request: request,  # with no auth, .netrc would be read
                timeout=self._timeout,
                stream=True,
                allow_redirects=False,
                **options,
            )
            if not response.is_redirect:
                return response
            response.close()
            url = urljoin(url, response.headers["Location"])
            options = {**options, "params": None}
            moved_here = response.status_code in (301, 307, 308) and _origin(url) == _origin(self.base_url)
            if method != "GET" and not moved_here:
                raise FinalError(f"A write was redirected to {_shown(url)}. Check the URL and the token.")
        raise FinalError(f"{_shown(url)} redirects in a circle. Check the URL and the token.")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._authorization:
            request.headers["Authorization"] = self._authorization
        return request

    def _explanation(self, response: requests.Response, start: bytes) -> str:
        """The server's own words for an error, without the credentials if it repeats them."""
        if _is_web_page(response, start):
            return ""
        text = start.decode(errors="replace").replace("\0", "")
        text = _before_the_cut(text) if len(start) == START_BYTES else text
        text = _words_in(text)
        scheme, _, secret = self._authorization.partition(" ")
        plain = base64.b64decode(secret).decode().partition(":")[2] if scheme == "Basic" else ""
        for hidden in filter(None, (secret, plain)):
            text = text.replace(hidden, "[hidden]")
        text = " ".join(text.split())
        return text if len(text) <= LONGEST_EXPLANATION else _before_the_cut(text[:LONGEST_EXPLANATION])


def _words_in(answer: str) -> str:
    """The sentences in an error's JSON, or else the answer as it is. It may have been cut off."""
    try:
        error = json.loads(answer)
        fields = error.get("errors") or {}
        if "errorMessages" in error:  # Jira
            words = [*error["errorMessages"], *(f"{name}: {text}" for name, text in fields.items())]
        else:  # GitHub
            details = (each.get("message") or f"{each['field']}: {each['code']}" for each in fields)
            words = [error["message"], *details]
        text = "; ".join(each.rstrip(".") for each in words) if words[1:] else "".join(words)
        return text.replace("\0", "").encode(errors="replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return (
            " ".join(re.findall(r'"(?:message|error_description)":\s*"((?:[^"\\]|\\.)+)"', answer)) or answer
        )


def _before_the_cut(start: str) -> str:
    """Drops the word or quotation that a cut split, as masking would not recognise half of a secret."""
    whole_pieces = re.match(r"""(?:"(?:[^"\\]|\\.)*+"|\B'[^']*+'|\b'|[^"'])*+""", start, re.DOTALL)
    kept = whole_pieces[0] if whole_pieces else ""
    if kept == start:
        kept = start[: max(map(start.rfind, ' \t\n"')) + 1]
    return f"{kept.rstrip()} …".lstrip()


def _copy_body(response: requests.Response, body: BinaryIO, max_bytes: int, deadline: float) -> None:
    body.seek(0)
    body.truncate()
    promised = response.raw.length_remaining or 0
    while promised <= max_bytes and (chunk := response.raw.read1(2**16, decode_content=True)):
        body.write(chunk)
        promised = body.tell()
        if time.monotonic() > deadline + body.tell() / SLOWEST_BYTES_PER_SECOND:
            raise TimeoutError
    if promised > max_bytes:
        raise FinalError(f"{_shown(response.url)} is larger than the limit of {max_bytes:,} bytes.")
    body.seek(0)


def _error_for(response: requests.Response, explanation: str) -> RemoteError:
    status, headers = response.status_code, response.headers
    said = f"{_shown(response.url)} answered {status} {response.reason}"
    said += f" ({explanation})." if explanation else "."
    wait = _wait_asked_for(headers)
    if status == 403 and wait is None and "rate limit" in explanation.lower():
        wait = 60  # GitHub's secondary limit names no wait, and its documentation asks for a minute
    if status == 429 or (status == 403 and wait is not None):
        return TemporaryError(f"{said} The server's rate limit was reached.", status, wait)
    if status >= 500 or status == 408:
        return TemporaryError(said, status, wait)
    return FinalError(f"{said} {ADVICE.get(status, '')}".strip(), status)


def _wait_asked_for(headers: Mapping[str, str]) -> float | None:
    try:
        if after := headers.get("Retry-After", "").strip():
            if re.fullmatch(r"\d{1,9}(\.\d+)?", after):
                return float(after)
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
        for prefix in ("X-RateLimit", "RateLimit"):
            if headers.get(f"{prefix}-Remaining") == "0":
                return max(1, int(headers.get(f"{prefix}-Reset", "")) - time.time())
    except ValueError:
        return None
    return None


def _is_web_page(response: requests.Response, start: bytes) -> bool:
    labelled = "text/html" in response.headers.get("Content-Type", "") and start.lstrip().startswith(b"<")
    return labelled or bool(WEB_PAGE.match(start))


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _shown(url: str) -> str:
    """A URL without the parts that can hold a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
