"""The installed package, outside the checkout. It is slow, so it runs only when it is named:

pytest tests/package/check_installed.py
"""

import subprocess
import sys
import zipfile

import pytest

from tests.main_job import do_the_main_job
from tests.shared_data import CHECKOUT


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


def test_the_wheel_holds_every_file_of_the_two_packages_and_no_other_folder(wheel):
    tracked = subprocess.check_output(["git", "ls-files", "ingest", "triage"], cwd=CHECKOUT, text=True)
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed >= set(tracked.splitlines())
    assert {name.split("/")[0] for name in packed} == {"ingest", "triage"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serve_does_the_main_job(source, wheel, environment, site, page):
    python = environment / "bin/python"
    pip(python, "uninstall", "--yes", "flake-triage")
    pip(python, "install", wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}")
    site.command = [str(environment / "bin/flake-triage")]
    site.env.pop("PYTHONPATH", None)
    del site.env["DJANGO_SETTINGS_MODULE"]
    site.serve()
    do_the_main_job(site, page)
