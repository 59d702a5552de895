import shlex

import pytest
from django.urls import reverse

from tests.histories import store_history
from triage.models import Assignment, Note, Project, Role, Snooze

INBOX = "/p/provider/"


@pytest.fixture
def ids(project):
    store_history(project, {"TestA": "CCCCCCCC", "TestB": "DDDDDDDD"})
    return list(project.signatures.values_list("pk", flat=True))


def post(client, path, **fields):
    response = client.post(INBOX + path, fields, follow=True)
    return " ".join(map(str, response.context["messages"]))


def test_many_signatures_are_snoozed_and_woken_at_once(client, maintainer, ids):
    assert post(client, "inbox/snooze/", signature=ids, days=7) == "Snoozed 2 signatures for a week."
    post(client, "inbox/end-snooze/", signature=ids[0])
    assert list(Snooze.objects.values_list("signature", "created_by")) == [(ids[1], maintainer.pk)]


def test_the_latest_assignment_holds_and_can_be_cleared(client, maintainer, member, ids):
    other = member(Role.ADMIN)
    post(client, "inbox/assign/", signature=ids, user=maintainer.pk)
    post(client, "inbox/assign/", signature=ids, user=other.pk)
    post(client, "inbox/assign/", signature=ids[0], user="")
    assert list(Assignment.objects.values_list("signature", "user")) == [(ids[1], other.pk)]


def test_a_note_shows_on_the_signatures_page_and_only_its_author_deletes_it(
    client, project, maintainer, member, ids
):
    post(client, "inbox/notes/", signature=ids[0], text="Asked for <more> quota")
    page = client.get(reverse("signature", args=[project.slug, project.signatures.get(pk=ids[0]).key]))
    assert "Asked for &lt;more&gt; quota" in page.text
    mine = Note.objects.get()
    theirs = Note.objects.create(signature_id=ids[0], text="Theirs", created_by=member(Role.ADMIN))
    assert client.post(f"{INBOX}inbox/notes/{theirs.pk}/delete/").status_code == 404
    post(client, f"inbox/notes/{mine.pk}/delete/")
    assert Note.objects.get() == theirs


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("snooze", {"days": "9" * 30}),
        ("snooze", {"days": 0, "signature": []}),
        ("snooze", {"days": 0, "signature": "9" * 30}),
        ("assign", {"user": "\0"}),
        ("assign", {"user": "9" * 30}),
        ("notes", {"text": "  "}),
        ("notes", {"text": "a\0"}),
        ("notes", {"text": "a" * 2001}),
    ],
)
def test_bad_input_changes_nothing_and_says_why(client, maintainer, ids, path, fields):
    assert post(client, f"inbox/{path}/", **{"signature": ids} | fields).startswith("Nothing changed. ")
    assert not any(model.objects.exists() for model in (Snooze, Assignment, Note))


def test_another_projects_signature_is_refused_with_the_rest(client, maintainer, ids):
    foreign = Project.objects.create(name="other").signatures.create(key="k", title="t", category="crash")
    post(client, "inbox/snooze/", signature=[*ids, foreign.pk], days=0)
    assert not Snooze.objects.exists()


def test_a_viewer_cannot_decide_or_be_assigned(client, maintainer, member, ids):
    viewer = member(Role.VIEWER)
    assert "maintainers" in post(client, "inbox/assign/", signature=ids, user=viewer.pk)
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    assert client.post(f"{INBOX}inbox/snooze/", {"signature": ids, "days": 0}).status_code == 403


def test_an_owner_is_added_once_counted_and_removed(client, project, maintainer, ids):
    for _ in range(2):
        post(client, "owners/", user=maintainer.pk, suite=" tpu ", name="")
    owner = project.owners.get()
    assert client.get(f"{INBOX}owners/").context["counted"] == [(owner, 2)]
    post(client, f"owners/{owner.pk}/delete/")
    assert not project.owners.exists()


def test_an_owner_needs_a_pattern(client, maintainer):
    assert "Give a suite, a test name or both" in client.post(f"{INBOX}owners/", {"user": maintainer.pk}).text


def test_only_an_admin_merges_tests_and_can_undo_it(client, project, maintainer, ids):
    one, other = project.tests.order_by("pk")
    assert client.post(f"{INBOX}tests/{one.pk}/merge/", {"other": other.pk}).status_code == 403
    project.memberships.update(role=Role.ADMIN)
    assert post(client, f"tests/{one.pk}/merge/", other="x") == "Choose the test to merge it with."
    assert "now counts as TestB" in post(client, f"tests/{one.pk}/merge/", other=other.pk)
    assert client.get(INBOX).status_code == 200  # before the figures have caught up
    assert f"merged by {maintainer}" in client.get(f"{INBOX}tests/{other.pk}/merge/").text
    assert "has its own history again" in post(client, f"tests/{one.pk}/unmerge/")
    assert "is not merged" in post(client, f"tests/{one.pk}/unmerge/")


def test_the_skip_list_is_quoted_for_a_shell(client, project, maintainer):
    store_history(project, {"TestA/it's_$HOME": "C" * 8})
    flag = client.get(f"{INBOX}skip-list/").context["go_flag"]
    assert shlex.split(flag) == ["-skip", r"^TestA$/^it's_\$HOME$"]


@pytest.mark.parametrize("model", [Snooze, Assignment, Note])
def test_the_admin_lists_and_opens_decisions(client, maintainer, ids, model):
    maintainer.is_staff = maintainer.is_superuser = True
    maintainer.save()
    for path in ("snooze", "assign", "notes"):
        post(client, f"inbox/{path}/", signature=ids[0], days=0, user=maintainer.pk, text="Seen")
    listing = reverse(f"admin:triage_{model._meta.model_name}_changelist")
    assert client.get(listing).context["cl"].result_count == 1
    assert client.get(f"{listing}{model.objects.get().pk}/change/").status_code == 200
