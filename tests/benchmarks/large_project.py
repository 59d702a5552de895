"""A seeded project of the usual size: 10,000 results a night from 100 builds, 3% of them failing.

1% of tests are broken and 6% fail one run in four, a different set every 60 nights, and any test fails one
run in 200. Most messages have ids of their own, so nearly every failure has to be classified.
"""

import csv
from datetime import date, timedelta
from random import Random
from xml.sax.saxutils import escape

from triage.demo import messages

SUITES, TESTS_IN_SUITE = 100, 100
USUAL_NIGHTS = 100
NIGHTS_IN_ERA = 60
LAST_NIGHT = date(2026, 6, 25)
MESSAGES = [
    text for name, text in vars(messages).items() if name.isupper() and name not in ("STEP", "BARE_APPLY")
]
TESTS = [
    (f"service{suite}", f"TestAccService{suite}Resource{number // 10}_case{number}")
    for suite in range(SUITES)
    for number in range(TESTS_IN_SUITE)
]


def night_results(ago):
    """Suite, test, status, duration and message of each result, `ago` nights before the last."""
    era, night = Random(f"era {(ago + 20) // NIGHTS_IN_ERA}"), Random(f"night {ago}")
    for suite, test in TESTS:
        health, usual_message = era.random(), era.choice(MESSAGES)
        seconds = round(night.uniform(20, 900), 2)
        if night.random() < (1 if health < 0.01 else 0.25 if health < 0.07 else 0):
            yield suite, test, "failed", seconds, messages.filled_in(usual_message, night)
        elif night.random() < 0.005:
            yield suite, test, "failed", seconds, messages.filled_in(night.choice(MESSAGES), night)
        else:
            yield suite, test, "passed", seconds, ""


def write_history(path, nights_ago):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", "started_at", "suite", "test", "status", "duration", "message"])
        for ago in sorted(nights_ago, reverse=True):
            night = LAST_NIGHT - timedelta(days=ago)
            writer.writerows((f"{row[0]}-{night}", f"{night}T02:00:00Z", *row) for row in night_results(ago))
    return path


def write_junit(path, ago):
    with path.open("w") as file:
        file.write(f'<testsuite name="nightly" timestamp="{LAST_NIGHT - timedelta(days=ago)}T02:00:00Z">\n')
        for suite, test, status, seconds, message in night_results(ago):
            failure = f"<failure>{escape(message)}</failure>" if status == "failed" else ""
            file.write(f'<testcase classname="{suite}" name="{test}" time="{seconds}">{failure}</testcase>\n')
        file.write("</testsuite>\n")
    return path
