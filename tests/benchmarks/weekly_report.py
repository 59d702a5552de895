"""Building the weekly report at 1,000 nights against 100. An argument lowers the number of tests."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import large_project
from tests.benchmarks.measuring import import_cost, report
from tests.installation import Installation


def print_seconds():
    """Runs inside an installation. Processor time, and never from the cache."""
    from django.contrib.auth.models import User
    from django.core.cache import cache

    from triage.models import Project
    from triage.reports.rendering import build_report
    from triage.reports.scope import Scope
    from triage.reports.weeks import Week

    project, owner = Project.objects.get(), User.objects.create_user("maintainer")
    project.owners.create(user=owner, suite="service1*")

    def seconds(scope):
        cache.clear()
        started = time.process_time()
        build_report(scope, Week(project.latest_night))
        return time.process_time() - started

    scopes = {"whole project": Scope(project), "own tests": Scope(project, owner=owner)}
    print(json.dumps({name: min(seconds(scope) for _ in range(3)) for name, scope in scopes.items()}))


def seconds_with(nights):
    with TemporaryDirectory() as folder, Installation(Path(folder)) as site:
        for start in range(nights - 100, -1, -100):
            import_cost(
                site, large_project.write_history(site.folder / "part.csv", range(start, start + 100))
            )
        code = "from tests.benchmarks.weekly_report import print_seconds; print_seconds()"
        return json.loads(site.run("shell", "-v0", "-c", code).stdout)


def main():
    if len(sys.argv) > 1:
        del large_project.TESTS[int(sys.argv[1]) :]
    usual, tenfold = seconds_with(100), seconds_with(1000)
    for name in usual:
        report(f"Weekly report, {name}: tenfold / usual", tenfold[name], usual[name], "s", at_most=1.5)


if __name__ == "__main__":
    main()
