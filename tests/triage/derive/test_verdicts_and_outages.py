import io
import json
import random
from datetime import timedelta

import pytest
from django.core.management import call_command

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from triage.api.listings import series_of, verdict_rows
from triage.data.rebuild import rebuild
from triage.derive.checkpoints import worth_keeping
from triage.derive.night_reader import NightReader
from triage.figures.endings import signature_endings
from triage.models import Project, SignatureNight
from triage.reported import ReportedRun, ReportedRunFailure


def night(number):
    return FIRST_NIGHT + timedelta(days=number)


def many(count, marks):
    return {f"TestAccMany{number}": marks for number in range(count)}


def outages_of(project):
    fields = ("signature__key", "first_night", "last_night", "test_count", "failure_count")
    return sorted(project.outages.values_list(*fields))


def everything_derived(project):
    in_outages = project.failures.exclude(outage=None).values_list(
        "night", "test__name", "outage__first_night"
    )
    figures = SignatureNight.objects.filter(project=project).values_list("night", "in_outage", "failures")
    runs = series_of(project).values_list("last_good_run__ci_id", "first_bad_run__ci_id")
    verdicts = verdict_rows(series_of(project))
    return list(verdicts), list(runs), outages_of(project), sorted(in_outages), sorted(figures)


def test_one_pass_then_six_failures_is_broken_since_the_second_run(project):
    store_history(project, {"TestAccNode": ".CCCCCC"})
    out = io.StringIO()
    call_command("verdicts", "--project", project.name, "--format", "json", stdout=out)
    assert json.loads(out.getvalue()) == [
        {
            "suite": "tpu",
            "test": "TestAccNode",
            "variant": "default",
            "verdict": "broken",
            "since": "2023-03-02",
            "reason": "Broken since 2 Mar 2023: 6 of 6 runs, after 0 of 1 before. "
            "Last good commit c230301, first bad c230302.",
        }
    ]
    series = project.series.get()
    assert (series.last_good_run.night, series.first_bad_run.night) == (night(0), night(1))


def test_each_variant_has_its_own_verdict(project):
    store_history(project, {"TestAccNode": "." * 20}, variant="GA")
    store_history(project, {"TestAccNode": "rrrrr"}, variant="Beta")
    assert dict(project.series.values_list("variant__name", "verdict")) == {"GA": "healthy", "Beta": "flaky"}


def test_nights_on_which_nothing_compiled_make_a_test_inactive(project):
    store_history(project, {"TestAccNode": "..."})
    failure = ReportedRunFailure("tpu", "node.go:3:2: undefined: zone")
    store(
        project, *(ReportedRun(id=str(n), started_at=at(night(n)), failures=[failure]) for n in range(3, 10))
    )
    assert project.series.values_list("verdict", "since").get() == ("inactive", night(3))


def test_runs_of_one_night_count_in_the_order_they_started(project):
    for hour, mark in reversed(list(enumerate("......CCCCC"))):
        store(
            project,
            ReportedRun(attempts("TestAccNode", mark), id=str(99 - hour), started_at=at(night(0), hour)),
        )
    assert project.series.values_list("verdict", "first_bad_run__ci_id").get() == ("broken", "93")


def test_one_outage_across_many_suites_is_one_event(project):
    runs = [
        ReportedRun(
            [each for test in range(3) for each in attempts(f"TestAcc{test}", mark, f"service{suite}")],
            id=f"{suite}-{number}",
            started_at=at(night(number)),
        )
        for suite in range(178)
        for number, mark in enumerate("..EE")
    ]
    stopped = ReportedRun(
        id="early", started_at=at(night(3)), failures=[ReportedRunFailure("iam", MESSAGES["E"])]
    )
    store(project, *runs, stopped)
    assert [outage[1:] for outage in outages_of(project)] == [(night(2), night(3), 534, 1069)]
    assert set(project.series.values_list("verdict", flat=True)) == {"healthy"}
    assert set(SignatureNight.objects.values_list("in_outage", flat=True)) == {True}


