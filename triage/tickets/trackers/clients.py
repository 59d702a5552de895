from triage.tickets.references import Kind
from triage.tickets.trackers.contract import Client
from triage.tickets.trackers.github import GitHub
from triage.tickets.trackers.jira import Jira

CLIENTS: dict[Kind, type[Client]] = {Kind.GITHUB: GitHub, Kind.JIRA: Jira}
