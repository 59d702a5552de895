from datetime import timedelta

import pytest
from django.utils.html import strip_tags

from tests.histories import FIRST_NIGHT, store_history
from triage.figures.outages import outage_states
from triage.models import Role


def store_outage(project, *groups):
    """Each group is a number of tests and their marks from the fourth night. Forty more always pass."""
    length = max(len(marks) for _, marks in groups)
    rows = [marks for count, marks in (*groups, (40, "." * length)) for _ in range(count)]
    store_history(project, {f"Test{number}": "..." + marks for number, marks in enumerate(rows)})


def first_state(project, until=None):
    return outage_states(project, project.outages.order_by("first_night"), until)[0]


@pytest.mark.parametrize(
    ("groups", "status", "said"),
    [
        ([(12, "EE")], "going_on", "Going on"),
        ([(12, "EE ")], "going_on", "Going on"),
        ([(12, "EE.")], "over", "Over since 6 Mar 2023"),
        ([(12, "EE." + " " * 9)], "over", "Over since 6 Mar 2023"),
        ([(12, "EEsss")], "untested", "have not run lately"),
        ([(12, "E" + " " * 20)], "untested", "have not run lately"),
        ([(12, "E" + " " * 20 + ".")], "over", "Over since"),
        ([(12, "EETT")], "replaced", "fail another way"),
        (
            [(9, "E" * 18), (2, "E" * 16 + ".."), (1, "E" * 17 + "T")],
            "lasting",
            "9 of its 12 tests still fail",
        ),
        ([(12, "E" * 16 + "..")], "over", "lasting break, which is now over"),
        ([(12, "E" * 16 + " " * 8)], "untested", "have not run lately"),
    ],
)
def test_an_outage_has_the_state_that_later_results_show(project, groups, status, said):
    store_outage(project, *groups)
    state = first_state(project)
    assert state.status == status
    assert said in state.sentence


def test_the_state_can_be_asked_as_of_an_earlier_night(project):
    store_outage(project, (12, "E" * 16 + ".."))
    states = [first_state(project, FIRST_NIGHT + timedelta(number)) for number in (5, 18, 20)]
    assert [state.status for state in states] == ["going_on", "lasting", "over"]
    assert states[0].last_night == FIRST_NIGHT + timedelta(5)


def test_every_page_calls_a_break_that_never_ended_a_lasting_break(project, client, member):
    store_outage(project, (12, "E" * 20))
    client.force_login(member(Role.ADMIN))
    for page in ("", "outages/", "nights/2023-03-04/"):
        assert "Became a lasting break" in strip_tags(client.get(f"/p/provider/{page}").text)
    assert first_state(project).when == "since 4 Mar 2023"
    text = strip_tags(client.get(project.signatures.get().get_absolute_url()).text)
    assert "Became a lasting break: 12 of its 12 tests still fail that way" in text


def test_the_row_of_an_outage_that_has_just_ended_says_so(project, client, member):
    store_outage(project, (12, "EE."))
    client.force_login(member(Role.ADMIN))
    assert 'title="Over since 6 Mar 2023"' in client.get("/p/provider/?show=outage").text
