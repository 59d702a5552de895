"""Which builds count."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import re2

MANUAL = "started by hand"
PULL_REQUEST = "for a pull request"
SWEEPER = "a sweeper"
OTHER_BRANCH = "not on branch"

_SWEEPER = re.compile(r"(?<!mine)sweeper|(?<![a-z])sweep(?![a-z])", re.IGNORECASE)
_PULL_REQUEST = re.compile(
    r"(refs/)?(pull|pull-requests|merge-requests)/\d+.*|\d+/(head|merge)|(PR|MR)-\d+.*"
)
_RELEASE = re.compile(r"releases?[-/_].*", re.IGNORECASE)
_BRANCH_PREFIX = re.compile(r"^(refs/heads/|refs/remotes/[^/]+/|origin/)")


@dataclass(frozen=True)
class Selection:
    branch: str = ""
    tag: str = ""
    exclude: tuple[str, ...] = ()
    count_all: bool = False  # manual, pull-request and sweeper builds too
    matrix_variants: str = ""  # a pattern for the part of a matrix cell's name that is its variant
    parameters: tuple[str, ...] = ()  # the names of the build parameters to keep as attributes

    def why_left_out(self, names: Iterable[str], branch: str, manual: bool = False) -> str:
        """The reason that a build with these names does not count, or nothing if it does."""
        if self.branch and not same_branch(branch, self.branch):
            return f"{OTHER_BRANCH} {self.branch}"
        if reason := self.why_name_left_out(*names) or self._why_excluded([branch]):
            return reason
        if self.count_all:
            return ""
        if manual:
            return MANUAL
        if not self.branch and _PULL_REQUEST.fullmatch(branch):
            return PULL_REQUEST
        if not self.branch and _RELEASE.fullmatch(short_branch(branch)):
            return "on a release branch"
        return ""

    def why_name_left_out(self, *names: str) -> str:
        """Like `why_left_out`, for a part of a build, such as a job, of which only the name is known."""
        if not self.count_all and any(_SWEEPER.search(name) for name in names):
            return SWEEPER
        return self._why_excluded(names)

    def variant_of(self, cell: str) -> str:
        """The variant that a matrix cell maps to: the pattern's first group, or else all that it matches."""
        pattern = compile_pattern(self.matrix_variants) if self.matrix_variants and cell else None
        found = pattern.search(cell) if pattern else None
        return (found.group(1 if found.groups() else 0) or "") if found else ""

    def _why_excluded(self, names: Iterable[str]) -> str:
        for pattern in self.exclude:
            if any(_matches(pattern, name) for name in names if name):
                return f"excluded by {pattern}"
        return ""


def why_unscheduled(event: str) -> str:
    """The reason for a GitHub event or a GitLab pipeline source that is not a schedule."""
    if re.search("(pull|merge)_request", event):
        return PULL_REQUEST
    return MANUAL if event in ("workflow_dispatch", "web") else f"not scheduled ({event})"


def short_branch(branch: str) -> str:
    return _BRANCH_PREFIX.sub("", branch)


def same_branch(one: str, other: str) -> bool:
    return short_branch(one) == short_branch(other)


def compile_pattern(pattern: str) -> Any:
    """A person's regular expression, which ignores case and runs in linear time, or None if it is not one."""
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None


def _matches(pattern: str, name: str) -> bool:
    """Matches the pattern as a glob (`*_BETA_*`) or as a regular expression (`_BETA_|_VCR_`)."""
    expression = compile_pattern(pattern)
    return fnmatchcase(name.lower(), pattern.lower()) or bool(expression and expression.search(name))
