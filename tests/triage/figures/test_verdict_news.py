from datetime import timedelta

from tests.histories import FIRST_NIGHT, store_history
from triage.figures.events import newly_failing, verdict_news
from triage.figures.weeks import Week
from triage.stats.verdict_names import Verdict

LENGTH = 40


def store_endings(project, endings, days_apart=7):
    """Each test passes until its marks, which end on the latest night."""
    marks = {name: ending.rjust(LENGTH, ".") for name, ending in (endings | {"Steady": ""}).items()}
    store_history(project, marks, days_apart=days_apart)


def names(events):
    return set(events.values_list("series__test__name", flat=True))


def news(project, verdict, weeks_ago=0):
    return names(
        verdict_news(project.series.all(), Week(project.latest_night - timedelta(7 * weeks_ago)), verdict)
    )


def verdicts(project):
    return dict(project.series.values_list("test__name", "verdict"))


def test_only_a_test_whose_latest_run_failed_just_began_to_fail(project, admin_client):
    endings = {
        "Once": "C",
        "Twice": "CC",
        "Passed": "CC......",
        "Old": "C.....C",
        "Retried": "r",
        "Idle": "Cs",
    }
    store_endings(project, endings)
    assert {verdicts(project)[name] for name in endings} == {"new"}
    assert news(project, Verdict.NEW) == {"Once", "Twice"}

    link = project.url("tests", verdict="new", news=project.latest_night.isoformat())
    assert (
        f'{link.replace("&", "&amp;")}">2 just began failing' in admin_client.get(project.url("inbox")).text
    )
    listed = admin_client.get(link)
    assert listed.context["rows"].paginator.count == 2
    assert {name for name in endings if f">{name}<" in listed.text} == {"Once", "Twice"}


def test_a_break_is_recent_for_five_runs_and_is_told_once(project):
    store_endings(project, {"Three": "CCC", "Five": "C" * 5, "Six": "C" * 6, "Back": "CCC" + "s" * 9 + "C"})
    assert set(verdicts(project).values()) == {"broken", "healthy"}
    assert names(newly_failing(project.series.all(), Week(project.latest_night))) == {"Three", "Five"}
    told = [news(project, Verdict.BROKEN, weeks_ago) for weeks_ago in range(6)]
    assert [sum(name in week for week in told) for name in ("Three", "Five", "Six", "Back")] == [1, 1, 1, 0]


def test_a_nightly_break_is_recent_for_the_whole_week(project):
    store_endings(project, {"Seven": "C" * 7, "Eight": "C" * 8}, days_apart=1)
    assert news(project, Verdict.BROKEN) == {"Seven"}


def test_a_test_that_has_failed_ever_since_an_outage_is_not_newly_failing(project):
    many = {f"Many{number}": "CCC." for number in range(30)}
    store_endings(project, many | {"Stays": "CCCD"})
    assert news(project, Verdict.NEW, weeks_ago=1) == set()
    assert news(project, Verdict.NEW) == {"Stays"}
    later = project.latest_night + timedelta(7)
    store_history(project, dict.fromkeys(many, "...") | {"Stays": "DDD"}, first=later, days_apart=7)
    assert verdicts(project)["Stays"] == "broken"
    assert not newly_failing(project.series.all(), Week(project.latest_night))


def test_a_flake_or_a_fix_that_settles_late_is_not_news(project):
    endings = {
        "Flakes": "C.C.C",
        "FlakesSlowly": "C.....C.....C",
        "Fixed": "C" * 9 + "...",
        "FixedLongAgo": "C..C.C..C.C.." + "." * 22,
    }
    store_endings(project, endings)
    assert [verdicts(project)[name] for name in endings] == ["flaky", "flaky", "recovered", "recovered"]
    assert news(project, Verdict.FLAKY) == {"Flakes"}
    assert set().union(*(news(project, Verdict.RECOVERED, ago) for ago in range(22))) == {"Fixed"}


def test_the_list_refuses_a_week_before_any_result(project, admin_client):
    store_history(project, {"TestA": "C"}, first=FIRST_NIGHT)
    assert "No results are that old" in admin_client.get(project.url("tests", news="0001-01-01")).text
    assert admin_client.get(project.url("tests", news="9999-12-31")).status_code == 200
