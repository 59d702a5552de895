"""Markdown and Jira markup, written so that text from a log stays text."""

import re
from typing import Protocol
from urllib.parse import quote

# An invisible character. Put inside a mention or a reference, it stops the tracker from recognising it.
JOINER = "\u2060"


def one_line(text: str) -> str:
    """Text for a title: it mentions nobody and refers to no other ticket."""
    line = " ".join(_printable(text).split())
    return re.sub(r"(@(?=\w)|#(?=\d)|\[(?=~)|:(?=//)|\bGH-(?=\d))", rf"\1{JOINER}", line)


class Markup(Protocol):
    max_body: int

    def from_markdown(self, template: str) -> str:
        """A project's template, which is written in Markdown."""

    def text(self, text: str) -> str: ...

    def block(self, log: str) -> str: ...

    def link(self, label: str, url: str) -> str: ...

    def footer(self, marker: str) -> str:
        """A last line by which a ticket or comment is found again."""


class Markdown:
    max_body = 65_536

    def from_markdown(self, template: str) -> str:
        return template

    def text(self, text: str) -> str:
        # An underscore inside a word is no emphasis, and bots expect TestAccFoo_basic as it is.
        return re.sub(r"[\\`*\[\]<>&~|$]|^[#+=-]|(?<!\w)_|_(?!\w)", r"\\\g<0>", one_line(text))

    def block(self, log: str) -> str:
        log = _printable(log)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", log))])
        return f"{fence}\n{log}\n{fence}"

    def link(self, label: str, url: str) -> str:
        return f"[{self.text(label)}]({_url(url)})"

    def footer(self, marker: str) -> str:
        return f"\n\n<!-- Flake Triage {marker} -->"


class JiraMarkup:
    max_body = 32_767

    def from_markdown(self, template: str) -> str:
        for pattern, replacement in (
            (r"(?s)<!--.*?-->", ""),
            (r"(?m)^```.*$", "{noformat}"),
            (r"\*\*(.+?)\*\*", r"*\1*"),
            (r"`(.+?)`", r"{{\1}}"),
            (r"\[([^\[\]]+)\]\((\S+?)\)", r"[\1|\2]"),
        ):
            template = re.sub(pattern, replacement, template)
        return re.sub(r"(?m)^(#{1,6}) ", lambda heading: f"h{len(heading[1])}. ", template)

    def text(self, text: str) -> str:
        # Two backslashes are a line break in Jira, so one cannot escape another.
        line = one_line(text).replace("\\", "&#92;")
        return re.sub(r"[{}\[\]|!*^~+]|(?<!\w)_|_(?!\w)", r"\\\g<0>", line)

    def block(self, log: str) -> str:
        # Nothing can be escaped inside a block, so whatever could end it or name a user is split.
        log = re.sub(r"(?i)(\{(?=\s*(?:noformat|code))|\[(?=~))", rf"\1{JOINER}", _printable(log))
        return f"{{noformat}}\n{log}\n{{noformat}}"

    def link(self, label: str, url: str) -> str:
        return f"[{self.text(re.sub(r'[][|]', ' ', label))}|{_url(url)}]"

    def footer(self, marker: str) -> str:
        # Jira has no hidden comments.
        return f"\n\nFlake Triage {marker}"


MARKDOWN = Markdown()
JIRA_MARKUP = JiraMarkup()


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", "\n".join(text.splitlines()))


def _url(url: str) -> str:
    return quote(url, safe=":/?#&=%+,;")
