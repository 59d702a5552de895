"""Ten times the usual history against the usual one."""

import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.large_project import USUAL_NIGHTS, write_history, write_junit
from tests.benchmarks.measuring import import_cost, median_cost, printed_by, report
from tests.installation import Installation

MORE_NIGHTS = 5
ROUNDS = 3
PAGE_AIM = 200  # milliseconds


def fill_tenfold(tenfold, folder):
    for start in range(9 * USUAL_NIGHTS, -1, -USUAL_NIGHTS):
        print(f"(storing the history from {start + USUAL_NIGHTS} nights ago)", file=sys.stderr)
        import_cost(tenfold, write_history(folder / "part.csv", range(start, start + USUAL_NIGHTS)))


def time_pages(usual, tenfold):
    # In turns, and the fastest counts, because a shared machine has slow minutes.
    rounds = [[printed_by(site, "pages", "print_times") for site in (usual, tenfold)] for _ in range(ROUNDS)]
    slow, usual_times = [], {}
    for name in rounds[0][0]:
        small_queries, large_queries = (measured[name][0] for measured in rounds[0])
        small, large = (
            min(timing for measured in of_a_site for timing in measured[name][1])
            for of_a_site in zip(*rounds, strict=True)
        )
        report(
            f"{name}, {large_queries} / {small_queries} queries",
            large,
            small,
            "ms",
            at_most=2 if "long span" in name else 1.2,
        )
        usual_times[name] = small
        if large >= PAGE_AIM:
            slow.append(name)
    report(
        "The weekly report / the inbox", usual_times["weekly report"], usual_times["inbox"], "ms", at_most=2
    )
    print(f"{PAGE_AIM} ms or more at ten times the history: {', '.join(slow) or 'none'}")


def time_one_more_night(usual, tenfold, folder):
    pairs = []
    for ahead in range(1, MORE_NIGHTS + 1):
        night = write_junit(folder / "night.xml", -ahead)
        pairs.append([import_cost(site, night) for site in (usual, tenfold)])
    small, large = map(median_cost, zip(*pairs, strict=True))
    report("One more night, tenfold / usual: time", large.seconds, small.seconds, "s", at_most=1.5)
    report("One more night, tenfold / usual: memory", large.megabytes, small.megabytes, "MB", at_most=1.5)


def main():
    with ExitStack() as stack:
        folder, *homes = (Path(stack.enter_context(TemporaryDirectory())) for _ in range(3))
        usual, tenfold = (stack.enter_context(Installation(home)) for home in homes)
        usual.run("migrate")
        import_cost(usual, write_history(folder / "usual.csv", range(USUAL_NIGHTS)))
        fill_tenfold(tenfold, folder)
        # Before tickets are linked: verifying them costs both sizes the same, and would flatter the ratio.
        time_one_more_night(usual, tenfold, folder)
        print("Pages with 300 open tickets, tenfold / usual:", flush=True)
        time_pages(usual, tenfold)


if __name__ == "__main__":
    main()
