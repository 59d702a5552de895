"""What the time that a timed-out test takes to pass says about its limit."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from triage.findings.waits import Judgement, Pass, Reading, cut_off, judge_wait, share_used
from triage.web.signatures.ending import Trial


def judge_limit(trials: Sequence[Trial], limit: float, stopped_after: date | None) -> Judgement | None:
    """As the timeouts page judges it. None if the passes leave it unclear."""
    timed_out: dict[int, list[float]] = defaultdict(list)
    for trial in trials:
        if trial.struck and trial.duration:
            timed_out[trial.series_id].append(trial.duration)
    cut_offs = {series_id: cut_off(durations, limit) for series_id, durations in timed_out.items()}
    passes = [
        Pass(trial.night, trial.series_id, trial.duration, share_used(trial.duration, end, limit))
        for trial in trials
        if trial.passed and trial.duration and (end := cut_offs.get(trial.series_id))
    ]
    judgement = judge_wait(passes, stopped_after, limit_known=True)
    return None if judgement.reading is Reading.UNCLEAR else judgement
