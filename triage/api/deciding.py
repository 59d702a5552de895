"""Making and undoing the inbox's decisions, for tokens that may. Any request can safely be sent twice."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest
from ninja import Path, Query, Router, Status
from ninja.errors import HttpError

from triage.api import inbox_schemas as schemas
from triage.api.access import TOKEN, project_to_decide_in
from triage.api.listings import decided, link_row, signed
from triage.classify.categories import CAUSES
from triage.decisions import signatures as decisions
from triage.decisions.owners import maintainers_of
from triage.decisions.signatures import Subjects
from triage.figures.clusters import named_clusters
from triage.lib.errors import BadInput
from triage.models import Correction, Project
from triage.models.naming import named_signature, named_test
from triage.teaching import corrections, undoing
from triage.teaching.relabelling import catch_up
from triage.tickets import linking
from triage.tickets.models import Link

router = Router(tags=["Decide"], auth=TOKEN)


@router.post("/projects/{project}/snoozes", response=schemas.Decided)
def snooze(request: HttpRequest, project: str, body: schemas.NewSnooze) -> dict[str, Any]:
    """It gives way early if the row gets worse."""
    ours, author = project_to_decide_in(request, project)
    subjects = _subjects(ours, body)
    decisions.snooze(ours, subjects, body.days, author)
    return _standing(ours, subjects)


@router.delete("/projects/{project}/snoozes", response=schemas.Decided)
def end_snooze(request: HttpRequest, project: str, query: Query[schemas.Subject]) -> dict[str, Any]:
    ours, _ = project_to_decide_in(request, project)
    subjects = _subjects(ours, query)
    decisions.end_snooze(subjects)
    return _standing(ours, subjects)


@router.post("/projects/{project}/assignments", response=schemas.Decided)
def assign(request: HttpRequest, project: str, body: schemas.NewAssignment) -> dict[str, Any]:
    ours, author = project_to_decide_in(request, project)
    named = maintainers_of(ours).filter(username__iexact=body.user.strip())
    user = named.filter(username=body.user).first() or named.first()
    if user is None:
        raise BadInput(f"{ours} has no maintainer named “{body.user}”.")
    subjects = _subjects(ours, body)
    decisions.assign(subjects, user, author)
    return _standing(ours, subjects)


@router.delete("/projects/{project}/assignments", response=schemas.Decided)
def unassign(request: HttpRequest, project: str, query: Query[schemas.Subject]) -> dict[str, Any]:
    ours, author = project_to_decide_in(request, project)
    subjects = _subjects(ours, query)
    decisions.assign(subjects, None, author)
    return _standing(ours, subjects)


@router.post("/projects/{project}/notes", response=schemas.Decided)
def add_note(request: HttpRequest, project: str, body: schemas.NewNote) -> dict[str, Any]:
    """The same text again within ten minutes adds nothing."""
    ours, author = project_to_decide_in(request, project)
    subjects = _subjects(ours, body)
    decisions.add_note(subjects, body.text, author)
    return _standing(ours, subjects)


@router.delete("/projects/{project}/notes/{note_id}", response={204: None})
def delete_note(request: HttpRequest, project: str, note_id: Path[schemas.Id]) -> Status[None]:
    """A token can delete only its own notes."""
    ours, author = project_to_decide_in(request, project)
    if not decisions.delete_note(ours, note_id, author):
        raise HttpError(404, f"This token wrote no note {note_id}.")
    return Status(204, None)


@router.post("/projects/{project}/links", response=schemas.Linked)
def link(request: HttpRequest, project: str, body: schemas.NewLink) -> dict[str, Any]:
    """Links a ticket to a signature, a test, a signature within a test, or tests that broke together."""
    ours, author = project_to_decide_in(request, project)
    return _linked(body, linking.link_many(ours, body.reference, _targets(ours, body), user=author))


@router.delete("/projects/{project}/links", response=schemas.Linked)
def unlink(request: HttpRequest, project: str, query: Query[schemas.NewLink]) -> dict[str, Any]:
    """Takes what linking took. `links` is empty if there was none to remove."""
    ours, author = project_to_decide_in(request, project)
    targets = _targets(ours, query, passing_too=True)
    return _linked(query, linking.unlink_many(ours, query.reference, targets, user=author))


@router.post("/projects/{project}/corrections", response=schemas.CorrectionRow)
def correct(request: HttpRequest, project: str, body: schemas.NewCorrection) -> dict[str, Any]:
    """Sets the category and cause of one failure, or of a signature's past and future ones."""
    ours, author = project_to_decide_in(request, project)
    if body.cause not in CAUSES[body.category]:
        raise BadInput(f"The causes of {body.category} are: {', '.join(CAUSES[body.category])}.")
    failure = ours.failures.filter(pk=body.failure).first() if body.failure else None
    if body.failure and not failure:
        raise BadInput(f"{ours} has no failure {body.failure}.")
    correction = corrections.correct(
        ours,
        category=body.category.value,
        cause=body.cause,
        signature=None if body.signature is None else named_signature(ours, body.signature),
        failure=failure,
        user=author,
    )
    catch_up(ours)
    return signed(correction)


@router.delete("/projects/{project}/corrections/{correction_id}", response={204: None})
def undo_correction(request: HttpRequest, project: str, correction_id: Path[schemas.Id]) -> Status[None]:
    ours, author = project_to_decide_in(request, project)
    correction = Correction.objects.filter(project=ours, pk=correction_id).first()
    if correction is None:
        raise HttpError(404, f"{ours} has no correction {correction_id}.")
    if undoing.undo(correction, author):
        catch_up(ours)
    return Status(204, None)


def _subjects(project: Project, named: schemas.Subject) -> Subjects:
    if bool(named.signature) == bool(named.cluster):
        raise BadInput("Give either `signature` or `cluster`.")
    signatures = [named_signature(project, named.signature)] if named.signature else []
    return decisions.subjects_of(project, signatures, [named.cluster or ""])


def _standing(project: Project, subjects: Subjects) -> dict[str, Any]:
    return decided(decisions.decisions_on(project, subjects[0]))


def _targets(project: Project, named: schemas.NewLink, passing_too: bool = False) -> linking.Targets:
    of_failures = named.signature is not None or named.test is not None
    if bool(named.cluster) == of_failures or (named.suite and not named.test):
        raise BadInput("Give `signature`, `test` or both, or else `cluster`. `suite` goes with `test`.")
    if named.cluster:
        return linking.cluster_targets(project, named_clusters(project, [named.cluster]), passing_too)
    signature = None if named.signature is None else named_signature(project, named.signature)
    test = None if named.test is None else named_test(project, named.test, named.suite, "`suite`")
    return [(signature, test)]


def _linked(named: schemas.NewLink, links: Sequence[Link]) -> dict[str, Any]:
    reference = links[0].ticket.reference if links else named.reference
    return {"reference": reference, "links": [link_row(each) for each in links]}
