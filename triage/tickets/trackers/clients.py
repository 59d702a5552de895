from triage.tickets.references import TrackerKind
from triage.tickets.trackers.contract import Client
from triage.tickets.trackers.github import GitHubIssues
from triage.tickets.trackers.jira import Jira

CLIENTS: dict[TrackerKind, type[Client]] = {TrackerKind.GITHUB: GitHubIssues, TrackerKind.JIRA: Jira}
