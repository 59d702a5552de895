"""Fills a site with every kind of thing that release b59c2f3 stores. It runs on that release's code only."""

# ruff: noqa: E402 (Django has to start before its models are imported)
import harness

harness.start()

import json
from dataclasses import asdict
from datetime import date, timedelta
from uuid import uuid4

from axes.models import AccessAttempt, AccessAttemptExpiration, AccessFailureLog, AccessLog
from contents import contents
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.test import Client
from django.utils import timezone
from triage.inbox.decisions import add_note, assign, snooze
from triage.inbox.renames import merge_tests
from triage.reports.weeks import Week
from triage.teaching.reclassifying import due_reclassifications, run_reclassification

from ingest.models import Source, Upload
from ingest.servers import Build
from ingest.sources.saving import add_source
from ingest.uploads.processing import process_upload
from tests.histories import MESSAGES, at, attempts
from triage.data.retention import drop_old_logs
from triage.derive import derive
from triage.management.base import migrate_if_needed
from triage.models import Invitation, Move, Project, ProjectRule, Role, Token
from triage.record import record
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status
from triage.reports.delivery import send_now
from triage.reports.models import Mail, Subscription
from triage.teaching.corrections import correct
from triage.teaching.merging import merge, split
from triage.teaching.rules import add_rule
from triage.teaching.undoing import undo
from triage.tickets.discovery import discover
from triage.tickets.drafts.compose import Draft
from triage.tickets.filing import request_filing
from triage.tickets.fixes import set_fix_date, set_state
from triage.tickets.linking import link_ticket, unlink
from triage.tickets.models import Filing, Suggestion, TicketSettings
from triage.tickets.trackers import State

PASSWORD = "a long enough password"
NIGHTS = [date(2023, 2, 10) + timedelta(days=index) for index in range(36)]
ORIGIN = "teamcity:https://ci.example.com"

MESSAGES |= {
    "L": "".join(f"[DEBUG] polling the widget, round {n}\n" for n in range(300))
    + "Error: googleapi: Error 403: Permission 'widgets.create' denied on resource",
    "O": "Error: googleapi: Error 503: The service is currently unavailable., backendError",
    "G": "gizmo_test.go:41: the gizmo came out sideways",
    "H": "sprocket_test.go:9: naïve <b>sprockets</b> hum in the wrong key",
    "K": "lever_test.go:77: nobody pulled the lever before dawn",
    "M": "Error: googleapi: Error 400: The network resource is already being used by a firewall",
    "P": "panic: runtime error: invalid memory address or nil pointer dereference",
}
# A mark a night, as in tests/histories.py.
HISTORIES = {
    ("tpu", "TestCapacity"): "..C..C.C...C..C...C..C..C..C...C..C.",
    ("tpu", "TestDrift"): "........................DDDDDDDDDDDD",
    ("tpu", "TestRetried"): ".r....r...i...r....s....r.......r...",
    ("tpu", "TestOldName"): "..E...E...E...                      ",
    ("tpu", "TestNewName"): "              ..E...E....E....E....E",
    ("tpu", "TestLongLog"): ".L.L................................",
    ("tpu", "TestSilent"): "....F..........F....................",
    ("emr", "TestFixed"): "TTTTTTTTTT..........................",
    ("emr", "TestNotFixed"): "MMMMMMMMMM......................MM.M",
    ("emr", "TestGizmo"): "...G....G....G....G....G....G....G..",
    ("emr", "TestSprocket"): ".....H.....H.....H.....H.....H.....H",
    ("emr", "TestLever"): "..K......K......K......K......K.....",
    ("emr", "TestPanic"): "......P.........P.........P.......P.",
    ("sql", "TestPanic"): ".......P.........P.........P.......P",
    **{("sql", f"TestSteady{n}"): "." * 22 + "O" + "." * 13 for n in range(12)},
}


