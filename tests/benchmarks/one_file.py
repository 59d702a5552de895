"""One JUnit file of 10,000 tests, from command to pages ready, beside `allure generate`."""

import compileall
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.large_project import write_junit
from tests.benchmarks.measuring import cost_of, import_cost, median_cost, report
from tests.installation import Installation
from tests.shared_data import CHECKOUT

ALLURE = "allure@3.18.0"
REPEATS = 5


def time_both(tools, results):
    with TemporaryDirectory() as scratch, Installation(Path(scratch)) as site:
        site.run("migrate")
        allure = [tools / "node_modules/.bin/allure", "generate", results, "--output", "report"]
        return import_cost(site, results), cost_of(allure, cwd=scratch)


def main():
    if not shutil.which("npm"):
        sys.exit("This needs npm, to install Allure.")
    for package in ("triage", "ingest"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)  # as pip does, whatever Python is set to cache
    with TemporaryDirectory() as tools, TemporaryDirectory() as results:
        subprocess.run(["npm", "install", "--silent", "--prefix", tools, ALLURE], check=True)
        write_junit(Path(results) / "report.xml", 0)
        pairs = [time_both(Path(tools), results) for _ in range(REPEATS)]
    ours, theirs = map(median_cost, zip(*pairs, strict=True))
    report("One JUnit file / allure generate", ours.seconds, theirs.seconds, "s", at_most=1 / 3)


if __name__ == "__main__":
    main()
