"""Tests with one class and name, in different testsuites or on different hosts."""

from datetime import timedelta
from itertools import permutations

import pytest

from tests.histories import FIRST_NIGHT, at, attempts, store
from tests.ingest.formats.inputs import read
from tests.triage.record.snapshots import everything
from triage.checks import check_results
from triage.data.rebuild import rebuild
from triage.models import Result
from triage.reported import ReportedRun
from triage.reported.outcomes import Outcome


def suite(name="a.spec.js", host="", fails=False, classname="a.spec.js"):
    failure = "<failure>no capacity</failure>" if fails else ""
    case = f'<testcase classname="{classname}" name="opens" time="{len(name + host)}">{failure}</testcase>'
    return f'<testsuite name="{name}" hostname="{host}">{case}</testsuite>'


def report(*suites, root=""):
    return read(f"<testsuites {root}>{''.join(suites)}</testsuites>")


def playwright(*projects):
    return report(*(suite(host=each, fails=each == "prod") for each in projects), root='id="" name=""')


def send(project, night, *parts, **options):
    store(project, *parts, started_at=at(FIRST_NIGHT + timedelta(days=night)), **options)


def histories(project):
    marks = {Outcome.PASSED: ".", Outcome.FAILED: "F", Outcome.PASSED_ON_RETRY: "r"}
    found = dict.fromkeys(project.tests.values_list("suite", flat=True), "")
    for result in Result.objects.filter(run__project=project).order_by("night", "pk"):
        found[result.test.suite] += marks[result.outcome]
    return found


def test_projects_stay_separate_on_a_night_when_one_runs_alone(project):
    for night, projects in enumerate([("prod", "staging"), ("staging",), ("prod",), ("dev",)]):
        send(project, night, playwright(*projects))
    assert histories(project) == {
        "a.spec.js [prod]": "FF",
        "a.spec.js [staging]": "..",
        "a.spec.js [dev]": ".",
    }


@pytest.mark.parametrize("order", list(permutations(["prod", "staging", "dev"]))[::2])
@pytest.mark.parametrize("road", ["files", "one run", "one night", "own nights"])
def test_they_are_separate_however_they_arrive(project, order, road):
    parts = [playwright(each) for each in order]
    if road == "files":
        send(project, 0, *parts)
    for index, part in enumerate(parts if road != "files" else []):
        send(project, index if road == "own nights" else 0, part, run_id="7" if road == "one run" else "")
    assert histories(project) == {"a.spec.js [prod]": "F", "a.spec.js [staging]": ".", "a.spec.js [dev]": "."}


def test_a_test_keeps_its_name_until_it_meets_a_namesake_and_then_its_history(project):
    send(project, 0, playwright("prod"))
    test = project.tests.get(suite="a.spec.js")
    send(project, 1, playwright("staging", "prod"))
    assert histories(project) == {"a.spec.js [prod]": "FF", "a.spec.js [staging]": "."}
    assert set(project.failures.values_list("test", "suite")) == {(test.pk, "a.spec.js [prod]")}
    before = everything(project)
    rebuild(project)
    assert everything(project) == before


def test_a_history_from_no_known_place_goes_to_neither(project):
    send(project, 0, ReportedRun(attempts("opens", "r", "a.spec.js")))
    send(project, 1, playwright("staging", "prod"))
    assert histories(project) == {"a.spec.js": "r", "a.spec.js [prod]": "F", "a.spec.js [staging]": "."}


def test_an_exported_history_is_continued(project):
    send(project, 0, ReportedRun(attempts("opens", "C", "a.spec.js [prod]")))
    send(project, 1, playwright("prod"))
    assert histories(project) == {"a.spec.js [prod]": "FF"}


def test_projects_that_are_sent_as_variants_stay_one_test(project):
    for night in range(2):
        for name in ("prod", "staging"):
            send(project, night, playwright(name), variant=name)
    assert histories(project) == {"a.spec.js": "F.F."}


@pytest.mark.parametrize("run_ids", [None, ("7", "7"), ("7", "8")], ids=["one file", "one run", "one night"])
def test_testsuites_tell_tests_apart(project, run_ids):
    s3, gcs = suite("s3", fails=True, classname="Store"), suite("gcs", classname="Store")
    if run_ids:
        send(project, 0, report(s3), run_id=run_ids[0])
        send(project, 0, report(gcs), run_id=run_ids[1])
    else:
        send(project, 0, report(s3, gcs))
    send(project, 1, report(gcs))
    assert histories(project) == {"Store [s3]": "F", "Store [gcs]": ".."}


def test_nodes_blocks_become_the_suite_beside_a_test_that_is_in_none(project):
    inner = [suite("get", "vm", fails, "test") for fails in (True, False)]
    blocks = [f'<testsuite name="{name}">{each}</testsuite>' for name, each in zip("ab", inner, strict=True)]
    for night in range(2):
        send(project, night, report(*blocks, '<testcase classname="test" name="opens"/>'))
    assert histories(project) == {"a > get": "FF", "b > get": "..", "test": ".."}


def test_hosts_that_once_ran_the_same_test_in_one_report_stay_apart(project):
    send(project, 0, report(suite(host="europe", fails=True), suite(host="asia")))
    send(project, 1, report(suite(host="asia")))
    assert histories(project) == {"a.spec.js [europe]": "F", "a.spec.js [asia]": ".."}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"host": "agent-1"}, {"host": "agent-2"}),
        ({"host": "alice"}, {"host": "bob"}),
        ({"name": "e2e shard 1/4"}, {"name": "e2e shard 3/4"}),
        ({"name": "e2e-20250304010203"}, {"name": "e2e-20250304013000"}),
        ({"name": "e2e"}, {"name": "e2e (failed)"}),
        ({"name": "e2e"}, {"name": "e2e-rerun"}),
        ({"name": "e2e"}, {}),
    ],
    ids=str,
)
def test_a_retry_on_another_machine_or_shard_is_the_same_test(project, first, second):
    send(project, 0, report(suite(fails=True, **first)), report(suite(**second)))
    send(project, 1, report(suite(**second)))
    assert histories(project) == {"a.spec.js": "r."}


def test_a_testsuite_that_is_renamed_or_numbered_changes_nothing(project):
    for night, name in [(0, "unit"), (1, "nightly 41"), (1, "nightly 42"), (2, "all")]:
        send(project, night, report(suite(name)), run_id=name)
    assert histories(project) == {"a.spec.js": "...."}


def test_a_secret_in_a_testsuites_name_is_not_stored(project):
    send(project, 0, report(suite("postgres://ci:Zx81hhQpw77@db/app")))
    assert "Zx81" not in project.series.get().place


@pytest.mark.parametrize("nightly", [("prod",), ("prod", "staging")])
def test_a_check_finds_each_namesakes_own_history_and_writes_nothing(project, nightly):
    for night in range(6):
        send(project, night, playwright(*nightly))
    before = everything(project)
    both_fail = report(*(suite(host=each, fails=True) for each in ("prod", "staging")), root='id=""')
    failures = check_results(project, [both_fail]).failures
    known = dict(project.tests.values_list("suite", "pk"))
    assert {each.suite: each.test_id for each in failures} == {"a.spec.js [staging]": None} | known
    assert everything(project) == before
