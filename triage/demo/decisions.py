"""What the demo's maintainers decided. No tracker is set up for its tickets, so none is ever contacted."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random
from typing import NamedTuple

from triage.classify import classify
from triage.decisions.signatures import add_note, snooze
from triage.decisions.teams.plans import TeamPlan, save_plans
from triage.demo import messages, stories
from triage.models import Project, Signature
from triage.tickets.fixes import refresh_tickets
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State

ISSUES = "https://github.example.com/cloud/provider/issues"


class Story(NamedTuple):
    reference: str
    title: str
    message: str  # the ticket covers this message's signature
    state: State = State.OPEN
    closed_ago: int | None = None  # the first night that ran after the close


STORIES = (
    Story(
        "b/261834151",
        "No TPU capacity in us-central1-b",
        messages.TPU_CAPACITY,
        State.DONE,
        stories.TPU_CAPACITY_FIXED,
    ),
    Story(f"{ISSUES}/12901", "TPU tensorflow_version drifts to 1.15.4", messages.TPU_DRIFT),
    Story(
        f"{ISSUES}/13077",
        "Give EMR instance groups 30 minutes",
        messages.EMR_TIMEOUT,
        State.DONE,
        stories.EMR_FIXED,
    ),
    Story(
        f"{ISSUES}/13140",
        "Delete firewalls before their network",
        messages.NETWORK_IN_USE,
        State.DONE,
        stories.NETWORK_FIXED,
    ),
    Story(
        f"{ISSUES}/13162",
        "Wait for bucket lifecycle rules to appear",
        messages.BUCKET_CHECK,
        State.DONE,
        stories.BUCKET_FIXED,
    ),
    Story(f"{ISSUES}/13151", "ECS tasks cannot be placed", messages.ECS_PLACEMENT),
    Story("b/290114377", "Cluster logging_variant drifts", messages.CLUSTER_DRIFT),
    Story(
        f"{ISSUES}/12440",
        "A100 machines are often out of stock",
        messages.GPU_STOCKOUT,
        State.NOT_PLANNED,
        100,
    ),
)


def link_demo_tickets(project: Project, today: date) -> None:
    for story in STORIES:
        ticket = link_ticket(project, story.reference, signature=_signature(project, story.message)).ticket
        ticket.title, ticket.state = story.title, story.state
        if story.closed_ago is not None:
            ticket.closed_at = datetime.combine(today - timedelta(days=story.closed_ago + 1), time(16), UTC)
        ticket.save()
    with project.locked():
        refresh_tickets(project, project.tickets.all())


def add_teams(project: Project) -> None:
    def owning(name: str, *suites: str) -> TeamPlan:
        return TeamPlan(name, [(suite, "") for suite in suites], label=f"team/{name}")

    teams = [
        owning("compute", "compute", "container", "dns", "tpu"),
        owning("data", "ecs", "emr", "sql", "storage", "org.apache.spark.*"),
        TeamPlan("cloud accounts", categories=["quota", "permission"], label="team/accounts"),
    ]
    save_plans(project, teams)


def snooze_the_hang(project: Project) -> None:
    hang = [_signature(project, messages.SQL_HANG)]
    snooze(project, hang, days=0, by=None)
    add_note(hang, "The replica never leaves PENDING. A support case is open with the cloud.", by=None)


def _signature(project: Project, message: str) -> Signature:
    key = classify(messages.filled_in(message, Random(0))).signature
    return project.signatures.get(key=key)
