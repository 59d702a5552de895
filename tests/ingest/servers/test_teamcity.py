import pytest

from ingest.servers import SERVERS
from tests.ingest.servers.reading import (
    SINCE,
    connect,
    failures_of,
    night,
    nights_of,
    results_of,
    scrape,
    selected,
)
from tests.ingest.servers.stand_ins import Case, TeamCityStandIn

PASS = [Case("TestA")]


@pytest.fixture
def ci():
    with TeamCityStandIn() as stand_in:
        yield stand_in


@pytest.mark.parametrize(
    "page",
    [
        "buildConfiguration/Nightly_GA_PACKAGE_TPU?branch=beta&mode=builds",
        "buildConfiguration/Nightly_GA_PACKAGE_TPU/17?branch=refs%2Fheads%2Fbeta",
        "viewType.html?buildTypeId=Nightly_GA_PACKAGE_TPU&branch_Nightly=beta",
    ],
)
def test_a_configurations_page_selects_it_and_the_branch_shown(ci, page):
    ci.add_build(night(1), PASS, branch="beta")
    ci.add_build(night(2), PASS)
    ci.add_build(night(3), [Case("TestA", suite="emr")], branch="beta")
    assert nights_of(selected(connect(ci, f"{ci.url}/teamcity/{page}"))) == [1]


def test_the_server_is_asked_about_the_default_branch_and_unnamed_ones(ci):
    ci.add_build(night(1), PASS)
    ci.add_build(night(2), PASS, branch="a,b (c)", hide=["branchName"])
    assert nights_of(selected(connect(ci, f"{ci.page_url}?branch=%3Cdefault%3E"))) == [1]
    assert nights_of(selected(connect(ci, branch="a,b (c)"))) == [2]


def test_each_build_that_is_left_out_says_why(ci):
    ci.add_build(night(1), PASS, hide=["triggered", "queuedDate", "revisions", "buildType", "webUrl"])
    ci.add_build(night(2), PASS, configuration="Nightly_GA_SERVICE_SWEEPER")
    ci.add_build(night(3), PASS, branch="pull/12")
    ci.add_build(night(4), PASS, configuration="Nightly_VCR_TPU")
    ci.add_build(night(5), PASS, personal=True)
    reasons = [build.left_out for build in connect(ci, exclude=("_vcr_",)).list_builds(SINCE)]
    assert reasons == ["excluded by _vcr_", "for a pull request", "a sweeper", ""]


def test_a_tag_narrows_the_builds(ci):
    ci.add_build(night(1), PASS, tags=["cron: nightly"])
    ci.add_build(night(2), PASS)
    assert nights_of(selected(connect(ci, tag="cron: nightly"))) == [1]


def test_empty_pages_at_the_lookup_limit_do_not_end_the_listing(ci):
    ci.lookup_limit = 3
    ci.add_build(night(1), PASS)
    for number in range(2, 20):
        ci.add_build(night(number), PASS, configuration="Other_Build")
    assert nights_of(selected(connect(ci))) == [1]


@pytest.mark.parametrize("page", ["project/Nightly", "buildConfiguration/Nightly_All"])
def test_a_composite_counts_once_through_its_parts(ci, page):
    parts = [
        ci.add_build(night(1), [Case("TestA", suite=suite)], trigger="snapshotDependency")
        for suite in ("emr", "tpu")
    ]
    ci.add_build(night(1), configuration="Nightly_All", parts=parts)
    runs = scrape(connect(ci, f"{ci.url}/teamcity/{page}"))
    assert sorted((run.build_key, a.suite) for run in runs for a in run.attempts) == [
        ("teamcity:1", "emr"),
        ("teamcity:2", "tpu"),
    ]


def test_a_batch_is_known_by_its_name_before_its_composite_is_listed(ci):
    ci.add_build(night(1), PASS, configuration="Nightly_All_virtual_Batch_2_1")
    assert {a.suite for run in scrape(connect(ci)) for a in run.attempts} == {"Nightly_All"}


@pytest.mark.parametrize("batch", ["{}", "virtual_{}", "Batch{}", "virtual_Batch_{}_1", "Batch_1_{}"])
def test_batches_of_parallel_tests_share_their_composites_suite(ci, batch):
    names = [f"Nightly_All_{batch.format(number)}" for number in (1, 2)]
    parts = [ci.add_build(night(1), [Case("TestA")], configuration=name) for name in names]
    ci.add_build(night(1), configuration="Nightly_All", parts=parts)
    assert {a.suite for run in scrape(connect(ci)) for a in run.attempts} == {"Nightly_All"}


def test_a_manual_chain_is_left_out_but_for_builds_that_it_reused(ci):
    reused = ci.add_build(night(1), PASS, trigger="snapshotDependency")
    deep = ci.add_build(night(2), PASS, trigger="snapshotDependency")
    caused = ci.add_build(night(2), PASS, trigger="snapshotDependency", needs=[deep])
    ci.add_build(night(2), configuration="Nightly_All", parts=[reused, caused], manual=True)
    assert nights_of(selected(connect(ci))) == [1]


def test_every_run_of_a_test_is_an_attempt_and_a_muted_failure_is_one(ci):
    cases = [Case("TestA", "failed", "boom"), Case("TestA"), *(Case(f"Test{n}") for n in range(1200))]
    ci.add_build(night(1), cases, muted=["TestA"], hide=["status"])
    results = results_of(scrape(connect(ci)))
    assert (len(results), results["", "1", "TestA"]) == (1201, ["failed", "passed"])


def test_a_muted_failure_does_not_explain_a_red_build(ci):
    problems = [("TC_COMPILATION_ERROR", "main.go:3: undefined: x")]
    ci.add_build(night(1), [Case("TestA", "failed")], muted=["TestA"], problems=problems)
    assert failures_of(scrape(connect(ci))) == [("tpu", "TC_COMPILATION_ERROR: main.go:3: undefined: x")]


def test_a_cancellation_is_a_failure_only_at_the_time_limit(ci):
    ci.add_build(night(1), PASS, canceled=True, broken=True)
    ci.add_build(night(2), PASS, canceled=True, timed_out=True)
    assert [(run.id, len(run.failures)) for run in scrape(connect(ci))] == [("2", 1), ("1", 0)]


def test_without_a_token_the_guest_account_is_tried(ci):
    ci.token, ci.guests = "needed", True
    ci.add_build(night(1), PASS)
    assert len(scrape(SERVERS["teamcity"](ci.page_url))) == 1


def test_a_muted_failure_explains_an_exit_code(ci):
    problems = [("TC_EXIT_CODE", "Process exited with code 1")]
    ci.add_build(night(1), [Case("TestA", "failed")], muted=["TestA"], problems=problems)
    runs = scrape(connect(ci))
    assert (list(results_of(runs).values()), failures_of(runs)) == ([["failed"]], [])


def test_a_server_that_ignores_the_dependency_filter_loses_no_build(ci):
    ci.add_build(night(1), PASS, manual=True)
    ci.add_build(night(2), PASS, trigger="snapshotDependency")

    def list_every_build(request):
        if "snapshotDependency" in request.query["locator"]:
            request.query["locator"] = "affectedProject:(id:Nightly),defaultFilter:false"

    ci.fault = list_every_build
    assert nights_of(selected(connect(ci))) == [2]
