"""Replays the real histories as pull requests, beside the rule that looks only at a test's name.

Each run is checked against the runs before it, and only then stored. Its real failures should be excused,
though some truly were new. It is then checked again with regressions planted in it, which should be caught.
"""

import json
import os
import sys
from collections import Counter, defaultdict, deque
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.benchmarks.measuring import printed_by
from tests.benchmarks.regressions import regression
from tests.installation import Installation
from tests.shared_data import SHARED

HISTORIES = ("azure", "alibaba", "pgbouncer")
VERDICTS = ("healthy", "flaky", "broken")
PLANTED_IN_EACH = 3  # tests of each verdict, in each run
LATELY = timedelta(weeks=12)
WHOLE, LAST = "whole history", "last 12 weeks"


class NameRule:
    """Excuses any failure of a test that failed in the last 28 nights."""

    def __init__(self):
        self._nights = deque(maxlen=28)

    def excuses(self, name):
        return any(name in failed for _, failed in self._nights)

    def learn(self, night, names):
        if not self._nights or self._nights[-1][0] != night:
            self._nights.append((night, set()))
        self._nights[-1][1].update(names)


def victims(project, run, chance):
    """Some of the run's tests, with the verdict that each had before it."""
    in_run, by_verdict = {attempt[:2] for attempt in run.attempts}, defaultdict(list)
    for verdict, *name in project.series.order_by("pk").values_list("verdict", "test__suite", "test__name"):
        if tuple(name) in in_run:
            by_verdict[verdict].append(tuple(name))
    return {
        name: verdict
        for verdict in VERDICTS
        for name in chance.sample(by_verdict[verdict], min(PLANTED_IN_EACH, len(by_verdict[verdict])))
    }


def replay():
    from ingest.formats import read_paths
    from tests.histories import store
    from triage.checks import Standing, check_results
    from triage.models import Project
    from triage.reported import Status

    history = os.environ["HISTORY"]
    runs = sorted(read_paths(list(SHARED.glob(f"history/*{history}*/*.gz"))), key=lambda run: run.started_at)
    project, rule, chance = Project.objects.create(name=history), NameRule(), Random(history)
    counts, missed = defaultdict(Counter), Counter()

    def count(run, row, ours, by_name):
        for span in (WHOLE, LAST)[: 1 + (run.started_at > runs[-1].started_at - LATELY)]:
            counts[f"{span}: {row}"].update(all=1, ours=ours, by_name=by_name)

    for run in runs:
        real = check_results(project, [run]).failures
        for each in real:
            excused = each.judgement.status is not Standing.NEW
            count(run, "real failures excused", excused, rule.excuses((each.suite, each.test)))
            if excused:
                count(run, "of those, by name only", each.judgement.name_only, True)
        chosen = victims(project, run, chance)
        planted = [
            attempt._replace(status=Status.FAILED, message=regression(chance, history == "pgbouncer"))
            for attempt in run.attempts
            if attempt[:2] in chosen
        ]
        for each in check_results(project, [replace(run, attempts=planted)]).failures if planted else ():
            name, caught = (each.suite, each.test), each.judgement.status is Standing.NEW
            count(run, f"planted in {chosen[name]} tests, caught", caught, not rule.excuses(name))
            missed[f"{each.judgement.status}: {each.message.title}"] += not caught
        store(project, run)
        rule.learn(project.night_of(run.started_at), [(each.suite, each.test) for each in real])
    print(json.dumps({"counts": counts, "missed": (+missed).most_common()}))


def main():
    if not SHARED.is_dir():
        sys.exit("This needs the histories in ../shared.")
    for history in sys.argv[1:] or HISTORIES:
        with TemporaryDirectory() as folder, Installation(Path(folder), migrated=True) as site:
            site.env["HISTORY"] = history
            found = printed_by(site, "checks", "replay")
        print(f"\n{history:52} {'of':>6} {'check':>15} {'name rule':>15}")
        for row, counts in sorted(found["counts"].items()):
            shares = (f"{counts[who]:7,} {counts[who] / counts['all']:7.1%}" for who in ("ours", "by_name"))
            print(f"{row:52} {counts['all']:6,}", *shares, flush=True)
        for what, count in found["missed"]:
            print(f"  missed {count:3}, as {what}")


if __name__ == "__main__":
    main()
