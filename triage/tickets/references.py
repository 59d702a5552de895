"""Parses the URLs and short forms that name a ticket into one standard form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from triage.lib.errors import BadInput

MAX_LENGTH = 500
JIRA_GATEWAY = "https://api.atlassian.com/ex/jira"
SKIP_REASON_LENGTH = 2_000
EXAMPLES = "a URL, owner/repo#123, #123, PROJ-123 or b/261834151"

_REPOSITORY = r"[\w.-]+/[\w.-]+"
_JIRA_PROJECT = r"[A-Za-z][A-Za-z0-9_]+"
_GITHUB_SHORT = re.compile(rf"({_REPOSITORY})?#0*(\d+)", re.ASCII)
_GITHUB_PATH = re.compile(rf"/({_REPOSITORY})/(?:issues|pull)/0*(\d+)(?:/.*)?", re.ASCII)
_JIRA_KEY = re.compile(rf"{_JIRA_PROJECT}-\d+", re.ASCII)
_JIRA_PAGE = re.compile(r"(.*?)/(?:browse/|(?:jira/(?:software|core|servicedesk)/(?:c/)?)?projects/|secure/)")
_CLOUD_ID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_OTHER = re.compile(r"(?=.*\d)\w[\w./#!-]*")
_IN_PROSE = re.compile(
    rf"https?://[^\s<>\"'`|()\[\]]+|(?<![\w/&#-])(?:(?:{_REPOSITORY})?#\d+|[A-Z][A-Z0-9_]+-\d+|b/\d{{5,}})\b"
)


class TrackerKind(StrEnum):
    GITHUB = "github"
    JIRA = "jira"


class BadReference(BadInput):
    pass


@dataclass(frozen=True, slots=True)
class Home:
    """Where a tracker keeps its tickets: a repository or a Jira project, on a site."""

    kind: TrackerKind
    site: str
    name: str

    def holds(self, reference: "Reference") -> bool:
        prefix = self.name + ("#" if self.kind == TrackerKind.GITHUB else "-")
        return reference.site in ("", self.site) and reference.text.lower().startswith(prefix.lower())


@dataclass(frozen=True, slots=True)
class Reference:
    """`site` and `url` are empty when neither the text nor a tracker says where the ticket lives."""

    text: str
    site: str = ""
    url: str = ""


def parse_reference(pasted: str, homes: Sequence[Home] = ()) -> Reference:
    """`homes` are the project's trackers, which complete short forms such as `#123`."""
    if len(pasted) > MAX_LENGTH:
        raise BadReference(f"A ticket reference has at most {MAX_LENGTH} characters.")
    text = pasted.strip()
    if markdown_link := re.fullmatch(r"\[.*\]\((\S+)\)", text):
        text = markdown_link[1]
    text = text.lstrip("<").rstrip(">.,;")
    if re.match(rf"(www\.)?github\.com/{_REPOSITORY}/|[\w-]+\.atlassian\.net/", text, re.IGNORECASE):
        text = f"https://{text}"
    if re.match(r"https?://", text, re.IGNORECASE):
        return _from_url(text)
    if short := _GITHUB_SHORT.fullmatch(f"#{text}" if text.isdigit() else text):
        return _from_github_short(
            short[1], short[2], [home for home in homes if home.kind == TrackerKind.GITHUB]
        )
    if _JIRA_KEY.fullmatch(text):
        bare = Reference(text.upper())
        return next((jira_reference(home.site, text) for home in homes if home.holds(bare)), bare)
    if _OTHER.fullmatch(text):
        return Reference(text)
    raise BadReference(f"{pasted.strip()!r} is not a ticket reference. Give {EXAMPLES}.")


def references_in(prose: str, homes: Sequence[Home] = ()) -> list[Reference]:
    """The tickets that a sentence such as a skip reason names."""
    found = []
    for match in _IN_PROSE.finditer(prose):
        try:
            reference = parse_reference(match[0].rstrip(":!?"), homes)
        except BadReference:
            continue
        # UTF-8 and SHA-256 look like Jira keys, and most URLs in prose are documentation.
        if reference.site or not (_JIRA_KEY.fullmatch(reference.text) or reference.text.startswith("http")):
            found.append(reference)
    return list(dict.fromkeys(found))


def references_in_skip_reason(text: str, homes: Sequence[Home] = ()) -> list[Reference]:
    """Only its end is read, as the test's whole log may come before the reason."""
    return references_in(text[-SKIP_REASON_LENGTH:], homes)


