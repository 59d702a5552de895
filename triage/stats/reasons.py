"""The sentence that goes with a verdict."""

from collections.abc import Mapping

from triage.lib.wording import counted, day, plural, short_commit
from triage.stats.stopping import Commits
from triage.stats.verdicts import Assessment, Verdict

# Below this failure rate, the trouble may have begun many runs before the first failure.
SHARP_RATE = 0.5
NOTABLE_STREAK = 4  # of failures, in a test that is still called flaky


def reason_for(assessment: Assessment, commits: Mapping[int, str], stop: Commits | None = None) -> str:
    """`commits` is by the id of a run, and needs only the runs on either side of the change.

    `stop` is what `commits_at_stop` says of a recovered test.
    """
    sentences = [f"{assessment.verdict.capitalize()} since {day(assessment.since)}: {_grounds(assessment)}."]
    if assessment.run_before in commits and assessment.first_run in commits:
        sentences += _about_commits(
            assessment, commits[assessment.run_before], commits[assessment.first_run], stop
        )
    if shift := assessment.shift:
        sentences.append(f"Since {shift.since:%B %Y} only {shift.category.label.lower()} failures.")
    if assessment.verdict == Verdict.BROKEN and assessment.passes:
        sentences.append(f"It passed its {_last(assessment.passes, 'run')}, too few to call it recovered.")
    if assessment.verdict == Verdict.FLAKY and assessment.failures_in_a_row >= NOTABLE_STREAK:
        sentences.append(
            f"It failed its {_last(assessment.failures_in_a_row, 'run')}, so it may be breaking."
        )
    if assessment.verdict == Verdict.NEW and assessment.passes:
        sentences.append(f"It passed its {_last(assessment.passes, 'run')}.")
    if assessment.set_aside and assessment.present.runs:
        sentences.append(f"An outage failed its {_last(assessment.set_aside, 'run')}, left out here.")
    return " ".join(sentences)


def _grounds(assessment: Assessment) -> str:
    present, before = assessment.present, assessment.before
    if assessment.verdict == Verdict.INACTIVE:
        last = assessment.last_active
        return f"it last passed or failed on {day(last)}" if last else "it has never passed or failed"
    if not present.runs:
        return "it has only run during an outage"
    runs = f"{present.count} {plural(present.runs, 'run')}"
    after = f", after {before.count} before" if before.runs else ""
    match assessment.verdict:
        case Verdict.BROKEN:
            return f"{runs}{after}"
        case Verdict.FLAKY:
            return f"{runs} failed ({present.percent}){after}"
        case Verdict.NEW:
            failed = {1: "once", 2: "twice"}.get(present.failures, f"{present.failures} times")
            span = f" in {present.runs:,} runs" if present.runs > present.failures else ""
            passes = f", after {counted(before.runs, 'pass|passes')}" if after else ""
            return f"it failed {failed}{span}{passes}. It is too early to say more"
        case _:
            return f"{runs} failed{after}"


def _about_commits(assessment: Assessment, before: str, after: str, stop: Commits | None) -> list[str]:
    recovered = assessment.verdict == Verdict.RECOVERED
    if not (before and after and (recovered or assessment.got_worse)):
        return []
    if before != after:
        was, now = ("bad", "good") if recovered else ("good", "bad")
        return [f"Last {was} commit {short_commit(before)}, first {now} {short_commit(after)}."]
    present = assessment.present
    if not ((stop and stop.are_same) if recovered else present.failures >= SHARP_RATE * present.runs):
        return []
    change = "stopped" if recovered else "began"
    return [f"It {change} with no new commit (still {short_commit(after)}), which points outside the code."]


def _last(count: int, noun: str) -> str:
    return f"last {noun if count == 1 else counted(count, noun)}"
