"""How the results of runs ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Count

from triage.models import Result, Run, RunFailure
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.rates import Rate


@dataclass
class Tally:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    run_failures: int = 0

    @property
    def rate(self) -> Rate:
        return Rate(
            sum(self.outcomes[each] for each in FAILING), sum(self.outcomes[each] for each in COUNTED)
        )

    @property
    def counts(self) -> dict[str, int]:
        return {outcome.name.lower(): self.outcomes[outcome] for outcome in Outcome}


def tallies(runs: Iterable[Run]) -> dict[int, Tally]:
    """By run. Go parents that only their subtests failed are left out, as in every total."""
    found: dict[int, Tally] = defaultdict(Tally)
    results = Result.objects.filter(run__in=runs, inherited=False)
    for run, outcome, count in results.values_list("run", "outcome").annotate(Count("pk")):
        found[run].outcomes[Outcome(outcome)] = count
    for run in RunFailure.objects.filter(run__in=runs).values_list("run", flat=True):
        found[run].run_failures += 1
    return found
