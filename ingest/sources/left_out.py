"""Builds that a source leaves out: why it selects none, and which of those that it loaded no longer count."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from ingest.models import Source
from ingest.servers import Build, Selection, Server
from ingest.servers.selection import OTHER_BRANCH, short_branch
from ingest.servers.teamcity.listing import DEFAULT_BRANCH
from ingest.sources.connection import build_of
from ingest.sources.health import NONE_LISTED
from triage.lib.wording import some_of
from triage.models.bulk import in_batches
from triage.record.text import storable

MOST_PASSED_OVER = 300  # a busy repository has thousands of runs that are not scheduled
TOO_OLD = "before the first day to load"
NOT_AT_THIS_URL = "not listed at the source's new URL"


def unlisted_builds(source: Source, server: Server, listed: list[Build]) -> list[Build]:
    """Left-out builds that a whole listing lacks. Being absent is no reason, as servers delete old builds."""
    ids = {storable(build.id) for build in listed}
    absent = [build_of(row) for row in source.builds.settled().iterator() if row.ci_id not in ids]
    judged = [replace(build, left_out=_why_left_out(source, server.selection, build)) for build in absent]
    found = [build for build in judged if build.left_out]
    unexplained = len(absent) - len(found)
    if unexplained or all(build.left_out for build in listed):
        found += server.list_passed_over(source.start, unexplained + MOST_PASSED_OVER)
    return found


def note_left_out(source: Source, builds: list[Build], wanted: Collection[str]) -> None:
    """Marks the loaded builds that no longer count, and unmarks those that count again."""
    marked = source.builds.left_out()
    if source.listed_through is None:
        marked.exclude(left_out=NOT_AT_THIS_URL).update(left_out="")
    for ids in in_batches(wanted):
        marked.filter(ci_id__in=ids).update(left_out="")
    by_reason = defaultdict(list)
    for build in builds:
        if (key := storable(build.id)) not in wanted:
            by_reason[storable(build.left_out) or TOO_OLD].append(key)
    for reason, keys in by_reason.items():
        for ids in in_batches(keys):
            source.builds.filter(ci_id__in=ids).exclude(left_out=reason).update(left_out=reason)


def why_none_counts(source: Source, builds: list[Build]) -> str:
    builds = [build for build in builds if build.left_out and build.started_at >= source.start]
    if not builds:
        return NONE_LISTED
    reasons = Counter(build.left_out for build in builds)
    text = f"Left out: {'; '.join(reason for reason, _ in reasons.most_common(3))}."
    branches = Counter(
        short_branch(build.branch)
        for build in builds
        if build.branch and build.left_out.startswith(OTHER_BRANCH)
    )
    if branches:
        text += f" There are builds on {some_of([name for name, _ in branches.most_common()], 5)}."
    return storable(text)


def _why_left_out(source: Source, selection: Selection, build: Build) -> str:
    """As far as the build's stored listing shows."""
    if build.started_at < source.start:
        return TOO_OLD
    # Only the server knows its default branch, and the branch of a build that names none.
    is_known = build.branch and DEFAULT_BRANCH not in (build.branch, selection.branch)
    names = [build.label.rpartition(" #")[0], build.details.get("suite", "")]
    return selection.why_left_out(names, build.branch if is_known else selection.branch)
