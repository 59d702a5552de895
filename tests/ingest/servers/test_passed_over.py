"""Builds that a routine listing does not ask for can still be shown, with the reason."""

import pytest

from ingest.servers.selection import why_unscheduled
from tests.ingest.servers.reading import SINCE, connect, night, nights_of
from tests.ingest.servers.stand_ins import STAND_INS, TeamCityStandIn


@pytest.mark.parametrize("kind", STAND_INS)
def test_each_manual_build_is_listed_once_with_its_reason(kind):
    with STAND_INS[kind](token="bot:s3cret") as ci:
        for number in (1, 2, 3):
            ci.add_build(night(number), manual=number > 1)
        server = connect(ci)
        builds = [*server.list_builds(SINCE), *server.list_passed_over(SINCE, 10)]
        assert sorted(build.left_out for build in builds) == ["", "started by hand", "started by hand"]
        assert len(server.list_passed_over(SINCE, 1)) <= 1
        assert connect(ci, count_all=True).list_passed_over(SINCE, 10) == []


def test_builds_without_the_tag_are_passed_over():
    with TeamCityStandIn(token="bot:s3cret") as ci:
        ci.add_build(night(1), tags=["nightly"])
        ci.add_build(night(2))
        builds = connect(ci, tag="nightly").list_passed_over(SINCE, 10)
    assert (nights_of(builds), builds[0].left_out) == ([2], "not tagged nightly")


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        ("push", "not scheduled (push)"),
        ("trigger", "not scheduled (trigger)"),
        ("merge_request_event", "for a pull request"),
        ("pull_request_target", "for a pull request"),
    ],
)
def test_only_what_a_person_started_is_called_manual(event, reason):
    assert why_unscheduled(event) == reason
