from argparse import ArgumentParser, BooleanOptionalAction
from functools import partial
from typing import Any

from ingest.formats.dates import read_date
from ingest.models import Source
from ingest.sources.foreground import PATIENCE, in_rounds
from ingest.sources.forms import ConnectForm
from ingest.sources.preview import SourcePreview, preview
from ingest.sources.saving import OPTIONS, add_source
from ingest.sources.stored_builds import same_source
from triage.lib.errors import BadInput, RemoteError, TemporaryError
from triage.lib.wording import counted
from triage.management.base import DatabaseCommand

FLAGS = {"url": "URL", "parameters": "--parameter"}  # those that are not named after their field


class Command(DatabaseCommand):
    help = (
        "Adds a place on a CI server to scrape, and shows which builds it selects. Example: "
        "add_source teamcity https://ci.example.com/project/Nightly --project provider --token-env CI_TOKEN"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", type=str.lower, choices=Source.Kind.values)
        add("url", help="the page that lists the builds")
        add("--project", required=True, help="the project's name; a new one is created")
        add("--variant", help="such as GA or Beta (default)")
        add("--token-env", metavar="NAME", help="the environment variable that holds the token")
        add("--since", metavar="DATE", help="the first day to load (90 days ago)")
        add("--branch", help="only this branch (the URL's, or else all but release branches)")
        add("--tag", help="only TeamCity builds with this tag")
        add("--exclude", action="append", metavar="PATTERN", help="names to leave out; repeatable")
        add(
            "--count-all",
            action=BooleanOptionalAction,
            help="count manual, pull-request and sweeper builds too",
        )
        add("--matrix-variants", nargs="?", const=".+", metavar="PATTERN", help="make matrix cells variants")
        add("--log-url", metavar="TEMPLATE", help="debug logs: {date}, {build_id}, {build_number}, {test}")
        add(
            "--parameter",
            action="append",
            metavar="NAME",
            help="a build parameter to keep as an attribute; repeatable",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        given = _given_values(options)
        form = _valid_form(given)
        source = form.instance
        if existing := same_source(source, form.variant):
            source.pk = existing.pk
            for name in OPTIONS:
                if given[name] is None:
                    setattr(source, name, getattr(existing, name))
        try:
            self._show(in_rounds(partial(preview, source, PATIENCE, form.variant)))
        except RemoteError as error:
            # A "busy" answer still shows that the URL is right.
            if not (isinstance(error, TemporaryError) and error.status):
                raise BadInput(f"{error} The source was not added.") from error
            self.stderr.write(f"Warning: its builds cannot be listed just now. {error}")
        source.pk = None
        added = add_source(source, options["project"], form.variant)
        outlook = (
            "It is paused, and loads nothing until it is resumed on the sources page."
            if source.paused
            else f"A running site loads its builds from {source.since} on; so does the scrape command."
        )
        self.stderr.write(
            f"{'Added to' if added else 'Updated in'} {source.project}, variant {source.variant}. {outlook}"
        )

    def _show(self, found: SourcePreview) -> None:
        count = len(found.selected)
        self.stdout.write(f"{counted(count, 'build')} selected since {found.since:%Y-%m-%d}.")
        for build in found.latest:
            columns = [
                f"{build.started_at:%Y-%m-%d %H:%M}",
                build.label,
                build.branch,
                "running" * build.running,
            ]
            self.stdout.write(f"  {'  '.join(filter(None, columns))}")
        if count > len(found.latest):
            self.stdout.write(f"  and {count - len(found.latest)} more")
        for reason, left_out, example in found.left_out:
            self.stdout.write(f"{left_out} left out: {reason} (such as {example.label})")
        if found.is_cut_short:
            self.stdout.write("Only the latest of those left out are counted.")
        if found.overlap.note:
            self.stdout.write(found.overlap.note)
        if not count:
            self.stderr.write(f"Warning: no build counts, so nothing will be loaded. {found.why_none_counts}")
        for warning in found.overlap.warnings:
            self.stderr.write(f"Warning: {warning}")
        if found.overlap.warnings:
            self.stderr.write("The sources page can edit a source, or remove one with its results.")
        if len(found.branches) > 1:
            names = ", ".join(name for name, _ in found.branches)
            self.stderr.write(f"Warning: several branches count together ({names}). --branch picks one.")


def _given_values(options: dict[str, Any]) -> dict[str, Any]:
    """By the form's fields. A flag that was not given is None."""
    try:
        since = read_date(options["since"]).date() if options["since"] else None
    except ValueError as error:
        raise BadInput(f"--since: {error}") from error
    names = {"project_name": options["project"], "variant_name": options["variant"]}
    lists = {"exclude": options["exclude"], "parameters": options["parameter"]}
    lines = {field: None if values is None else "\n".join(values) for field, values in lists.items()}
    return options | names | lines | {"since": since}


def _valid_form(values: dict[str, Any]) -> ConnectForm:
    form = ConnectForm(values)
    for field, errors in form.errors.items():
        flag = FLAGS.get(field) or f"--{field.removesuffix('_name').replace('_', '-')}"
        raise BadInput(f"{flag}: {errors[0]}")
    return form