def nightly(index, variant):
    night = NIGHTS[index]
    run = ReportedRun(
        id=f"{variant}-{index}",
        variant=variant,
        queued_at=at(night, 10),
        started_at=at(night, 11),
        label=f"Nightly #{index}",
        url=f"https://ci.example.com/build/{variant}-{index}",
        log_url=f"https://logs.example.com/{index}/{{test}}.txt",
        commit=f"c0ffee{index // 3}",
        build_key=f"teamcity:{variant}-{index}",
    )
    for (suite, test), marks in HISTORIES.items():
        if variant == "GA" or suite == "tpu":
            run.attempts += attempts(test, marks[index], suite, duration=60.5 + index)
    if index % 5:
        run.attempts += attempts("TestParent", ".") + attempts("TestParent/sub", ".")
    else:
        [subtest] = attempts("TestParent/sub", "C")
        run.attempts += [subtest._replace(test="TestParent", inherited=True), subtest]
    run.attempts.append(ReportedAttempt("tpu", "TestSkipped", Status.SKIPPED, 0, "Skipped until b/261834151"))
    if index == 33:
        run.failures.append(ReportedRunFailure("dns", "dns/zone.go:12:2: undefined: Zone [build failed]"))
    return run


def add_results(project):
    """The oldest logs are dropped. GA is scraped, and Beta imported."""
    for indexes in (range(3), range(3, len(NIGHTS))):
        record(project, [nightly(index, "GA") for index in indexes], origin=ORIGIN)
        record(project, [nightly(index, "Beta") for index in indexes])
        derive(project)
        if indexes.start == 0:
            drop_old_logs(project)
    rerun = ReportedRun(attempts("TestDrift", "."), id="Beta-30", variant="Beta", ci_attempt=2)
    record(project, [rerun])
    derive(project)
    project.refresh_from_db()


def add_people(project):
    ada = User.objects.create_superuser("ada", "ada@example.com", PASSWORD)
    for role in Role:
        user = User.objects.create_user(role.name.lower(), f"{role.name.lower()}@example.com")
        project.memberships.create(user=user, role=role)
    group = Group.objects.create(name="Auditors")
    group.permissions.add(Permission.objects.get(codename="view_run"))
    user.groups.add(group)
    user.user_permissions.add(Permission.objects.get(codename="view_project"))
    LogEntry.objects.log_actions(ada.pk, [project], CHANGE, "Changed the time zone.")
    visit = {"username": "adda", "ip_address": "192.0.2.7", "user_agent": "a browser"}
    attempt = AccessAttempt.objects.create(failures_since_start=1, **visit)
    AccessAttemptExpiration.objects.create(access_attempt=attempt, expires_at=timezone.now())
    AccessFailureLog.objects.create(**visit)
    AccessLog.objects.create(**visit)
    return ada, User.objects.get(username="maintainer")


def first_failure(project, test):
    return project.failures.filter(test__name=test).order_by("night", "variant__name", "suite").first()


def signature_of(project, test):
    return first_failure(project, test).signature


def teach(project, user):
    def rule(kind, pattern, category, cause):
        made = ProjectRule(project=project, kind=kind, pattern=pattern, category=category, cause=cause)
        add_rule(made, user)
        return made

    def of(test):
        return signature_of(project, test)

    quota = {"category": "capacity", "cause": "quota", "user": user}
    correct(project, failure=first_failure(project, "TestRetried"), **quota)
    correct(project, failure=project.failures.get(run__ci_id="GA-33", test=None), **quota)
    correct(project, signature=of("TestGizmo"), **quota)
    undo(correct(project, signature=of("TestDrift"), **quota), user)
    rule("text", "hum in the wrong key", "capacity", "stockout")
    rule("pattern", r"widgets\.\w+' denied", "capacity", "quota")
    undo(rule("text", "already being used", "capacity", "quota"), user)
    derive(project)
    add_note([of("TestLever")], "Written before its signature was merged.", user)
    merge(of("TestLever"), of("TestGizmo"), user)
    undo(merge(of("TestSprocket"), of("TestDrift"), user), user)
    derive(project)
    split(of("TestPanic"), "suite", user)
    undo(split(of("TestDrift"), "resource", user), user)
    merge_tests(project, project.tests.get(name="TestOldName"), project.tests.get(name="TestNewName"), user)
    derive(project)
    for pk in due_reclassifications():
        run_reclassification(pk)
    # Only an upgrade of the classifier makes one, and this release is the first.
    Move.objects.create(message=first_failure(project, "TestSilent").message, signature=of("TestSprocket"))


