"""A night sent to a running site as 100 uploads, against the same night as one."""

import time
from datetime import timedelta
from itertools import count
from statistics import median

import requests

from tests.benchmarks.importing import empty_site
from tests.benchmarks.large_project import LAST_NIGHT, TESTS_IN_SUITE, write_history, write_junit
from tests.benchmarks.measuring import import_cost, printed_by, report

STORED_NIGHTS, ROUNDS = 30, 3


def print_token():
    from triage.models import Project, Token

    print(f'"{Token.objects.issue(project=Project.objects.named("large"), name="benchmark")}"')


def link_300_tickets():
    from tests.benchmarks.pages import link_tickets
    from triage.models import Project

    link_tickets(Project.objects.named("large"))
    print("null")


def seconds_to_send(site, token, ahead, cases_an_upload):
    """Until a read through the API has found the night counted."""
    opening, *cases, _ = (
        write_junit(site.folder / "night.xml", -ahead)
        .read_text()
        .replace("\n<testcase", "\0<testcase")
        .replace("\n</testsuite>", "\0")
        .split("\0")
    )
    api, headers = f"{site.url}/api/v1/projects/large", {"Authorization": f"Bearer {token}"}
    started = time.perf_counter()
    for first in range(0, len(cases), cases_an_upload):
        body = "".join([opening, *cases[first : first + cases_an_upload], "</testsuite>"])
        sent = requests.post(
            f"{api}/runs?run={ahead}-{first}", files={"file": ("a.xml", body)}, headers=headers
        )
        assert sent.ok, sent.text
    night = LAST_NIGHT + timedelta(ahead)
    assert requests.get(f"{api}/failures?since={night}&limit=1", headers=headers).json()["items"]
    return time.perf_counter() - started


def main():
    with empty_site() as site:
        import_cost(site, write_history(site.folder / "history.csv", range(STORED_NIGHTS)))
        token, nights = printed_by(site, "uploads", "print_token"), count(1)
        site.serve()
        seconds_to_send(site, token, next(nights), 10_000)  # the processes load what they need
        for tickets in ("no tickets", "300 tickets"):
            if tickets != "no tickets":
                printed_by(site, "uploads", "link_300_tickets")
            sizes = (TESTS_IN_SUITE, 10_000)
            rounds = [
                [seconds_to_send(site, token, next(nights), size) for size in sizes] for _ in range(ROUNDS)
            ]
            report(
                f"A night as 100 uploads / as one, {tickets}",
                *map(median, zip(*rounds, strict=True)),
                "s",
                at_most=5,
            )
        site.log.unlink()  # or the installation would print it


if __name__ == "__main__":
    main()
