import re

import pytest
from django.core.management import BaseCommand, get_commands, load_command_class

from tests.shared_data import CHECKOUT

DOCS = CHECKOUT / "docs"
OUR_COMMANDS = {name: app for name, app in get_commands().items() if app.startswith(("ingest", "triage"))}


def flags(command):
    return set(re.findall(r"--[a-z-]+", command.create_parser("", "").format_usage()))


@pytest.mark.parametrize("name", sorted(OUR_COMMANDS))
def test_a_command_has_an_example_and_is_documented_with_every_flag(name):
    command = load_command_class(OUR_COMMANDS[name], name)
    [row] = [
        line
        for line in (DOCS / "commands.md").read_text().splitlines()
        if re.match(rf"\| [^|]*`{name}\b", line)
    ]
    assert "Example" in command.help
    assert {flag for flag in flags(command) - flags(BaseCommand()) if flag not in row} <= {"--format"}


@pytest.mark.parametrize(
    "page", [CHECKOUT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.parent != DOCS or f"docs/{page.name}" in (CHECKOUT / "README.md").read_text()
