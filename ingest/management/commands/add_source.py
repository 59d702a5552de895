from argparse import ArgumentParser
from functools import partial
from typing import Any

from ingest.formats.dates import read_date
from ingest.models import Source
from ingest.sources.foreground import PATIENCE, in_rounds
from ingest.sources.forms import ConnectForm
from ingest.sources.preview import SourcePreview, preview
from ingest.sources.saving import add_source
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
        add(
            "--exclude", action="append", default=[], metavar="PATTERN", help="names to leave out; repeatable"
        )
        add("--count-all", action="store_true", help="count manual, pull-request and sweeper builds too")
        add("--matrix-variants", nargs="?", const=".+", metavar="PATTERN", help="make matrix cells variants")
        add("--log-url", metavar="TEMPLATE", help="debug logs: {date}, {build_id}, {build_number}, {test}")
        add(
            "--parameter",
            action="append",
            default=[],
            metavar="NAME",
            help="a build parameter to keep as an attribute; repeatable",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        form = _valid_form(options)
        source = form.instance
        try:
            self._show(in_rounds(partial(preview, source, PATIENCE)))
        except RemoteError as error:
            # A "busy" answer still shows that the URL is right.
            if not (isinstance(error, TemporaryError) and error.status):
                raise BadInput(f"{error} The source was not added.") from error
            self.stderr.write(f"Warning: its builds cannot be listed just now. {error}")
        added = add_source(source, options["project"], form.cleaned_data["variant_name"])
        self.stderr.write(
            f"{'Added to' if added else 'Updated in'} {source.project}, variant {source.variant}. "
            f"A running site loads its builds from {source.since} on; so does the scrape command."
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
        if len(found.branches) > 1:
            names = ", ".join(name for name, _ in found.branches)
            self.stderr.write(f"Warning: several branches count together ({names}). --branch picks one.")


def _valid_form(options: dict[str, Any]) -> ConnectForm:
    try:
        since = read_date(options["since"]).date() if options["since"] else None
    except ValueError as error:
        raise BadInput(f"--since: {error}") from error
    names = {"project_name": options["project"], "variant_name": options["variant"]}
    lines = {"exclude": "\n".join(options["exclude"]), "parameters": "\n".join(options["parameter"])}
    form = ConnectForm(options | names | lines | {"since": since})
    for field, errors in form.errors.items():
        flag = FLAGS.get(field) or f"--{field.removesuffix('_name').replace('_', '-')}"
        raise BadInput(f"{flag}: {errors[0]}")
    return form
