from collections import Counter

from django.contrib.auth.models import User
from django.db.models import Sum

from tests.histories import store_history
from tests.triage.reports.arrangements import WEEK, ending, news_of, steady
from triage.demo.loading import load_demo
from triage.figures.weeks import Week
from triage.models import Project, Role, SignatureNight
from triage.reports.rendering import build_report
from triage.reports.scope import Scope
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage
from triage.tickets.unticketed import unticketed

OURS = {"TestBreaks": ending("DDDD"), "TestRetried": ending("r.s.i"), "TestSteady": ending("")}
THEIRS = {"TestOther": ending("CCCCC"), "TestOutage": ending("T" * 12 + " ....")}


def test_the_demo_agrees_with_its_pages(db, client):
    project = Project.objects.get(pk=load_demo()[0].pk)
    client.force_login(User.objects.create_superuser("admin"))
    for week in (Week(project.latest_night), Week(project.latest_night).before.before):
        figures = news_of(project, week).figures
        nights = project.nights.filter(date__range=week.bounds)
        assert figures.rate == sum((night.rate for night in nights), Rate())
        prepared = SignatureNight.objects.filter(night__range=week.bounds, failures__gt=0)
        assert figures.total.by_category == dict(prepared.values_list("category").annotate(Sum("failures")))
        for night in week.nights:
            assert figures.nights[night].rate.count in client.get(f"/p/demo/nights/{night}/").text

    news = news_of(project, Week(project.latest_night))
    stored = Counter(
        project.series.exclude(verdict__in=["healthy", "inactive"]).values_list("verdict", flat=True)
    )
    assert news.tests.in_all == stored
    assert (
        news.unticketed
        == unticketed(Coverage(project), Scope(project).failures(Week(project.latest_night))).share
    )
    for url in {each.url for section in news.sections for each in [section, *section.items]}:
        assert client.get(url.removeprefix("http://127.0.0.1:8000")).status_code == 200, url


def summary(news):
    lists = [(each.title, each.total, [item.title for item in each.items]) for each in news.sections]
    return news.figures, news.before, news.events, news.caveats, news.tests.in_all, news.unticketed, lists


def test_a_narrowed_report_equals_that_of_a_project_with_nothing_else(project, member):
    alone = Project.objects.create(name="alone")
    for each in (project, alone):
        store_history(each, OURS)
    store_history(project, THEIRS | steady(3), suite="emr")
    assert summary(news_of(project, suites=["tpu"])) == summary(news_of(alone))

    owner = member(Role.MAINTAINER)
    project.owners.create(user=owner, suite="tpu")
    assert summary(news_of(project, owner=owner)) == summary(news_of(alone))
    assert summary(news_of(project)) != summary(news_of(alone))


def test_owning_one_test_narrows_within_its_suite(project, member):
    store_history(project, OURS | THEIRS)
    owner = member(Role.MAINTAINER)
    project.owners.create(user=owner, name="*breaks")
    report = build_report(Scope(project, owner=owner), WEEK)
    # Its suite brought four results of five on one night, which that night's page calls incomplete too.
    assert (
        report.subject
        == "provider (your tests): 1 newly broken, 1 night missing data, failure rate 57% (was 0%)"
    )
    assert "TestOther" not in report.html
    assert news_of(project, WEEK.after.after, owner=owner).latest_results == WEEK.last


def test_owning_nothing_is_no_data(project, member):
    store_history(project, OURS)
    assert "no test results" in news_of(project, owner=member(Role.VIEWER)).subject


def test_longer_history_takes_no_more_queries(db, django_assert_max_num_queries):
    marks = {"TestBreaks": "DDDD", "TestSteady": ""}
    counts = []
    for nights in (80, 400):
        project = Project.objects.create(name=f"{nights} nights")
        store_history(project, {test: each.rjust(nights, ".") for test, each in marks.items()})
        with django_assert_max_num_queries(85) as queries:
            assert "1 newly broken" in build_report(Scope(project), Week(project.latest_night)).subject
        counts.append(len(queries))
    assert counts[1] <= counts[0]
