"""The installed package, outside the checkout. It is slow, so it runs only when it is named:

pytest tests/package/check_installed.py
"""

import shutil
import subprocess
import sys
import zipfile

import pytest
from docker.utils.build import exclude_paths

from tests.installation import NETWORK_GUARD
from tests.main_job import do_the_main_job
from tests.shared_data import CHECKOUT
from tests.triage.reports.mail_server import parse, part

PACKAGES = {"ingest", "triage"}


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def build_wheel(source, folder):
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def copy_what_docker_sends(folder):
    patterns = (CHECKOUT / ".dockerignore").read_text().splitlines()
    for name in exclude_paths(str(CHECKOUT), patterns, dockerfile="docker/Dockerfile"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    assert (folder / "constraints.txt").exists(), "the Dockerfile names it"
    assert not (folder / "tests").exists()
    return folder


@pytest.fixture(scope="module")
def installables(tmp_path_factory):
    """What pip is given, for each way to install."""
    new = tmp_path_factory.mktemp
    return {
        "wheel": build_wheel(CHECKOUT, new("wheel")),
        "docker": build_wheel(copy_what_docker_sends(new("context")), new("wheel")),
        "git": f"git+{CHECKOUT.as_uri()}",
    }


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


@pytest.mark.parametrize("source", ["wheel", "docker"])
def test_the_wheel_holds_every_file_of_the_packages_and_every_template(source, installables):
    tracked = subprocess.check_output(["git", "ls-files", *PACKAGES, "templates"], cwd=CHECKOUT, text=True)
    expected = {f"triage/{name}" if name.startswith("templates/") else name for name in tracked.splitlines()}
    with zipfile.ZipFile(installables[source]) as archive:
        assert expected - set(archive.namelist()) == set()


@pytest.mark.parametrize("source", ["wheel", "docker", "git"])
def test_it_installs_only_its_packages_and_serves_pages_and_mail(
    source, installables, environment, new_site, page
):
    python = environment / "bin/python"
    pip(python, "uninstall", "--yes", "flake-triage")
    pip(python, "install", installables[source])
    [record] = environment.glob("lib/*/site-packages/flake_triage-*.dist-info/RECORD")
    installed = {line.split(",")[0] for line in record.read_text().splitlines()}
    installed.remove("../../../bin/flake-triage")
    assert {name.split("/")[0] for name in installed} == {*PACKAGES, record.parent.name}

    new_site.command = [str(environment / "bin/flake-triage")]
    new_site.env["PYTHONPATH"] = NETWORK_GUARD  # and not the checkout
    del new_site.env["DJANGO_SETTINGS_MODULE"]
    new_site.serve()
    do_the_main_job(new_site, page)

    new_site.run("send_reports", "--to", "team@example.com")
    [file] = (new_site.home / "mail").iterdir()
    message = parse(file.read_bytes())
    for kind in ("html", "plain"):
        assert "/p/provider/" in part(message, kind)
