"""Times every page of the project `large`, and its weekly report. Run inside an installation's shell."""

import json
import time
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from ingest.models import SourceBuild
from triage.models import Project
from triage.tickets.linking import link_ticket

REPEATS = 3
TICKETS, TICKETED_SIGNATURES = 300, 10
LISTING_BYTES = 500
PLAIN_ROUTES = (
    *("inbox", "tests", "trends", "grid", "compare", "outages", "capacity", "drift", "timeouts", "unknown"),
    *(
        "rules",
        "teaching_history",
        "owners",
        "teams",
        "alerts",
        "skip_list",
        "flakiest",
        "switched_off",
        "sources",
        "connect",
        "upload",
        "tokens",
        "members",
    ),
    *("project_settings", "tickets:list", "tickets:suggestions", "tickets:setup"),
    *("reports:index", "reports:deliveries"),
)
FILTERS = {
    "inbox": ["show=ongoing", "show=stopped"],
    "tests": ["q=Resource3", "category=capacity", "verdict=flaky", "page=2"],
    "grid": ["nights=60", "passing=1"],
    "night": ["show=failures", "show=runs"],
    "run": ["show=all"],
    **{cause: ["nights=90"] for cause in ("capacity", "drift", "timeouts")},
}
# These ask for more nights than the usual size has, so they show more at ten times the history.
LONG_SPANS = {
    "tests": ["months=all", "from=2023-01"],
    "test": ["months=all"],
    "trends": ["months=all"],
    "signature": ["by=months"],
    **{cause: ["nights=365"] for cause in ("capacity", "drift", "timeouts")},
}


def link_tickets(project, total=TICKETS):
    """Open tickets for the commonest signatures, and for the tests that failed most in the last month."""
    lately = project.failures.filter(night__gt=project.latest_night - timedelta(days=30))

    def commonest(column, count):
        counted = lately.values(column).annotate(count=Count("pk")).order_by("-count", column)
        return [row[column] for row in counted[:count]]

    signatures = project.signatures.filter(pk__in=commonest("signature", TICKETED_SIGNATURES))
    tests = project.tests.filter(pk__in=commonest("test", total - TICKETED_SIGNATURES))
    targets = [*({"signature": each} for each in signatures), *({"test": each} for each in tests)]
    for number, target in enumerate(targets, start=1):
        link_ticket(project, f"b/{number}", **target)


def give_a_source(project):
    """As if each run had been scraped as one build. It is never polled."""
    now, host = timezone.now(), "http://127.0.0.1:9"
    polled = dict.fromkeys(("polled_at", "swept_at", "listed_through"), now)
    source = project.sources.create(
        variant=project.variants.get(),
        kind="teamcity",
        url=f"{host}/project/Large",
        since=project.nights.earliest("date").date,
        next_attempt_at=now + timedelta(days=1),
        **polled,
    )
    project.runs.update(origin=f"teamcity:{host}")
    loaded = {"source": source, "state": "loaded", "listing": " " * LISTING_BYTES}
    SourceBuild.objects.bulk_create(
        SourceBuild(ci_id=ci_id, label=ci_id, queued_at=started_at, run_pks=[pk], **loaded)
        for pk, ci_id, started_at in project.runs.values_list("pk", "ci_id", "started_at")
    )


def addresses(project):
    latest = project.failures.filter(night=project.latest_night)
    failure = latest.filter(series__verdict="flaky").order_by("test__name").first()
    arguments = {
        "test": failure.test_id,
        "merge_test": failure.test_id,
        "failure": failure.pk,
        "signature": failure.signature.key,
        "night": project.latest_night - timedelta(days=1),
        "run": failure.run_id,
        "tickets:ticket": project.tickets.earliest("pk").pk,
    }
    pages = {route: reverse(route, args=[project.slug]) for route in PLAIN_ROUTES}
    pages |= {route: reverse(route, args=[project.slug, value]) for route, value in arguments.items()}
    for variations, note in ((FILTERS, ""), (LONG_SPANS, " (long span)")):
        for route, queries in variations.items():
            pages |= {f"{route}?{query}{note}": f"{pages[route]}?{query}" for query in queries}
    draft, report = (reverse(route, args=[project.slug]) for route in ("tickets:draft", "reports:preview"))
    return pages | {
        "home": reverse("home"),
        "draft for a signature": f"{draft}?signature={failure.signature_id}",
        "draft for a test": f"{draft}?test={failure.test_id}",
        "weekly report": f"{report}?week={project.latest_night}",
    }


def signed_in_client():
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(username="admin", is_superuser=True)[0])
    return client


def milliseconds_for(client, address):
    cache.clear()  # as for the first reader after a change
    started = time.perf_counter()
    response = client.get(address)
    assert response.status_code == 200, address
    return 1000 * (time.perf_counter() - started)


def print_times():
    """For each page: how many queries it makes, and some timings."""
    client, project = signed_in_client(), Project.objects.named("large")
    if not project.tickets.exists():
        link_tickets(project)
        give_a_source(project)
    measured = {}
    for name, address in addresses(project).items():
        with CaptureQueriesContext(connection) as queries:
            milliseconds_for(client, address)
            count = len(queries)
        measured[name] = (count, [milliseconds_for(client, address) for _ in range(REPEATS)])
    print(json.dumps(measured))
