"""The releases whose data and interface today's code must keep, and a way to run their own code."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.shared_data import CHECKOUT

SCRIPTS = Path(__file__).parent / "scripts"


class Release(NamedTuple):
    commit: str
    site_builder: str  # a script that is written against that commit's code


RELEASES = [
    Release("b59c2f3", "build_first_site.py"),
]


def unpack(release, folder):
    git = ["git", "-C", str(CHECKOUT)]
    has_commit = [*git, "cat-file", "-e", f"{release.commit}^{{commit}}"]
    if not shutil.which("git") or subprocess.run(has_commit, capture_output=True).returncode:
        pytest.skip(f"The git history that holds release {release.commit} is absent.")
    archive = subprocess.run([*git, "archive", release.commit], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def run_script(name, code, installation, given=None):
    """Runs a script on the code in the folder `code`. It is handed `given`, and answers in JSON."""
    done = subprocess.run(
        [sys.executable, SCRIPTS / name],
        input=json.dumps(given),
        env=installation.env | {"PYTHONPATH": str(code), "REDIS_URL": "", "EMAIL_URL": ""},
        cwd=installation.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