def decide(project, user, other):
    snooze(project, [signature_of(project, "TestSprocket")], 14, user)
    snooze(project, [signature_of(project, "TestGizmo")], 0, user)
    assign([signature_of(project, "TestDrift")], other, user)
    add_note([signature_of(project, "TestDrift")], "Pin the <version> — “soon”.\nSecond line.", user)
    project.owners.create(user=other, suite="tpu")
    project.owners.create(user=user, suite="e*", name="Test*Fixed")


def add_tickets(project, user):
    def link(reference, signature_in=None, test=None):
        signature = signature_in and signature_of(project, signature_in)
        test = test and project.tests.get(name=test)
        return link_ticket(project, reference, signature=signature, test=test, user=user)

    github = project.trackers.create(
        kind="github",
        url="https://github.example.com/cloud/provider",
        token_env="GH_TOKEN",
        keeps_comment=True,
    )
    jira = project.trackers.create(
        kind="jira", url="https://jira.example.com/browse/OPS", account="ada@example.com", nightly_cap=7
    )
    TicketSettings.objects.create(
        project=project, labels="nightly", url_templates="b/ https://bugs.example.com/{id}"
    )
    drift = link(f"{github.url}/issues/12", "TestDrift").ticket
    link("OPS-7", test="TestNewName")
    link("b/100", "TestCapacity", "TestCapacity")
    unlink(link("b/101", "TestGizmo"), user=user)
    set_state(link("b/102", "TestLongLog").ticket, State.NOT_PLANNED, at(NIGHTS[5]))
    fixed, not_fixed = link("b/103", "TestFixed").ticket, link("b/104", "TestNotFixed").ticket
    set_state(fixed, State.DONE, at(NIGHTS[9], 20))
    set_state(not_fixed, State.DONE, at(NIGHTS[8], 20))
    set_fix_date(not_fixed, at(NIGHTS[9], 20))
    project.tickets.filter(pk=drift.pk).update(
        title="The version drifts",
        body="TestRetried too.",
        assignee="ada",
        comment_id="9",
        comment_text="Rates",
    )
    discover(project)
    Suggestion.objects.create(
        ticket=drift, signature=signature_of(project, "TestSprocket"), reason="It quotes it.", dismissed=True
    )
    for tracker, test, changes in (
        (github, "TestDrift", {"stage": "filed", "ticket": drift, "next_attempt_at": None, "attempts": 1}),
        (github, "TestGizmo", {}),
        (jira, "TestSprocket", {"stage": "unsure", "sent_at": timezone.now(), "error": "No answer came."}),
    ):
        draft = Draft(f"{test} fails", "It fails *often*.", ("nightly",))
        filing = request_filing(tracker, draft, uuid4(), signature=signature_of(project, test), user=user)
        Filing.objects.filter(pk=filing.pk).update(**changes)


def add_sources(project):
    source = Source(
        kind="teamcity",
        url="https://ci.example.com/project/Nightly",
        token_env="TEAMCITY_TOKEN",
        since=NIGHTS[0],
        tag="nightly",
        exclude="*_VCR_*",
        polled_at=timezone.now(),
    )
    add_source(source, project.name, "GA")
    for index, state in enumerate(("loaded", "failed", "waiting", "running"), start=35):
        moment = at(NIGHTS[0] + timedelta(days=index), 10)
        build = Build(
            f"GA-{index}", f"Nightly #{index}", f"https://ci.example.com/build/{index}", moment, moment
        )
        source.builds.create(
            ci_id=build.id,
            label=build.label,
            url=build.url,
            queued_at=moment,
            listing=json.dumps(asdict(build), default=lambda value: value.isoformat()),
            run_pks=list(project.runs.filter(ci_id=build.id).values_list("pk", flat=True)),
            state=state,
            tries=2 * (state == "waiting"),
            error="It answered 404." if state == "failed" else "",
        )
    paused = Source(kind="jenkins", url="https://jenkins.example.com/job/spark", since=NIGHTS[0], paused=True)
    add_source(paused, project.name, "Beta")


def add_upload(user):
    upload = Upload.objects.create(
        user=user, project_name="Spark on YARN", run_id="7", started_at="2023-03-01"
    )
    upload.folder.mkdir(parents=True)
    (upload.folder / "junit.xml").write_text(
        '<testsuite name="yarn"><testcase classname="YarnSuite" name="starts"/>'
        '<testcase classname="YarnSuite" name="runs"><failure>expected 1 but was 2</failure></testcase>'
        "</testsuite>"
    )
    process_upload(upload.pk)
    return upload


