"""Python runs this at the start of each command of an Installation, which puts this folder on PYTHONPATH."""

import os
from pathlib import Path

import network_guard


def note_refusal(host):
    with Path(os.environ["TEST_REFUSED_HOSTS_FILE"]).open("a") as file:
        print(host, file=file)


network_guard.install(note_refusal)
