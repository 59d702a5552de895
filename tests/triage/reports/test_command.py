import pytest
from django.core.management import CommandError, call_command

from tests.triage.reports.arrangements import DUE, subscribe
from tests.triage.reports.mail_server import parse, part
from triage.models import Project
from triage.reports.models import Mail


def test_with_no_mail_server_the_demo_is_written_as_an_eml_file(site):
    site.run("demo")
    done = site.run("send_reports", "--to", "team@example.com")
    [file] = (site.home / "mail").iterdir()
    message = parse(file.read_bytes())
    assert (file.suffix, message["To"]) == (".eml", "team@example.com")
    assert message["Subject"].startswith("demo: ") and "failure rate" in message["Subject"]
    assert "made-up data" in part(message, "html")
    assert "List-Unsubscribe" not in message
    assert str(file.parent) in done.stderr


def test_it_sends_what_is_due_once_and_only_for_the_named_project(project, clock, smtp, capsys):
    subscribe(project)
    subscribe(Project.objects.create(name="other"), "other@example.com")
    clock.move_to(DUE)
    for _ in range(2):
        call_command("send_reports", project="provider")
    assert smtp.recipients == ["team@example.com"]
    assert capsys.readouterr().err == "No report is due.\n"


def test_a_refusal_fails_the_command_with_its_cause(project, smtp, capsys):
    smtp.answer = "451 Try later"
    with pytest.raises(CommandError, match="1 report of 1 could not be sent"):
        call_command("send_reports", to="team@example.com")
    assert "451 Try later" in capsys.readouterr().err
    assert not Mail.objects.exclude(next_attempt_at=None).exists()


@pytest.mark.parametrize(
    "address", ["", "team", "a@example.com\nBcc: b@example.com", "a" * 300 + "@example.com"]
)
def test_a_bad_address_is_refused(project, address):
    with pytest.raises(CommandError, match="--to needs one e-mail address"):
        call_command("send_reports", to=address)


def test_it_needs_a_project(db):
    with pytest.raises(CommandError, match="no project"):
        call_command("send_reports", to="team@example.com")
