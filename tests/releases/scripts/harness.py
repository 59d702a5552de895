"""What the scripts share. Each runs in a process of its own, on the code that PYTHONPATH names."""

import gc
import json
import os
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import django
from django.core.management import call_command

CODE = Path(os.environ["PYTHONPATH"]).resolve()
PACKAGES = ("triage", "ingest")

contacts = []


def refuse_the_network(event, arguments):
    """PostgreSQL is still reached, as its driver connects from C."""
    if event in ("socket.connect", "socket.sendto") or (
        event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost")
    ):
        contacts.append(arguments)  # in case the caller swallows the error
        raise OSError(f"No host may be contacted: {arguments}")


def start():
    gc.set_threshold(100_000)
    sys.addaudithook(refuse_the_network)
    django.setup()


def answer(work):
    given = json.load(sys.stdin)
    with redirect_stdout(sys.stderr):
        result = work(given)
    assert not contacts, contacts
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in (*PACKAGES, "tests") and getattr(module, "__file__", None):
            assert Path(module.__file__).resolve().is_relative_to(CODE), f"{module} is not from {CODE}"
    json.dump(result, sys.stdout, default=str)


def output_of(*command):
    out = StringIO()
    with redirect_stdout(out):
        call_command(*command, stdout=out, stderr=StringIO())
    return out.getvalue()
