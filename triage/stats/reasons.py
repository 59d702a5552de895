"""The sentence that goes with a verdict."""

from collections.abc import Mapping

from triage.lib.wording import day, short_commit
from triage.stats.verdicts import Standing, Verdict

# Below this failure rate, the change may have come many runs away from the first or last failure.
SHARP_RATE = 0.5
NOTABLE_STREAK = 4  # of failures, in a test that is still called flaky


def reason_for(standing: Standing, commits: Mapping[int, str]) -> str:
    """`commits` is by the id of a run, and needs only the runs on either side of the change."""
    sentences = [f"{standing.verdict.capitalize()} since {day(standing.since)}: {_grounds(standing)}."]
    if standing.run_before in commits and standing.first_run in commits:
        sentences += _about_commits(standing, commits[standing.run_before], commits[standing.first_run])
    if shift := standing.shift:
        sentences.append(f"Since {shift.since:%B %Y} only {shift.category.label.lower()} failures.")
    if standing.verdict == Verdict.BROKEN and standing.passes:
        sentences.append(f"It passed its {_last(standing.passes, 'run')}, too few to call it recovered.")
    if standing.verdict == Verdict.FLAKY and standing.failures_in_a_row >= NOTABLE_STREAK:
        sentences.append(f"It failed its {_last(standing.failures_in_a_row, 'run')}, so it may be breaking.")
    if standing.verdict == Verdict.NEW and standing.passes:
        sentences.append(f"It passed its {_last(standing.passes, 'run')}.")
    if standing.set_aside and standing.present.runs:
        sentences.append(f"An outage failed its {_last(standing.set_aside, 'run')}, left out here.")
    return " ".join(sentences)


def _grounds(standing: Standing) -> str:
    present, before = standing.present, standing.before
    if standing.verdict == Verdict.INACTIVE:
        last = standing.last_active
        return f"it last passed or failed on {day(last)}" if last else "it has never passed or failed"
    if not present.runs:
        return "it has only run during an outage"
    runs = f"{present.count} {'run' if present.runs == 1 else 'runs'}"
    after = f", after {before.count} before" if before.runs else ""
    match standing.verdict:
        case Verdict.BROKEN:
            return f"{runs}{after}"
        case Verdict.FLAKY:
            return f"{runs} failed ({present.percent}){after}"
        case Verdict.NEW:
            failed = {1: "once", 2: "twice"}.get(present.failures, f"{present.failures} times")
            span = f" in {present.runs:,} runs" if present.runs > present.failures else ""
            passes = f", after {before.runs:,} {'pass' if before.runs == 1 else 'passes'}" if after else ""
            return f"it failed {failed}{span}{passes}. It is too early to say more"
        case _:
            return f"{runs} failed{after}"


def _about_commits(standing: Standing, before: str, after: str) -> list[str]:
    recovered = standing.verdict == Verdict.RECOVERED
    if not (before and after and (recovered or standing.got_worse)):
        return []
    if before != after:
        was, now = ("bad", "good") if recovered else ("good", "bad")
        return [f"Last {was} commit {short_commit(before)}, first {now} {short_commit(after)}."]
    trouble = standing.before if recovered else standing.present
    if trouble.failures < SHARP_RATE * trouble.runs:
        return []
    change = "stopped" if recovered else "began"
    return [f"It {change} with no new commit (still {short_commit(after)}), which points outside the code."]


def _last(count: int, noun: str) -> str:
    return f"last {noun}" if count == 1 else f"last {count:,} {noun}s"
