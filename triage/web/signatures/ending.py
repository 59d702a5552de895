"""Whether a signature has stopped, and whether the code changed when it did."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from triage.figures.trends import RECENT_NIGHTS
from triage.models import Result, Signature
from triage.reported.outcomes import COUNTED, Outcome
from triage.stats.stopping import HABIT_NIGHTS, has_stopped, quiet_at_end
from triage.web.signatures.affected import Strikes
from triage.web.signatures.span import Span

MOST_SERIES_WATCHED = 30
STEADY_RUNS = 3


class Trial(NamedTuple):
    """A counted result of a test that the signature strikes."""

    night: date
    series_id: int
    struck: bool
    passed: bool
    commit: str
    duration: float | None = None


@dataclass(frozen=True)
class Ending:
    stopped: bool
    quiet_nights: int  # since it was last seen, on which its tests ran
    struck_lately: int  # of the last `nights_lately` on which they ran
    nights_lately: int
    runs_since: int
    passes_since: int
    # Set only when it stopped, and the commits can say something about why.
    last_bad_commit: str = ""
    first_good_commit: str = ""

    @property
    def no_new_commit(self) -> bool:
        return bool(self.last_bad_commit) and self.last_bad_commit == self.first_good_commit


def ending_of(trials: Sequence[Trial], in_outage: bool = False) -> Ending:
    """Takes trials oldest first."""
    strikes: dict[date, int] = defaultdict(int)
    for trial in trials:
        strikes[trial.night] += trial.struck
    struck = [count > 0 for count in strikes.values()]
    struck_nights = [night for night, count in strikes.items() if count]
    since = [trial for trial in trials if not struck_nights or trial.night > struck_nights[-1]]
    stopped = has_stopped(struck) or (in_outage and quiet_at_end(struck) > 0)
    commits = ("", "")
    if stopped and struck_nights and (in_outage or len(struck_nights) > 1):
        commits = _commits_around(struck_nights[-1], trials, in_outage)
    lately = struck[-RECENT_NIGHTS:]
    return Ending(
        stopped,
        quiet_at_end(struck),
        sum(lately),
        len(lately),
        len(since),
        sum(trial.passed for trial in since),
        *commits,
    )


def _commits_around(last_seen: date, trials: Sequence[Trial], in_outage: bool) -> tuple[str, str]:
    """What the last failures and the first passes built.

    One pass dates the end of a failure that struck every time. One that came and went would often have
    passed anyway, so all of the next week's passes must be on the same commit, and a change proves nothing.
    """
    last = [trial for trial in trials if trial.struck and trial.night == last_seen]
    pairs, steady = [], True
    for failure in last:
        own = [trial for trial in trials if trial.series_id == failure.series_id]
        lead_up = [trial.struck for trial in own if trial.night <= last_seen][-STEADY_RUNS:]
        was_steady = in_outage or sum(lead_up) == STEADY_RUNS
        steady &= was_steady
        passes = [trial for trial in own if trial.night > last_seen and trial.passed]
        pairs += [(failure.commit, each.commit) for each in passes[: 1 if was_steady else RECENT_NIGHTS]]
    if not pairs or not all(bad and good for bad, good in pairs):
        return "", ""
    changed = [(bad, good) for bad, good in pairs if bad != good]
    if changed:
        return changed[0] if steady else ("", "")
    return pairs[0]


def trials_of(signature: Signature, span: Span, strikes: Sequence[Strikes]) -> list[Trial]:
    """The results around its last night, of the tests that it struck last. Other outages are left out."""
    until = [night for night in span.nights if signature.last_seen and night <= signature.last_seen]
    start = until[-HABIT_NIGHTS:][0]
    watched = sorted(
        (each for each in strikes if each.last >= start), key=lambda each: each.last, reverse=True
    )
    if not watched or watched[0].last != signature.last_seen:  # whole runs fail, so any night is a trial
        struck = set(signature.nights.filter(night__gte=start).values_list("night", flat=True))
        return [Trial(night, 0, night in struck, False, "") for night in span.nights if night >= start]
    results = Result.objects.filter(
        series__in=[each.series_id for each in watched[:MOST_SERIES_WATCHED]],
        night__range=(start, span.last),
        outcome__in=COUNTED,
    ).order_by("night", "run__started_at")
    columns = (
        "night",
        "series",
        "outcome",
        "run__commit",
        "duration",
        "failure__signature",
        "failure__outage",
    )
    return [
        Trial(night, series_id, struck_by == signature.pk, outcome == Outcome.PASSED, commit, duration)
        for night, series_id, outcome, commit, duration, struck_by, outage in results.values_list(*columns)
        if not outage or struck_by == signature.pk
    ]
