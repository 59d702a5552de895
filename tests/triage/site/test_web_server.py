import http.client
import io

import requests
from urllib3 import encode_multipart_formdata

from ingest.formats.limits import MAX_UPLOAD_BYTES
from tests.programs import children_of, free_port, wait_for

HISTORY = "run,started_at,suite,test,status\n1,2023-03-01,tpu,TestAccNode,passed\n"
ISSUE_TOKEN = """
from triage.models import Token, Project
print(Token.objects.issue(project=Project.objects.create(name="provider"), name="ci", can_upload=True))
"""


def test_web_announces_its_port_serves_from_several_processes_and_keeps_the_upload_limits(site):
    token = {"Authorization": f"Bearer {site.run('shell', '-v', 0, '-c', ISSUE_TOKEN).stdout.strip()}"}
    port = free_port()
    site.env["WEB_CONCURRENCY"] = "3"
    web = site.start("web", "--port", port)
    wait_for(lambda: len(children_of(web)) == 3, "three processes")
    url = f"http://127.0.0.1:{port}"
    assert f"is at {url}/" in site.log.read_text()
    assert site.log.read_text().count(f"{url}/accounts/setup/") == 1

    uploads = "/api/v1/projects/provider/runs"
    body, kind = encode_multipart_formdata({"file": ("history.csv", HISTORY)})
    in_chunks = requests.post(url + uploads, iter([body]), headers=token | {"Content-Type": kind}, timeout=60)
    assert in_chunks.ok, in_chunks.text
    assert [row["runs"] for row in site.rows("rates", "provider")] == [1]

    unread = requests.post(url + uploads, files={"file": io.BytesIO(bytes(30 * 1024**2))}, timeout=60)
    assert unread.status_code == 401
    assert requests.get(f"{url}/health/database/", {"q": "a" * 50_000}, timeout=60).ok

    too_large = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    too_large.request("POST", uploads, headers=token | {"Content-Length": MAX_UPLOAD_BYTES + 1})
    answer = too_large.getresponse()
    assert (answer.status, b"at most 2,048 MB" in answer.read()) == (413, True)