@pytest.mark.parametrize(("silent", "outages"), [(58, 1), (25, 0)])
def test_failures_with_no_message_are_an_outage_when_nearly_everything_fails(project, silent, outages):
    store_history(project, many(60, "....") | many(silent, "...F"))
    assert project.outages.count() == outages


def test_an_outage_keeps_its_id_as_it_goes_on_and_through_a_rebuild(project):
    store_history(project, many(12, "...E"))
    outage = project.outages.get()
    store_history(project, many(12, "EE"), first=night(4))
    rebuild(project)
    assert project.outages.values_list("pk", "last_night").get() == (outage.pk, night(5))


def test_a_late_night_can_show_that_there_was_no_outage(project):
    store_history(project, many(12, "... E"))
    store_history(project, many(12, "C"), first=night(3))
    assert [outage[1] for outage in outages_of(project)] == [night(3), night(4)]
    store_history(project, {f"TestAccOther{number}": "....." for number in range(200)}, suite="emr")
    assert not outages_of(project)
    assert not SignatureNight.objects.filter(in_outage=True).exists()


def test_order_of_arrival_and_rebuilds_change_nothing(project):
    chance = random.Random(1)
    marks = many(14, "." * 9 + "EEE" + "." * 6 + "TT") | {
        "TestAccBroken": "." * 5 + "D" * 15,
        "TestAccFixed": "C" * 8 + "." * 12,
        "TestAccFlaky": "".join(chance.choices("..Cr", k=20)),
        "TestAccGone": "..C.",
    }
    runs = [
        ReportedRun(
            [
                each
                for test in list(marks)[half::2]
                for each in attempts(test, marks[test][number:][:1] or " ")
            ],
            id=f"{number}-{half}",
            started_at=at(night(number), hour=half),
            commit=f"v{number // 3}",
        )
        for number in range(20)
        for half in (0, 1)
    ]
    store(project, *runs)
    expected = everything_derived(project)
    assert len(outages_of(project)) == 2

    for name, order in {"in order": runs, "shuffled": chance.sample(runs, len(runs))}.items():
        other = Project.objects.create(name=name)
        for run in order:
            store(other, run)
        assert everything_derived(other) == expected
    rebuild(project)
    assert everything_derived(project) == expected


def test_one_more_night_reads_only_that_night(project, monkeypatch):
    store_history(project, {"TestAccNode": "." * 100})
    read, nights = NightReader.read, []
    monkeypatch.setattr(NightReader, "read", lambda self, night: nights.append(night) or read(self, night))
    store_history(project, {"TestAccNode": "C"}, first=night(100))
    store_history(project, {"TestAccGroup": "."}, first=night(100), suite="emr")
    assert nights == [night(100), night(100)]


def test_a_few_checkpoints_cover_years_of_nights():
    kept = set()
    for number in range(1000):
        kept = worth_keeping([*kept, night(number)])
    assert len(kept) <= 7
    assert {night(998), night(999)} < kept
    assert any(night(980) < each < night(998) for each in kept)


@pytest.mark.parametrize(
    ("marks", "same_for", "said"),
    [("C" * 8 + "." * 4, 9, True), ("C..C." * 6 + "." * 25, 36, True), ("C.CC." * 6 + "." * 25, 31, False)],
)
def test_a_recovery_has_no_new_commit_by_the_same_rule_as_a_signature(project, marks, same_for, said):
    runs = [
        ReportedRun(
            attempts("TestA", mark),
            id=str(index),
            started_at=at(FIRST_NIGHT + timedelta(index)),
            commit="a" if index < same_for else "b",
        )
        for index, mark in enumerate(marks)
    ]
    store(project, *runs)

    series, signature = project.series.get(), project.signatures.get()
    assert series.verdict == "recovered"
    assert ("stopped with no new commit" in series.reason) is said
    assert signature_endings(project, [signature])[signature.pk].commits.are_same is said
