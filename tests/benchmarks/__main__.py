"""Runs every benchmark, or those named: `make bench ARGS="history one_file"`."""

import subprocess
import sys

BENCHMARKS = (
    "importing",
    "uploads",
    "serving",
    "history",
    "one_file",
    "readers",
    "search",
    "classifier",
    "verdicts",
    "worsening",
    "fix_verification",
    "checks",
    "check_speed",
    "formats",
)

failed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Did not finish: {', '.join(failed)}" if failed else 0)
