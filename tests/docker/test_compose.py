"""No image is built here. Compose reads its file, and the file's commands run as processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
import yaml

from tests.main_job import do_the_main_job
from tests.programs import Redis, free_port, program, wait_for
from tests.shared_data import CHECKOUT

OURS = ("web", "worker", "beat")


@pytest.fixture
def services(tmp_path):
    folder, port = shutil.copytree(CHECKOUT / "docker", tmp_path / "docker"), free_port()
    example = (folder / "example.env").read_text().replace("PASSWORD=", "PASSWORD=example")
    (folder / ".env").write_text(f"{example.replace(':8000', f':{port}')}TRIAGE_PORT={port}\n")
    resolved = subprocess.check_output([program("docker-compose"), "config"], cwd=folder)
    return yaml.safe_load(resolved)["services"]


def test_every_service_is_checked_and_ours_share_their_data_folder(services):
    assert set(services) == {*OURS, "postgres", "redis"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert services["web"]["volumes"] == services["worker"]["volumes"] == services["beat"]["volumes"]
    assert services["web"]["environment"]["TRIAGE_HOME"] in str(services["web"]["volumes"])
    assert [name for name, service in services.items() if "ports" in service] == ["web"]


def test_its_commands_do_the_main_job_and_pass_their_health_checks(services, site, postgres_url, page):
    site.command = []
    site.url = services["web"]["environment"]["TRIAGE_URL"]
    with Redis() as redis:
        stand_ins = {"DATABASE_URL": postgres_url, "REDIS_URL": redis.url, "TRIAGE_HOME": str(site.home)}
        site.env |= services["web"]["environment"] | stand_ins
        site.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{site.env['PATH']}"

        def is_healthy(name):
            return site.run(*services[name]["healthcheck"]["test"][1:], check=False).returncode == 0

        processes = []
        for name in OURS:
            assert not is_healthy(name)
            processes.append(site.start(*services[name]["command"]))
            wait_for(lambda name=name: is_healthy(name), name)
        assert requests.get(f"{site.url}/health/", timeout=30).status_code == 200
        do_the_main_job(site, page)
        for process in processes:
            process.terminate()
            process.wait(60)
