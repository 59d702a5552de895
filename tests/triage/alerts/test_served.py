"""A night arrives build by build, while the webhook fails and a worker is killed."""

import os
import signal
import threading
from datetime import UTC, datetime, timedelta

import requests

from tests.loopback import Reply
from tests.programs import children_of, free_port, is_listening, wait_for
from tests.triage.alerts.webhook import VARIABLE

SUITES = ("tpu", "emr", "ecs")
SET_UP = f"""
from triage.models import Project, Token
project = Project.objects.get()
project.destinations.create(name="chat", url_env="{VARIABLE}")
print(Token.objects.issue(project=project, name="ci"))
"""
STATES = "from triage.alerts.models import Alert; print(*Alert.objects.values_list('state', flat=True))"


def test_exactly_one_message_arrives(site, hook):
    now = datetime.now(UTC)
    rows = [
        f"{suite}{days},{now - timedelta(days)},{suite},TestA,passed"
        for suite in SUITES
        for days in range(1, 9)
    ]
    (site.folder / "history.csv").write_text("\n".join(["run,started_at,suite,test,status", *rows]))
    site.run("import_results", "history.csv", "--project", "provider")
    token = site.run("shell", "-v", 0, "-c", SET_UP).stdout.strip()
    site.env[VARIABLE] = hook.apprise_url

    def upload(suite):
        failure = '<failure message="panic: nil map"/>' * (suite == "tpu")
        report = f'<testsuite><testcase classname="{suite}" name="TestA">{failure}</testcase></testsuite>'
        answer = requests.post(
            f"http://127.0.0.1:{port}/api/v1/projects/provider/runs",
            params={"run": suite, "started_at": now.isoformat()},
            files={"file": ("report.xml", report)},
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
        )
        assert answer.ok, answer.text

    held = threading.Event()

    def fail_and_then_hang(request):
        if len(hook.requests) == 2:
            held.set()
        return {1: Reply("", 500), 2: Reply(hang=20, drop=True)}.get(len(hook.requests))

    hook.fault, port = fail_and_then_hang, free_port()
    site.start("web", "--port", port)
    wait_for(lambda: is_listening(port), "the site")
    upload(SUITES[0])
    worker = site.start("worker", "--concurrency", 1)
    site.start("beat")
    for suite in SUITES[1:]:
        assert "No alert is due" in site.run("send_alerts").stderr
        upload(suite)
    assert held.wait(120)
    for pid in (worker.pid, *children_of(worker)):
        os.kill(pid, signal.SIGKILL)

    site.start("worker")
    wait_for(lambda: site.run("shell", "-v", 0, "-c", STATES).stdout == "sent\n", "the message")
    assert "No alert is due" in site.run("send_alerts").stderr
    assert [message["title"].partition(",")[0] for message in hook.messages] == ["Red: provider"]
