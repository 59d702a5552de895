import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.browsing import sign_in
from tests.histories import store_history
from tests.triage.teaching.overrides import (
    CAPACITY,
    ODD,
    TIMEOUT,
    categories,
    failed,
    signature_of,
    store_night,
    teach,
)
from triage.models import Correction, Merge, Project, ProjectRule, Role, Split
from triage.teaching.merging import merge
from triage.teaching.relabelling import FEW_NIGHTS

CORRECT, RULES, UNKNOWN = (f"/p/provider/{path}/" for path in ("corrections/new", "rules", "unknown"))
LIKE_ODD = "Error: the ledger looks odd to the auditor"
RULE = {"kind": "text", "pattern": "ledger", "label": "conflict:in_use"}


@pytest.fixture
def admin(project, client, member):
    store_night(project, 0, failed("TestA", CAPACITY), failed("TestB", ODD), failed("TestC", ODD, "dns"))
    user = member(Role.ADMIN)
    client.force_login(user)
    return user


def stored_categories(project):
    assert not project.nights.stale().exists()
    return categories(project)


def test_a_correction_shows_at_once_on_the_page_it_came_from(project, client, admin):
    signature = signature_of(project, ODD)
    form = {"signature": signature.pk, "label": "crash:oom", "next": signature.get_absolute_url()}

    response = client.post(CORRECT, form, follow=True)

    assert "to Crash: out of memory." in response.text
    assert "Corrected by admin" in response.text
    assert stored_categories(project) == ["crash", "capacity", "crash"]


def test_several_signatures_or_one_failure_are_corrected_in_one_step(project, client, admin):
    client.post(CORRECT, {"signature": [each.pk for each in project.signatures.all()], "label": "crash:oom"})
    client.post(CORRECT, {"failure": project.failures.get(suite="dns").pk, "label": "build:compile"})
    assert stored_categories(project) == ["build", "crash", "crash"]


def test_a_correction_of_many_nights_relabels_at_once_and_leaves_the_figures_to_a_worker(
    project, client, admin
):
    store_history(project, {"TestT": "T" * (FEW_NIGHTS + 1)})
    response = client.post(
        CORRECT, {"signature": signature_of(project, TIMEOUT).pk, "label": "crash:oom"}, follow=True
    )

    assert "in the background" in response.text
    assert project.nights.stale().exists()
    assert signature_of(project, TIMEOUT).category == "crash"
    assert not project.failures.filter(category="timeout").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"label": "crash:quota"},
        {"signature": "9" * 30},
        {"signature": "\0"},
        {"signature": []},
        {"failure": "9" * 30},
    ],
)
def test_a_bad_correction_says_so_and_stores_nothing(project, client, admin, change):
    form = {"signature": signature_of(project, ODD).pk, "label": "crash:oom"} | change
    assert "Nothing was corrected" in client.post(CORRECT, form, follow=True).text
    assert not Correction.objects.exists()


def test_another_projects_failures_and_lessons_are_out_of_reach(project, client, admin):
    other = Project.objects.create(name="other")
    store_history(other, {"TestA": "T"})
    theirs = teach(other, "build:compile", signature=other.signatures.get())

    client.post(CORRECT, {"signature": theirs.signature_id, "label": "crash:oom"})
    client.post(CORRECT, {"failure": other.failures.get().pk, "label": "crash:oom"})

    assert client.post(f"/p/provider/undo/correction/{theirs.pk}/").status_code == 404
    assert categories(other) == ["build"]


def test_maintainers_correct_but_only_admins_write_rules_merge_and_split(project, client, member, admin):
    odd, capacity = signature_of(project, ODD), signature_of(project, CAPACITY)
    made, correction = merge(odd, capacity), teach(project, "crash:oom", signature=capacity)
    for_maintainers = [CORRECT, f"/p/provider/undo/correction/{correction.pk}/"]
    page = capacity.get_absolute_url()
    for_admins = [RULES, f"{page}merge/", f"{page}split/", f"/p/provider/undo/merge/{made.pk}/"]

    client.force_login(member(Role.VIEWER))
    assert {client.post(path).status_code for path in for_maintainers + for_admins} == {403}
    assert "Undo" not in client.get(page).text
    client.force_login(member(Role.MAINTAINER))
    assert client.get(page).text.count(">Undo<") == 1
    assert {client.post(path).status_code for path in for_admins} == {403}
    assert {client.post(path).status_code for path in for_maintainers} == {302}


