"""Which corrections apply to which failures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime

from django.db.models import Q

from triage.models import Correction, Project, Result, Run, RunFailure
from triage.models.bulk import in_batches
from triage.reported.outcomes import FAILING
from triage.reported.subtests import parents_of

# (result id, None) for a test's failure, and (None, run failure id) for a failure of the run.
FailureKey = tuple[int | None, int | None]


def latest(corrections: Iterable[Correction | None]) -> Correction | None:
    return max(filter(None, corrections), key=lambda each: (each.created_at, each.pk), default=None)


class SignatureCorrections:
    def __init__(self, project: Project) -> None:
        self._by_signature: dict[int, list[Correction]] = defaultdict(list)
        for correction in Correction.objects.live().filter(project=project, ci_id=""):
            self._by_signature[correction.signature_id].append(correction)

    def __bool__(self) -> bool:
        return bool(self._by_signature)

    def of(self, signature_ids: Iterable[int], until: datetime | None = None) -> list[Correction]:
        corrections = (each for pk in signature_ids for each in self._by_signature.get(pk, ()))
        return [each for each in corrections if until is None or each.created_at <= until]


def single_corrections(project: Project, nights: Collection[date]) -> dict[FailureKey, Correction]:
    """The latest correction of each failure in these nights that was corrected on its own."""
    runs = project.runs.filter(night__in=nights)
    named = Q(ci_id__in=runs.values("ci_id")) | Q(
        build_key__in=runs.exclude(build_key="").values("build_key")
    )
    corrections = Correction.objects.live().filter(named, project=project).exclude(ci_id="")
    found: dict[FailureKey, Correction] = {}
    for batch in in_batches(corrections.select_related("test").order_by("created_at", "pk")):
        ids, builds = {each.ci_id for each in batch}, {each.build_key for each in batch} - {""}
        candidates = list(runs.filter(Q(ci_id__in=ids) | Q(build_key__in=builds)))
        for correction in batch:
            for run in candidates:
                if _is_same_run(correction, run) or _is_scraped_copy(correction, run):
                    found |= dict.fromkeys(_failures_in(run, correction), correction)
    return found


def _is_same_run(correction: Correction, run: Run) -> bool:
    return all(getattr(run, name) == getattr(correction, name) for name in ("variant_id", "origin", "ci_id"))


def _is_scraped_copy(correction: Correction, run: Run) -> bool:
    """Whether the run is the scraped record of the imported build that was corrected."""
    return bool(run.origin and not correction.origin) and run.build_key == correction.build_key != ""


def _failures_in(run: Run, correction: Correction) -> Iterator[FailureKey]:
    """A scraped copy may spell suites and messages differently, so it falls back on a looser match."""
    own_run = _is_same_run(correction, run)
    if correction.test is None:
        failures = RunFailure.objects.filter(run=run)
        same = failures.filter(suite=correction.suite, message=correction.message_id)
        yield from ((None, each.pk) for each in (same if own_run or same else failures))
        return
    failed = Result.objects.filter(run=run, outcome__in=FAILING)
    same_test = failed.filter(test=correction.test)
    name = correction.test.name
    parents = list(parents_of(name))
    for result in same_test if own_run or same_test else failed.filter(test__name=name):
        yield result.pk, None
        if parents:  # a Go parent takes its subtest's failure, and so its correction
            inherited = failed.filter(inherited=True, message=result.message_id, test__name__in=parents)
            yield from ((each.pk, None) for each in inherited.filter(test__suite=result.test.suite))
