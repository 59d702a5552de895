"""Which variant a source's runs belong to."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from ingest.models import Source
from triage.models import Run
from triage.models.bulk import id_list
from triage.models.projects import DEFAULT_VARIANT, MAX_NAME_LENGTH
from triage.record.correcting import correct_runs
from triage.record.removal import remove_runs


def variant_name(own: str, cell: str) -> str:
    """From the source's own variant, and the part of a matrix cell's name that is a variant, if any."""
    name = cell if own == DEFAULT_VARIANT else f"{own} {cell}"
    return name.strip()[:MAX_NAME_LENGTH] or own


def move_runs(source: Source, runs: Iterable[Run], old: str) -> int:
    """Moves runs that the source stored while its variant was `old`. Returns how many."""
    by_name = defaultdict(list)
    for run in runs:
        if (cell := _cell_of(run, old)) is not None:
            by_name[variant_name(source.variant.name, cell)].append(run)
    for name, group in by_name.items():
        _give_up_copies(source, group, name)
        correct_runs(source.project, group, variant=name)
    return sum(map(len, by_name.values()))


def _give_up_copies(source: Source, runs: list[Run], variant: str) -> None:
    """Where the variant already has all that a run holds, the source takes that run in place of its own."""
    there = _contents(source.project.runs.filter(variant__name__iexact=variant).exclude(origin=""))
    holders = {ci_id: (pk, digests) for (pk, ci_id), digests in there.items()}
    originals = {}
    for (pk, ci_id), digests in _contents(Run.objects.filter(pk__in=id_list(run.pk for run in runs))).items():
        holder, held = holders.get(ci_id, (pk, set()))
        if holder != pk and digests <= held:
            originals[pk] = holder
    if not originals:
        return
    for pk, run_pks in list(source.builds.values_list("pk", "run_pks")):
        if originals.keys() & run_pks:
            source.builds.filter(pk=pk).update(run_pks=sorted({originals.get(run, run) for run in run_pks}))
    remove_runs(run for run in runs if run.pk in originals)


def _contents(runs: QuerySet[Run]) -> dict[tuple[int, str], set[str]]:
    """The digests of each run's deliveries, by its key and its id."""
    found = defaultdict(set)
    for pk, ci_id, digest in runs.values_list("pk", "ci_id", "deliveries__digest"):
        found[pk, ci_id].add(digest)
    return found


def _cell_of(run: Run, own: str) -> str | None:
    """None if a person has put the run in some other variant."""
    name = run.variant.name
    if name == own:
        return ""
    if not run.label.endswith(")"):  # a cell's run has the cell's name after its label, in brackets
        return None
    if own == DEFAULT_VARIANT:
        return name
    return name[len(own) + 1 :] if name.lower().startswith(f"{own.lower()} ") else None
