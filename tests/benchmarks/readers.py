"""Twenty readers on a running site while older history is imported, on SQLite and on PostgreSQL."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event

import requests

from tests.benchmarks.large_project import write_history
from tests.benchmarks.measuring import import_cost, printed_by
from tests.installation import Installation, scratch_database
from tests.postgres import throwaway_server

READERS = 20
STORED_NIGHTS, BACKFILL_PARTS, NIGHTS_IN_PART = 10, 3, 5
SECONDS_BETWEEN_PAGES = 0.5
PATIENCE = 60


def print_visit():
    """Runs inside an installation: every page's address, and a session for each reader."""
    from tests.benchmarks.pages import addresses, link_tickets, signed_in_client
    from triage.models import Project

    project = Project.objects.named("large")
    link_tickets(project, 30)
    sessions = [signed_in_client().cookies["sessionid"].value for _ in range(READERS)]
    print(json.dumps([list(addresses(project).values()), sessions]))


def read_until(finished, urls, session):
    """The seconds that each page took, and what went wrong."""
    times, errors = [], []
    for url in urls:
        if finished.wait(SECONDS_BETWEEN_PAGES):
            break
        started = time.perf_counter()
        try:
            answer = requests.get(
                url, cookies={"sessionid": session}, timeout=PATIENCE, allow_redirects=False
            )
            errors += [] if answer.status_code == 200 else [f"{answer.status_code} from {url}"]
        except requests.RequestException as error:
            errors.append(f"{error} from {url}")
        times.append(time.perf_counter() - started)
    return times, errors


def import_nights(site, first, count):
    import_cost(site, write_history(site.folder / "part.csv", range(first, first + count)))


def read_during_backfill(site):
    import_nights(site, 0, STORED_NIGHTS)
    paths, sessions = printed_by(site, "readers", "print_visit")
    site.serve()
    urls, finished = [site.url + path for path in paths], Event()
    with ThreadPoolExecutor(READERS) as pool:
        readers = [
            pool.submit(
                read_until, finished, islice(cycle(urls), place * len(urls) // READERS, None), session
            )
            for place, session in enumerate(sessions)
        ]
        try:
            for part in range(BACKFILL_PARTS):
                import_nights(site, STORED_NIGHTS + part * NIGHTS_IN_PART, NIGHTS_IN_PART)
        finally:
            finished.set()
    times = [seconds for reader in readers for seconds in reader.result()[0]]
    errors = [error for reader in readers for error in reader.result()[1]]
    return times, errors + [line for line in site.log.read_text().splitlines() if "ERROR" in line]


def errors_on(database, url):
    with TemporaryDirectory() as folder, Installation(Path(folder)) as site:
        site.env["DATABASE_URL"] = url
        times, errors = read_during_backfill(site)
        if not errors:
            site.log.unlink()  # or the installation would print it
    print(
        f"{READERS} readers during a backfill, {database}: {len(errors)} errors in {len(times)} pages "
        f"({'MISSED' if errors else 'met'}); median {median(times):.2f} s, slowest {max(times):.2f} s",
        flush=True,
    )
    return errors


def main():
    errors = errors_on("SQLite", "")
    with throwaway_server() as server, scratch_database(server) as url:
        errors += errors_on("PostgreSQL", url)
    sys.exit("\n".join(errors[:20]) or 0)


if __name__ == "__main__":
    main()
