from datetime import date

import pytest

from tests.histories import store_history
from triage.derive import derive
from triage.figures.rate_table import months_of, rate_rows
from triage.models import Project, Role

FORM = {"name": "provider", "time_zone": "UTC", "cutover_hour": 0}


@pytest.fixture
def own(client, member):
    """The signed-in admin's membership."""
    client.force_login(user := member(Role.ADMIN))
    return user.memberships.get()


@pytest.mark.parametrize("change", [{"time_zone": "America/Los_Angeles"}, {"cutover_hour": 6}])
def test_a_new_cut_over_moves_runs_to_their_nights_and_months(client, own, project, change):
    store_history(project, {"TestAccNode": "C."})
    client.post("/p/provider/settings/", FORM | change)
    derive(project)
    assert project.latest_night == date(2023, 3, 1)
    months = [(row["month"], row["failures"], row["runs"]) for row in rate_rows(months_of(project))]
    assert months == [("2023-02", 1, 1), ("2023-03", 0, 1)]


def test_a_renamed_project_keeps_its_address(client, own, project):
    client.post("/p/provider/settings/", FORM | {"name": "Nightly", "public": "on", "keep_logs_days": 90})
    project.refresh_from_db()
    assert (project.name, project.slug, project.public, project.keep_logs_days) == (
        "Nightly",
        "provider",
        True,
        90,
    )


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", "OTHER PROJECT"),
        ("name", "other-project"),
        ("name", "two\nlines"),
        ("time_zone", "../Mars"),
        ("cutover_hour", 24),
        ("keep_logs_days", 0),
        ("keep_logs_days", 10**30),
    ],
)
def test_a_bad_value_is_refused_at_its_field(client, own, field, value):
    Project.objects.create(name="Other project")
    page = client.post("/p/provider/settings/", FORM | {field: value})
    assert list(page.context["form"].errors) == [field]
    assert page.context["project"].name == "provider"


def test_an_admin_changes_and_removes_members(client, own, member, project):
    viewer = member(Role.VIEWER)
    address = f"/p/provider/members/{viewer.memberships.get().pk}/"
    client.post(address, {"role": Role.MAINTAINER.value})
    client.post(address, {"role": "9"})
    assert project.role_of(viewer) == Role.MAINTAINER
    client.post(f"{address}remove/")
    assert project.role_of(viewer) is None


@pytest.mark.parametrize("action", ["", "remove/"])
def test_an_admin_steps_down_only_once_there_is_another(client, own, member, project, action):
    address, form = f"/p/provider/members/{own.pk}/{action}", {"role": Role.VIEWER.value}
    assert "only admin" in client.post(address, form, follow=True).text
    member(Role.ADMIN, "successor")
    assert client.post(address, form).url == "/"
    assert project.role_of(own.user) != Role.ADMIN
