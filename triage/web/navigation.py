"""The pages in a project's side bar."""

from typing import NamedTuple

from triage.models import Role


class Entry(NamedTuple):
    route: str
    label: str
    icon: str
    role: Role = Role.VIEWER


SECTIONS = {
    "": [
        Entry("inbox", "Inbox", "inbox"),
        Entry("tests", "Tests", "tests"),
        Entry("trends", "Trends", "trends"),
        Entry("grid", "Nights", "night"),
        Entry("tickets:list", "Tickets", "ticket"),
        Entry("check", "Check a PR", "check"),
        Entry("reports:index", "Reports", "mail"),
    ],
    "Causes": [
        Entry("capacity", "Capacity", "capacity"),
        Entry("drift", "Plan drift", "drift"),
        Entry("timeouts", "Timeouts", "clock"),
        Entry("leaks", "Possible leaks", "leak"),
        Entry("unknown", "Unknown", "question"),
    ],
    "Set up": [
        Entry("sources", "Sources", "source", Role.MAINTAINER),
        Entry("upload", "Upload", "upload", Role.MAINTAINER),
        Entry("rules", "Rules", "rules", Role.MAINTAINER),
        Entry("teams", "Owners", "people", Role.MAINTAINER),
        Entry("alerts", "Alerts", "bell", Role.ADMIN),
        Entry("project_settings", "Settings", "settings", Role.ADMIN),
    ],
}


def sections_for(role: Role) -> dict[str, list[Entry]]:
    allowed = {title: [each for each in entries if each.role <= role] for title, entries in SECTIONS.items()}
    return {title: entries for title, entries in allowed.items() if entries}
