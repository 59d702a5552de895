import re
from datetime import date
from html import unescape
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from ingest.models import Source, Upload
from tests.histories import FIRST_NIGHT, at, attempts, store
from triage.models import Result, Role, Token
from triage.reported import ReportedRun

CONFIRMED = {"confirmed": "yes"}


def junit(*tests, name="report.xml", stamp="2023-03-01T02:00:00"):
    """A test fails if its name says so."""
    failure = '<failure message="no more capacity in the zone"/>'
    cases = "".join(
        f'<testcase classname="tpu" name="{test}">{failure * ("Fail" in test)}</testcase>' for test in tests
    )
    return SimpleUploadedFile(name, f'<testsuite timestamp="{stamp}">{cases}</testsuite>'.encode())


@pytest.fixture
def maintainer(client, member):
    client.force_login(member(Role.MAINTAINER, "maria"))
    return client


@pytest.fixture
def send(maintainer, project):
    def send(*files, **fields):
        page = maintainer.post(project.url("upload"), {"results": files, **fields}, follow=True)
        return Upload.objects.latest("pk"), page.text

    return send


def press_the_button(client, address, page):
    hidden = re.findall(r'<input type="hidden" name="(\w+)"(?: value="([^"]*)")?', page.text)
    return client.post(address, {name: unescape(value) for name, value in hidden}, follow=True)


def test_imported_names_the_night_and_the_failures_and_links_there(project, send):
    _, page = send(junit("TestFail", "TestB", "TestC"), variant="Beta")
    assert "The run is in the night of 1 Mar 2023, under Beta. 1 of 3 results failed." in page
    assert f'href="{project.url("night", "2023-03-01")}"' in page


def test_every_road_is_listed_with_who_and_which_file(maintainer, project, send, tmp_path, monkeypatch):
    send(junit("TestA", name="<b>by hand.xml"))
    secret = Token.objects.issue(project=project, name="nightly")
    answer = maintainer.post(
        "/api/v1/projects/provider/runs",
        {"file": junit("TestFail", name="by-curl.xml")},
        headers={"Authorization": f"Bearer {secret}"},
    ).json()
    assert (answer["night"], answer["failed"]) == ("2023-03-01", 1)
    assert answer["url"].endswith("/p/provider/nights/2023-03-01/")
    (tmp_path / "typed.xml").write_bytes(junit("TestC").read())
    monkeypatch.setenv("USER", "deploy")
    call_command("import_results", tmp_path / "typed.xml", project="provider", stderr=(told := StringIO()))
    assert "/p/provider/nights/2023-03-01/" in told.getvalue()

    for route in ("uploads", "runs"):
        page = maintainer.get(project.url(route)).text.replace("<wbr>", "")
        for words in ("maria, in the browser", "API token “nightly”", "deploy, on the command line"):
            assert words in page
        for name in ("&lt;b&gt;by hand.xml", "by-curl.xml", "typed.xml"):
            assert name in page
    assert not Upload.objects.due().exists()


def test_runs_are_found_by_id_night_variant_and_upload(maintainer, project, send):
    first, _ = send(junit("TestA"), run_id="nightly-7", variant="GA")
    send(junit("TestA", stamp="2023-04-02T02:00:00"), run_id="8", variant="Beta")
    for query in ({"q": "LY-7"}, {"q": "2023-03"}, {"variant": "GA"}, {"upload": first.pk}):
        assert [run.ci_id for run in maintainer.get(project.url("runs", **query)).context["rows"]] == [
            "nightly-7"
        ]
    assert maintainer.get(project.url("runs", q="\0", upload="9" * 30)).status_code == 200


@pytest.mark.parametrize("what", ["run", "upload"])
def test_removing_asks_first_and_a_second_click_is_no_error(maintainer, project, send, what):
    send(junit("TestA"), variant="Beta")
    upload, _ = send(junit("TestA", "TestFail", stamp="2062-03-01T02:00:00"), variant="Btea")
    address = project.url(f"remove_{what}", upload.pk if what == "upload" else upload.runs.get().pk)
    question = maintainer.post(address)
    assert "2, of which 1 failed" in question.text
    assert project.runs.count() == 2

    other_tab = maintainer.post(address)
    for _ in range(2):
        assert "Removed 1 run and 2 results." in press_the_button(maintainer, address, question).text
    assert "already been removed" in press_the_button(maintainer, address, other_tab).text
    assert (project.variants.get().name, project.tests.get().name) == ("Beta", "TestA")
    assert "<h1>Removed" in maintainer.get(f"/upload/{upload.key}/").text
    assert (
        "Stored 2 results" in send(junit("TestA", "TestFail", stamp="2062-03-01T02:00:00"), variant="Btea")[1]
    )


