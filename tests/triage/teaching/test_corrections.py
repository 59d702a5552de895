import pytest

from tests.histories import store_history
from tests.triage.teaching.overrides import (
    CAPACITY,
    ODD,
    TIMEOUT,
    categories,
    column,
    failed,
    signature_of,
    store_night,
    teach,
)
from triage.data.rebuild import rebuild
from triage.figures.rate_table import months_of, rate_rows
from triage.lib.errors import BadInput
from triage.models import Correction, Project, Role
from triage.reported import ReportedAttempt, ReportedRunFailure, Status
from triage.teaching.corrections import correct
from triage.teaching.explain import describe_rule_id
from triage.teaching.undoing import undo


def test_a_signatures_correction_reaches_past_and_future_failures_and_the_rates(project):
    store_history(project, {"TestA": "C.", "TestB": "TC"})
    teach(project, "conflict:in_use", signature=signature_of(project, CAPACITY))
    store_night(project, 2, failed("TestC", CAPACITY.replace("us-central1-b", "europe-west4-a")))

    assert categories(project) == ["conflict", "timeout", "conflict", "conflict"]
    assert [(row["conflict"], row["capacity"]) for row in rate_rows(months_of(project))] == [(1, 0)] * 3
    signature = signature_of(project, CAPACITY)
    assert (signature.category, signature.cause) == ("conflict", "in_use")


def test_the_latest_correction_wins_whatever_its_scope_and_undoing_goes_back_one(project):
    store_history(project, {"TestA": "CC"})
    signature, first = signature_of(project, CAPACITY), project.failures.earliest("night")

    alone = teach(project, "crash:oom", failure=first)
    assert categories(project) == ["crash", "capacity"]
    whole = teach(project, "build:compile", signature=signature)
    assert categories(project) == ["build", "build"]
    again = teach(project, "permission:denied", failure=first)
    assert categories(project) == ["permission", "build"]

    for correction, restored in [
        (again, ["build"] * 2),
        (whole, ["crash", "capacity"]),
        (alone, ["capacity"] * 2),
    ]:
        undo(correction)
        assert categories(project) == restored


def test_who_corrected_and_who_undid_is_kept(project, member):
    store_history(project, {"TestA": "C"})
    maintainer, admin = member(Role.MAINTAINER), member(Role.ADMIN)
    assert describe_rule_id(project.failures.get().rule).startswith("Built-in rule")

    correction = teach(project, "crash:oom", failure=project.failures.get(), user=maintainer)
    said = describe_rule_id(project.failures.get().rule)
    assert said.startswith("Corrected by maintainer on ")
    assert said.endswith("for this failure alone.")

    assert undo(correction, admin)
    assert not undo(correction, maintainer)
    correction.refresh_from_db()
    assert (correction.created_by, correction.undone_by) == (maintainer, admin)


def test_one_failures_correction_survives_a_rerun_and_a_rebuild_from_nothing(project):
    store_night(project, 0, failed("TestA", ODD), failed("TestB", ODD))
    teach(project, "crash:oom", failure=project.failures.get(test__name="TestA"))

    store_night(project, 0, ReportedAttempt("tpu", "TestA", Status.PASSED), ci_attempt=2)
    project.failures.all().delete()
    rebuild(project)

    assert categories(project) == ["crash", "unknown"]


def test_one_failures_correction_follows_an_import_to_its_scraped_copy(project):
    store_night(project, 0, failed("TestA", ODD), failed("TestB", ODD), build_key="teamcity:7")
    teach(project, "crash:oom", failure=project.failures.get(test__name="TestA"))

    scraped = [failed(name, f"=== RUN {name}\n{ODD}", suite="services/tpu") for name in ("TestA", "TestB")]
    store_night(project, 0, *scraped, origin="https://ci.example.com", id="7", build_key="teamcity:7")

    assert column(project, "run__ci_id") == ["7", "7"]
    assert categories(project) == ["crash", "unknown"]


def test_one_failures_correction_leaves_namesakes_in_other_suites_variants_and_servers(project):
    store_night(project, 0, failed("TestA", ODD, "one"), failed("TestA", ODD, "two"))
    corrected = project.failures.get(suite="one")
    store_night(project, 0, failed("TestA", ODD, "one"), variant="Beta")
    store_night(project, 0, failed("TestA", ODD, "one"), origin="https://ci.example.com")

    teach(project, "crash:oom", failure=corrected)

    assert project.failures.count() == 4
    assert list(project.failures.filter(category="crash")) == [corrected]


def test_a_failure_of_the_run_can_be_corrected_alone(project):
    store_night(project, 0, failures=[ReportedRunFailure("one", ODD), ReportedRunFailure("two", ODD)])
    teach(project, "build:dependency", failure=project.failures.get(suite="two"))
    rebuild(project)
    assert categories(project) == ["unknown", "build"]


def test_a_go_parent_takes_its_subtests_correction(project):
    store_night(project, 0, failed("TestA", ODD, inherited=True), failed("TestA/sub", ODD))
    teach(project, "crash:oom", failure=project.failures.listed().get())
    assert categories(project) == ["crash", "crash"]


def test_a_signature_takes_the_label_of_most_of_its_failures(project):
    store_history(project, {"TestA": "CCC"})
    first, second, third = project.failures.order_by("night")

    teach(project, "capacity:quota", failure=third)
    assert signature_of(project, CAPACITY).cause == "stockout"
    teach(project, "crash:oom", failure=first)
    teach(project, "crash:oom", failure=second)
    signature = signature_of(project, CAPACITY)
    assert (signature.category, signature.cause) == ("crash", "oom")


@pytest.mark.parametrize("label", [("capacity", "oom"), ("weather", "none"), ("", "")])
def test_a_label_that_does_not_exist_is_refused(project, label):
    store_history(project, {"TestA": "C"})
    with pytest.raises(BadInput):
        correct(project, category=label[0], cause=label[1], failure=project.failures.get())
    assert not Correction.objects.exists()


def test_projects_do_not_share_corrections(project):
    other = Project.objects.create(name="other")
    for each in (project, other):
        store_history(each, {"TestA": "T"})
    teach(project, "crash:oom", signature=signature_of(project, TIMEOUT))
    rebuild(other)

    assert categories(other) == ["timeout"]
    with pytest.raises(BadInput):
        teach(project, "crash:oom", failure=other.failures.get())
