import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from tests.triage.reports.arrangements import DUE, WEEK, ending, subscribe, tick
from triage.models import Project, Role
from triage.reports.models import Mail, Report, Subscription
from triage.web.reports.reading import MOST_TESTS_AN_HOUR

REPORTS = "/p/provider/reports/"
CHOICES = {"covers": "whole", "weekday": 4, "hour": 17, "time_zone": "Asia/Tokyo"}


@pytest.fixture
def viewer(project, member, client, clock):
    store_history(project, {"TestBreaks": ending("DDDD")})
    store_history(project, {"TestSteady": ending("")}, suite="emr")
    user = member(Role.VIEWER)
    client.force_login(user)
    return user


@pytest.fixture
def admin(member, client, clock):
    client.force_login(member(Role.ADMIN))


def test_a_viewer_subscribes_changes_it_and_leaves(viewer, client):
    assert "Next on Friday 14 April, 17:00" in client.post(REPORTS, CHOICES, follow=True).text
    client.post(REPORTS, CHOICES | {"covers": "suites", "suites": ["emr"]})
    assert "provider (emr): a quiet week" in client.get(f"{REPORTS}preview/").text
    client.post(f"{REPORTS}stop/")
    assert Subscription.objects.get().next_due_at is None
    client.post(REPORTS, CHOICES | {"covers": "owned", "suites": ["emr"]})
    assert list(Subscription.objects.exclude(next_due_at=None).values_list("only_owned", "suites")) == [
        (True, [])
    ]


@pytest.mark.parametrize(
    "wrong",
    [{"hour": 24}, {"weekday": "\0"}, {"time_zone": "Mars"}, {"covers": "suites"}, {"suites": "other"}],
)
def test_a_bad_choice_gets_a_message(viewer, client, wrong):
    assert "errorlist" in client.post(REPORTS, CHOICES | wrong).text
    assert not Subscription.objects.exists()


def test_only_an_account_with_no_address_is_asked_for_one(viewer, client):
    client.post(REPORTS, CHOICES | {"address": "other@example.com"})
    assert Subscription.objects.get().address == "viewer@example.com"
    User.objects.update(email="")
    assert "errorlist" in client.post(REPORTS, CHOICES).text
    client.post(REPORTS, CHOICES | {"address": "new@example.com"})
    assert Subscription.objects.get().address == "new@example.com"


@pytest.mark.parametrize("week", ["0001-01-01", "9999-12-31", "\0", "soon"])
def test_a_bad_week_gets_a_message(viewer, client, week):
    assert "Write a date" in client.get(f"{REPORTS}preview/", {"week": week}).text


def test_a_preview_keeps_nothing_and_a_test_goes_to_the_visitor(viewer, client, mailoutbox):
    assert "20 – 26 Mar 2023" in client.get(f"{REPORTS}preview/?week=2023-03-26").text
    assert not Report.objects.exists()
    for _ in range(MOST_TESTS_AN_HOUR + 1):
        response = client.post(f"{REPORTS}test/", {"week": WEEK.last})
    assert "tests an hour" in client.get(response.url).text
    assert [message.to for message in mailoutbox] == [["viewer@example.com"]] * MOST_TESTS_AN_HOUR


def test_past_reports_are_kept_and_one_about_own_tests_is_private(project, viewer, member, client, clock):
    subscribe(project)
    subscribe(project, member(Role.MAINTAINER), only_owned=True)
    clock.move_to(DUE)
    tick()
    shared, private = Report.objects.get(owner=None), Report.objects.exclude(owner=None).get()
    assert list(client.get(REPORTS).context["rows"]) == []
    assert list(client.get(REPORTS, {"of": "lists"}).context["rows"]) == [shared]
    assert shared.html in client.get(f"{REPORTS}{shared.pk}/").text
    assert client.get(f"{REPORTS}{private.pk}/").status_code == 404
    Project.objects.create(name="other", public=True)
    assert client.get(f"/p/other/reports/{shared.pk}/").status_code == 404


def test_only_admins_see_lists_and_deliveries(member, client):
    client.force_login(member(Role.MAINTAINER))
    assert client.get(f"{REPORTS}deliveries/").status_code == 403
    assert client.post(f"{REPORTS}lists/new/", CHOICES | {"address": "team@example.com"}).status_code == 403


def test_an_admin_adds_a_list_once_and_removes_it(admin, client):
    client.post(f"{REPORTS}lists/new/", CHOICES | {"address": "team@example.com"})
    assert (
        "already here" in client.post(f"{REPORTS}lists/new/", CHOICES | {"address": "Team@example.com"}).text
    )
    client.post(f"{REPORTS}lists/{Subscription.objects.get().pk}/remove/")
    assert not Subscription.objects.exists()


def test_an_admin_sees_what_failed_and_tries_again(project, admin, client, clock, smtp):
    subscribe(project)
    smtp.refused_addresses = {"team@example.com": "550 No such <user>"}
    clock.move_to(DUE)
    tick()
    assert "550 No such &lt;user&gt;" in client.get(f"{REPORTS}deliveries/?show=problems").text
    smtp.refused_addresses = {}
    client.post(f"{REPORTS}deliveries/{Mail.objects.get().pk}/retry/")
    tick()
    assert smtp.recipients == ["team@example.com"]


def test_deliveries_say_who_lost_access_in_a_fixed_number_of_queries(project, admin, member, client):
    def queries_with(names):
        for name in names:
            subscribe(project, member(Role.VIEWER, name))
        project.memberships.filter(user__username=names[0]).delete()
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"{REPORTS}deliveries/").text
        return len(queries), page.count("No longer has access")

    count, lost = queries_with(["first"])
    assert lost == 1
    assert queries_with(["second", "third", "fourth"]) == (count, 2)


def test_the_django_admin_lists_subscriptions_and_mails(project, client, clock):
    subscribe(project)
    clock.move_to(DUE)
    tick()
    client.force_login(User.objects.create_superuser("root"))
    for model in (Subscription, Mail):
        listing = f"/admin/reports/{model._meta.model_name}/"
        for path in (listing, f"{listing}{model.objects.get().pk}/change/"):
            assert "team@example.com" in client.get(path).text


def test_the_site_says_when_mail_goes_to_files(viewer, client, settings):
    assert ".eml" not in client.get(REPORTS).text
    settings.EMAIL_BACKEND = "triage.reports.backend.EmlBackend"
    page = client.get(REPORTS).text
    assert ".eml" in page and str(settings.EMAIL_FILE_PATH) not in page


def test_a_public_projects_reports_can_be_read_but_not_sent_without_signing_in(project, client):
    Project.objects.update(public=True)
    assert client.get(REPORTS).status_code == client.get(f"{REPORTS}preview/").status_code == 200
    assert client.post(f"{REPORTS}test/").url.startswith("/accounts/login/")


def test_subscribing_and_the_preview_work_in_a_browser(live_server, project, member, page):
    store_history(project, {"TestBreaks": ending("DDDD")})
    sign_in(page, live_server, member(Role.VIEWER))
    page.goto(live_server.url + REPORTS)
    page.get_by_label("Some suites").check()
    page.get_by_label("tpu").check()
    page.get_by_role("button", name="Subscribe").click()
    page.get_by_role("link", name="Preview", exact=True).click()
    page.get_by_role("link", name="Preview the latest week").click()
    expect(page.get_by_role("link", name="TestBreaks")).to_be_visible()
    expect(page.get_by_role("link", name="Open the inbox")).to_have_css("color", "rgb(255, 255, 255)")
