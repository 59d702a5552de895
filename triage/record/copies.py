"""Files that are sent again, with a date or id that they lacked, correct their run instead of doubling it."""

from collections.abc import Iterator

from django.db.models import Q

from triage.models import Project, Run
from triage.models.bulk import IN_LIST_SIZE
from triage.record.correcting import hand_over_corrections
from triage.record.identity import IncomingRun
from triage.record.removal import remove_runs


def join_earlier_copies(project: Project, arrival: IncomingRun) -> list[str]:
    """Makes the arrival and any earlier copy of it one run. Returns a sentence for each that changed."""
    imported = project.runs.filter(origin="", variant__name__iexact=arrival.variant.strip())
    is_stored = imported.filter(ci_id=arrival.ci_id).exists()
    if is_stored and arrival.id_assumed:
        return []
    alike = Q(deliveries__contents__in=list(arrival.contents.values())[:IN_LIST_SIZE])
    others = imported.filter(alike | Q(ci_id=arrival.bare_id)).exclude(ci_id=arrival.ci_id)
    told = []
    for copy in _copies(project, arrival, list(others.distinct().order_by("-pk"))):
        if arrival.id_assumed and not (copy.id_assumed and arrival.given_start):
            arrival.ci_id = copy.ci_id  # it says nothing more about the id than the copy knows
            break
        hand_over_corrections(copy, arrival.ci_id)
        if not arrival.id_assumed:
            told.append(
                f"The same files had been sent with no id, and now count once, as run {arrival.ci_id}."
            )
        if is_stored:
            remove_runs([copy])
        else:
            imported.filter(pk=copy.pk).update(ci_id=arrival.ci_id, id_assumed=arrival.id_assumed)
            is_stored = True
        if arrival.id_assumed:
            break
    return told[:1]


def _copies(project: Project, arrival: IncomingRun, alike: list[Run]) -> Iterator[Run]:
    """Equal results under two ids, or under two dates that could both be right, are two runs."""
    sent = set(arrival.contents.items())
    for run in alike:
        deliveries = list(run.deliveries.all())
        held = {(each.digest, each.contents) for each in deliveries}
        if run.ci_id == arrival.bare_id and len(held) == len(sent):  # the first release kept no `contents`
            run.id_assumed, held = True, sent
        same_files = held == sent if arrival.id_assumed else run.id_assumed and held <= sent
        dates = {None, run.started_at, *(each.run_start for each in deliveries)}
        if same_files and (arrival.given_start in dates or run.start_assumed or run.night > project.tonight):
            yield run
