from itertools import count

import pytest

from tests.histories import store_history
from triage.models import Role
from triage.web.filters import remembered_unless_filtered


@pytest.mark.parametrize(("query", "readings"), [("", [0, 0]), ("page=2", [0, 0]), ("mine=1", [0, 1])])
def test_a_filtered_page_is_read_afresh(project, rf, query, readings):
    store_history(project, {"TestA": "C"})
    request, read = rf.get(f"/?{query}"), count().__next__
    assert [remembered_unless_filtered(request, project, "name", read) for _ in range(2)] == readings


@pytest.mark.parametrize("route", ["tests", "trends", "grid", "capacity"])
def test_a_page_shows_what_was_stored_since_it_was_last_read(project, client, member, route):
    client.force_login(member(Role.VIEWER))
    store_history(project, {"TestA": "..CC"})
    assert "bigtable" not in client.get(project.url(route)).text
    store_history(project, {"TestB": "..CC"}, suite="bigtable")
    assert "bigtable" in client.get(project.url(route)).text