def parse_home(kind: TrackerKind, url: str) -> Home:
    """From any page of a repository or of a Jira project."""
    parts = _split(url.strip())
    if kind == TrackerKind.GITHUB:
        if repository := re.match(rf"/({_REPOSITORY})", parts.path, re.ASCII):
            return Home(kind, _origin(parts), repository[1].removesuffix(".git"))
        raise BadReference("Give the repository's page, such as https://github.com/owner/repo.")
    page = _JIRA_PAGE.match(parts.path)
    if page and (key := re.search(rf"/(?:browse|projects)/({_JIRA_PROJECT})", parts.path)):
        return Home(kind, _origin(parts) + page[1], key[1].upper())
    raise BadReference("Give the Jira project's page, such as https://jira.example.com/browse/PROJ.")


def parse_jira_gateway(pasted: str) -> str:
    """Where Jira Cloud takes tokens with scopes, from any URL there or from the site's cloud id."""
    if found := re.fullmatch(rf'(?:\{{\s*"cloudId":\s*)?"?({_CLOUD_ID})"?\s*\}}?', pasted.strip()):
        return f"{JIRA_GATEWAY}/{found[1].lower()}"
    if found := re.match(rf"https?://[^/?#]+/ex/jira/{_CLOUD_ID}(?=/|$)", pasted.strip()):
        return _split(found[0]).geturl()
    raise BadReference(f"Give the site's cloud id, which has 36 characters, or {JIRA_GATEWAY}/ and the id.")


def parse_url_templates(lines: str) -> list[tuple[str, str]]:
    """Each line is a prefix and a URL, or only a URL, which then serves every reference."""
    templates = []
    for line in filter(str.strip, lines.splitlines()):
        *prefix, url = line.split()
        _split(url)
        if len(prefix) > 1 or not re.search(r"\{(id|ref)\}", url):
            raise BadReference("Give a prefix and a URL with {id} or {ref}: b/ https://example.com/bugs/{id}")
        templates.append(("".join(prefix).lower(), url))
    return sorted(templates, key=lambda template: -len(template[0]))


def url_from_templates(lines: str, reference: str) -> str:
    """Fills `{id}` (the last number in the reference) and `{ref}` (all of it). Empty if no prefix fits."""
    for prefix, url in parse_url_templates(lines):
        if reference.lower().startswith(prefix):
            return url.replace("{id}", re.findall(r"\d+", reference)[-1]).replace("{ref}", quote(reference))
    return ""


def github_reference(site: str, repository: str, number: int | str) -> Reference:
    return Reference(f"{repository}#{number}", site, f"{site}/{repository}/issues/{number}")


def jira_reference(site: str, key: str) -> Reference:
    return Reference(key.upper(), site, f"{site}/browse/{key.upper()}")


def _from_github_short(repository: str | None, number: str, homes: Sequence[Home]) -> Reference:
    if repository:
        named = [home for home in homes if home.name.lower() == repository.lower()]
        if homes:
            return github_reference((named or homes)[0].site, named[0].name if named else repository, number)
        return Reference(f"{repository}#{number}", url=f"https://github.com/{repository}/issues/{number}")
    if len(homes) > 1:
        choices = " or ".join(f"{home.name}#{number}" for home in homes)
        raise BadReference(f"#{number} could be in several repositories. Write {choices}.")
    return github_reference(homes[0].site, homes[0].name, number) if homes else Reference(f"#{number}")


def _from_url(url: str) -> Reference:
    parts = _split(url)
    if issue := _GITHUB_PATH.fullmatch(parts.path):
        return github_reference(_origin(parts), issue[1], issue[2])
    if page := _JIRA_PAGE.match(parts.path):
        for key in [*parse_qs(parts.query).get("selectedIssue", []), parts.path.rstrip("/").split("/")[-1]]:
            if _JIRA_KEY.fullmatch(key):
                return jira_reference(_origin(parts) + page[1], key)
    whole = parts._replace(netloc=parts.netloc.lower()).geturl()
    return Reference(whole.rstrip("/"), url=whole)


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url or not url.isprintable():
        raise BadReference(f"{url!r} is not an http(s) URL.")
    if "@" in parts.netloc:
        raise BadReference("Leave the user name and password out of the URL.")
    return parts


def _origin(parts: SplitResult) -> str:
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return "https://github.com" if host in ("github.com", "www.github.com") else f"{parts.scheme}://{host}"