def test_a_rule_is_saved_only_as_it_was_previewed(project, client, admin):
    preview = client.post(RULES, RULE)
    assert "2 failures in 1 signature would become Conflict: in use" in preview.text
    save = {"save": preview.context["previewed"]}

    assert "Not saved yet" in client.post(RULES, RULE | save | {"pattern": "Error"}).text
    assert not ProjectRule.objects.exists()
    assert "Rules in force" in client.post(RULES, RULE | save, follow=True).text
    assert stored_categories(project) == ["conflict", "capacity", "conflict"]

    history = client.post(f"/p/provider/undo/rule/{ProjectRule.objects.get().pk}/", follow=True)
    assert "undone by admin" in history.text
    assert stored_categories(project) == ["unknown", "capacity", "unknown"]


@pytest.mark.parametrize(
    "change", [{"kind": "pattern", "pattern": "(a"}, {"pattern": "a\0"}, {"kind": "x"}, {"label": ""}]
)
def test_a_bad_rule_is_shown_again_with_its_error(client, admin, change):
    response = client.post(RULES, RULE | change)
    assert "errorlist" in response.text
    assert "Save rule" not in response.text


def test_merging_finds_a_target_and_the_old_address_leads_to_it(project, client, admin):
    odd, capacity = signature_of(project, ODD), signature_of(project, CAPACITY)
    path = f"{odd.get_absolute_url()}merge/"
    assert client.get(path, {"q": "CAPACITY"}).context["offered"] == [capacity]
    assert "Choose another" in client.post(path, {"target": odd.key}).text

    client.post(path, {"target": capacity.key})

    assert client.get(odd.get_absolute_url(), follow=True).context["signature"].failure_count == 3
    client.post(f"/p/provider/undo/merge/{Merge.objects.get().pk}/")
    assert client.get(odd.get_absolute_url()).context["signature"].failure_count == 2


def test_splitting_previews_the_parts_and_then_lists_them(project, client, admin):
    path = f"{signature_of(project, ODD).get_absolute_url()}split/"
    assert [each["count"] for each in client.get(path).context["choices"]] == [2, 0]

    parts = client.post(path, {"by": "suite"}, follow=True).context["parts"]

    assert {part.part_name for part in parts} == {"dns", "tpu"}
    assert "An admin set apart" in client.get(parts[0].get_absolute_url()).text
    assert "split already" in client.post(path, {"by": "suite"}, follow=True).text
    assert Split.objects.count() == 1


def test_the_unknown_queue_is_by_size_and_learns_from_corrections(project, client, admin):
    store_night(project, 1, failed("TestD", LIKE_ODD))
    odd, like_odd = signature_of(project, ODD), signature_of(project, LIKE_ODD)
    assert [(row[0], row[2]) for row in client.get(UNKNOWN).context["entries"]] == [
        (odd, None),
        (like_odd, None),
    ]

    teach(project, "conflict:in_use", signature=odd)

    ((signature, _, suggestion),) = client.get(UNKNOWN).context["entries"]
    assert (signature, suggestion.signature) == (like_odd, odd)


@pytest.mark.parametrize("path", [UNKNOWN, "/p/provider/rules/history/"])
def test_queries_do_not_grow_with_the_rows(project, client, admin, path):
    def queries(night, things):
        store_night(
            project, night, *(failed(f"Test{each}", f"Error: the {each} ledger looks odd") for each in things)
        )
        teach(project, "crash:oom", failure=project.failures.earliest("pk"), user=admin)
        teach(project, "crash:oom", signature=signature_of(project, ODD), user=admin)
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200
        return len(captured)

    assert queries(1, ["red"]) == queries(2, ["green", "blue", "brown", "white"])


def test_the_django_admin_undoes_a_lesson(project, client, admin):
    correction = teach(project, "crash:oom", signature=signature_of(project, ODD))
    admin.is_staff = admin.is_superuser = True
    admin.save()

    assert client.get(f"/admin/triage/signature/{correction.signature_id}/change/").status_code == 200
    client.post("/admin/triage/correction/", {"action": "undo_selected", "_selected_action": correction.pk})
    assert "crash" not in categories(project)


def test_a_maintainer_corrects_accepts_a_suggestion_and_undoes_in_a_browser(
    project, member, live_server, page
):
    store_night(project, 0, failed("TestA", ODD), failed("TestB", ODD), failed("TestC", LIKE_ODD))
    sign_in(page, live_server, member(Role.MAINTAINER))

    page.goto(live_server.url + signature_of(project, ODD).get_absolute_url())
    expect(page.locator(".chart svg").first).to_be_visible()
    page.get_by_text("Correct", exact=True).click()
    page.get_by_label("The real cause").select_option("conflict:in_use")
    page.get_by_role("button", name="Correct signature").click()
    expect(page.locator(".page-head")).to_contain_text("Conflict · in use")

    page.get_by_role("link", name="Unknown", exact=True).click()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name="All clear")).to_be_visible()

    page.get_by_role("link", name="History and undo").click()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_role("status")).to_contain_text("Undid the correction")
    assert stored_categories(project) == ["conflict", "conflict", "unknown"]