def test_removing_one_shard_keeps_the_others(maintainer, project, send):
    send(junit("TestA"), run_id="7")
    upload, _ = send(junit("TestFail"), run_id="7")
    assert "taken out of run 7" in maintainer.get(project.url("remove_upload", upload.pk)).text
    maintainer.post(project.url("remove_upload", upload.pk), CONFIRMED)
    assert (Result.objects.get().test.name, project.nights.get().failures) == ("TestA", 0)


def test_a_run_whose_other_files_repeat_the_upload_goes_whole_after_a_warning(maintainer, project, send):
    upload, _ = send(junit("TestA"), run_id="7")
    send(junit("TestA", "TestB", stamp="2023-03-01T03:00:00"), run_id="7")
    assert "cannot be told apart" in maintainer.get(project.url("remove_upload", upload.pk)).text
    maintainer.post(project.url("remove_upload", upload.pk), CONFIRMED)
    assert not project.runs.exists()


def test_runs_that_a_longer_history_also_brought_stay_until_both_are_removed(maintainer, project, send):
    rows = ["run,started_at,suite,test,status,duration,message"]
    rows += [f"{number},2023-03-0{number}T02:00:00,tpu,TestA,passed,1," for number in (1, 2, 3)]
    short, longer, repeat = (
        send(SimpleUploadedFile("history.csv", "\n".join(rows[:end]).encode()))[0] for end in (3, 4, 4)
    )
    for upload, left in [(short, 3), (longer, 0), (repeat, 0)]:
        maintainer.post(project.url("remove_upload", upload.pk), CONFIRMED)
        assert project.runs.count() == left


@pytest.mark.parametrize("what", ["run", "upload"])
def test_correcting_shows_the_change_before_it_makes_it(maintainer, project, send, what):
    project.time_zone = "Asia/Tokyo"
    project.save()
    upload, _ = send(junit("TestFail", stamp="2062-03-01T02:00:00"), variant="Btea")
    address = project.url(f"correct_{what}", upload.pk if what == "upload" else upload.runs.get().pk)
    assert 'value="2062-03-01T02:00"' in maintainer.get(address).text
    question = maintainer.post(address, {"started_at": "2023-03-01T02:00", "variant": "Beta", **CONFIRMED})
    assert "1 Mar 2062 → 1 Mar 2023" in question.text
    assert project.runs.get().night == date(2062, 3, 1)

    for _ in range(2):
        assert press_the_button(maintainer, address, question).status_code == 200
    assert list(project.nights.values_list("date", "variant__name", "failures")) == [(FIRST_NIGHT, "Beta", 1)]
    assert project.variants.count() == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"started_at": "yesterday"}, "not an ISO 8601 time"),
        ({"started_at": "0001-01-01T00:00"}, "outside the years"),
        ({"variant": "beta"}, "would have run 7 twice"),
        ({"variant": "a\tb"}, "printable"),
    ],
)
def test_a_bad_correction_names_its_cause_and_changes_nothing(maintainer, project, send, fields, cause):
    send(junit("TestA"), run_id="7", variant="Beta")
    run = send(junit("TestA"), run_id="7", variant="Btea")[0].runs.get()
    form = {"started_at": "2023-03-05T02:00", "variant": "Btea", "seen": "", **fields}
    assert cause in maintainer.post(project.url("correct_run", run.pk), form).text
    assert project.runs.get(variant__name="Btea").night == FIRST_NIGHT


def test_remove_run_names_what_it_cannot_find_or_tell_apart(project):
    for variant in ("Beta", "Btea"):
        store(
            project, ReportedRun(attempts("TestA", "C"), id="7", variant=variant, started_at=at(FIRST_NIGHT))
        )
    for run, variant, cause in [("8", "", "no run “8”"), ("7", "", "--variant"), ("7", "GA", "no variant")]:
        with pytest.raises(CommandError, match=cause):
            call_command("remove_run", run, project="provider", variant=variant)
    call_command("remove_run", "7", project="provider", variant="btea")
    assert list(project.nights.values_list("variant__name", "failures")) == [("Beta", 1)]
    assert project.variants.count() == 1


def test_a_removed_build_is_forgotten_by_its_source_whose_variant_stays(project):
    run = store(project, ReportedRun(attempts("TestA", "C"), id="7"), origin="jenkins:ci").runs[0]
    source = Source.objects.create(project=project, variant=run.variant, kind="jenkins", since=FIRST_NIGHT)
    build = source.builds.create(
        ci_id="7", queued_at=run.started_at, state="loaded", run_pks=[run.pk], already_read={"7": "all"}
    )
    call_command("remove_run", "7", project="provider")
    build.refresh_from_db()
    assert (build.run_pks, build.already_read) == ([], {})
    assert project.variants.get() == source.variant
