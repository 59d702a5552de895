from tests.histories import store
from triage.models import Message, Result
from triage.reported import ReportedAttempt, ReportedRun, Status


def test_nul_bytes_and_half_surrogates_are_replaced(project):
    store(
        project,
        ReportedRun([ReportedAttempt("s\x00", "Test\ud83d", Status.FAILED, message="a\x00b")], id="\x00"),
    )
    assert (Message.objects.get().text, project.tests.get().name) == ("a\ufffdb", "Test\ufffd")


def test_secrets_are_masked_before_they_are_stored(project):
    message = "Error: 403 from the API\nAuthorization: Bearer abcdef0123456789abcdef0123456789"
    store(project, ReportedRun([ReportedAttempt("s", "TestA", Status.FAILED, message=message)]))
    assert "abcdef0123456789" not in str(list(Message.objects.values()))


def test_a_skips_reason_is_kept(project):
    store(project, ReportedRun([ReportedAttempt("s", "TestA", Status.SKIPPED, message="see b/261834151")]))
    assert Result.objects.get().message.text == "see b/261834151"


def test_a_very_long_name_is_kept_whole(project):
    name = "".join(f"case{number}" for number in range(2000))
    store(project, ReportedRun([ReportedAttempt("s", name, Status.PASSED)]))
    assert project.tests.get().name == name


def test_only_web_addresses_become_links(project):
    attempt = ReportedAttempt("s", "TestA/b c", Status.PASSED, log_url="file:///log.txt")
    store(
        project,
        ReportedRun([attempt], url="javascript:void(0)", log_url="https://logs.example.com/{test}.txt"),
    )
    assert project.runs.get().url == ""
    assert Result.objects.get().debug_log_url == "https://logs.example.com/TestA%2Fb%20c.txt"
