import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import requests
from playwright.sync_api import expect

from tests.browsing import set_up_first_admin
from tests.programs import is_listening, is_running, wait_for


def test_a_new_site_sets_up_its_admin_once_and_offers_three_ways_in(new_site, page):
    new_site.serve()
    assert "/accounts/login/" in requests.get(new_site.url, timeout=30).url

    set_up_first_admin(page, new_site)
    expect(page.get_by_role("link", name="Connect a CI server")).to_be_visible()
    expect(page.get_by_role("link", name="Upload results")).to_be_visible()
    expect(page.get_by_role("button", name="Load the demo")).to_be_visible()
    assert requests.get(new_site.setup_link, timeout=30).status_code == 404


def test_ctrl_c_stops_the_web_server_the_worker_and_the_scheduler(site):
    serve = site.serve()
    children = re.findall(r"started \(pid=(\d+)\)", site.log.read_text())
    serve.send_signal(signal.SIGINT)
    assert serve.wait(60) == 0
    assert len(children) == 3
    assert not any(Path(f"/proc/{pid}").exists() for pid in children)
    assert not is_listening(urlsplit(site.url).port)


def test_killing_serve_frees_the_port_and_stops_its_children(site):
    serve = site.serve()
    children = re.findall(r"started \(pid=(\d+)\)", site.log.read_text())
    serve.kill()
    wait_for(lambda: not any(map(is_running, children)), "the children to stop")
    assert len(children) == 3
    assert not is_listening(urlsplit(site.url).port)


def test_a_listing_ends_quietly_when_its_reader_has_seen_enough(site):
    rows = "".join(f"1,2023-03-01,tpu,TestAccNode{number},passed\n" for number in range(3000))
    (site.folder / "history.csv").write_text(f"run,started_at,suite,test,status\n{rows}")
    site.run("import_results", "history.csv", "--project", "provider")
    rates = shlex.join([*site.command, "rates", "--project", "provider", "--format", "csv"])
    done = subprocess.run(f"{rates} | head -n 1", shell=True, env=site.env, capture_output=True, text=True)
    assert (done.stdout[:11], done.stderr) == ("suite,test,", "")


def test_a_command_ends_quietly_on_ctrl_c(site):
    done = site.run("shell", "-v0", "-c", "raise KeyboardInterrupt", check=False)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_port_that_is_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert site.start("serve", "--port", taken.getsockname()[1]).wait(120) != 0
    assert "Try another --port" in site.log.read_text()


def test_an_unknown_project_is_an_error_that_names_it(site):
    done = site.run("rates", "--project", "nope", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no project named “nope”" in done.stderr