def add_reports(project, user):
    own = Subscription(project=project, user=user, only_owned=True, weekday=2, time_zone="Europe/Oslo")
    team = Subscription(project=project, list_address="team@example.com", suites=["tpu", "emr"])
    ended = Subscription(project=project, list_address="former@example.com")
    for subscription in (own, team, ended):
        subscription.start()
    ended.end()
    mail = send_now(project, team.address, Week(NIGHTS[-1]), team)
    Mail.objects.create(project=project, subscription=own, address=own.address, last_night=NIGHTS[-1])
    return mail.report, team


def pages(project, report):
    """Addresses that people may have kept, each with some text that it shows."""
    drift = first_failure(project, "TestDrift")
    shown = {
        "": "TestDrift",
        "tests/": "TestCapacity",
        f"tests/{drift.test_id}/": "TestDrift",
        f"tests/{project.tests.get(name='TestOldName').pk}/": "TestNewName",
        f"failures/{drift.pk}/": "tensorflow_version",
        f"runs/{drift.run_id}/": drift.run.label,
        "trends/": "Trends",
        "nights/": "TestDrift",
        f"nights/{NIGHTS[-1]}/": "tensorflow_version",
        "nights/compare/": "Compare",
        "outages/": "unavailable",
        "capacity/": "us-central1-b",
        "drift/": "tensorflow_version",
        "timeouts/": "imeouts",
        "rules/": "hum in the wrong key",
        "rules/history/": "already being used",
        "owners/": "Test*Fixed",
        "members/": "newcomer@example.com",
        "tokens/": "nightly workflow",
        "settings/": "America/Los_Angeles",
        "sources/": "ci.example.com",
        "tickets/": "The version drifts",
        "tickets/suggestions/": "b/261834151",
        "tickets/setup/": "OPS",
        "reports/": "ada@example.com",
        "reports/preview/": project.name,
        "reports/deliveries/": "team@example.com",
        f"reports/{report.pk}/": project.name,
    }
    for ticket in project.tickets.linked().exclude(state=State.OPEN):
        shown[f"tickets/{ticket.pk}/"] = ticket.reference
    for filing in Filing.objects.exclude(stage="filed"):
        shown[f"tickets/filings/{filing.pk}/"] = filing.title
    for signature in project.signatures.all():
        counted = signature.current().failures.listed().exclude(test=None).order_by("night").last()
        shown[f"signatures/{signature.key}/"] = counted.test.name if counted else project.name
    shown[f"signatures/{drift.signature.key}/"] = "Pin the <version>"
    shown[f"signatures/{signature_of(project, 'TestGizmo').key}/"] = "before its signature was merged"
    return {f"/p/{project.slug}/{path}": text for path, text in shown.items()}


def build(given):
    migrate_if_needed()
    project = Project.objects.create(
        name="provider", time_zone="America/Los_Angeles", cutover_hour=1, keep_logs_days=30
    )
    ada, maintainer = add_people(project)
    add_results(project)
    teach(project, maintainer)
    decide(project, ada, maintainer)
    add_tickets(project, maintainer)
    add_sources(project)
    upload = add_upload(ada)
    report, subscription = add_reports(project, maintainer)
    invitation = Invitation.objects.issue(project=project, email="newcomer@example.com", created_by=ada)
    browser = Client()
    browser.force_login(ada, "django.contrib.auth.backends.ModelBackend")
    access = {
        "username": ada.username,
        "password": PASSWORD,
        "session": browser.cookies["sessionid"].value,
        "token": Token.objects.issue(project=project, name="nightly workflow", created_by=ada),
        "revoked_token": Token.objects.issue(project=project, name="old", revoked_at=timezone.now()),
        "api": f"/api/v1/projects/{project.slug}/tickets",
        "links": {
            f"/accounts/join/{invitation}/": project.name,
            f"/unsubscribe/{subscription.token}/": project.name,
        },
        "pages": pages(project, report) | {"/": "Spark on YARN", f"/upload/{upload.key}/": "Spark on YARN"},
    }
    harness.output_of("backup", given["backup"])
    return {"access": access, "contents": contents(Project.objects.values_list("name", flat=True))}


harness.answer(build)
