"""The pages that remove or correct a run or an upload, after asking."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from ingest.models import Upload
from ingest.uploads import ledger
from ingest.uploads.forms import CorrectionForm
from ingest.uploads.summary import nights_of, variants_of
from triage.figures.tallies import outcomes_of
from triage.lib.errors import BadInput
from triage.lib.wording import counted, day, moment, plural, some_of
from triage.models import Project, Role, Run
from triage.record.correcting import correct_runs
from triage.record.removal import losses_with, remove_runs
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm, unless_gone
from triage.web.signatures.feedback import report_change

Facts = list[tuple[str, Any]]

RECOUNTED = "Rates, verdicts and outages are counted again."
TIDIED = "A variant or test with no other results goes too, unless a ticket, decision or source points at it."
ALREADY_GONE = "That has already been removed."


@project_view(Role.MAINTAINER)
def remove_run(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    run = unless_gone(Run, project, run_id)
    if run is None:
        return _already_gone(request, project.url("runs"))
    if "confirmed" in request.POST:
        report_change(request, project, str(remove_runs([run])))
        return redirect(project.url("runs"))
    way_back = (
        "You can load the build again under Sources." if run.origin else "To undo it, upload the files again."
    )
    return ask_to_confirm(
        request,
        f"Remove run {run}?",
        facts=_facts([run]),
        consequences=[f"All its results are deleted. {way_back}", RECOUNTED, TIDIED],
        button="Remove the run",
        back=project.url("run", run.pk),
        section="upload",
    )


@project_view(Role.MAINTAINER)
def remove_upload(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(Upload, project=project, pk=upload_id)
    runs = list(upload.runs)
    if not runs:
        return _already_gone(request, project.url("uploads"))
    if "confirmed" in request.POST:
        report_change(
            request, project, str(ledger.remove_upload(project, upload, request.user.get_username()))
        )
        return redirect(project.url("uploads"))
    return ask_to_confirm(
        request,
        "Remove this upload?",
        facts=[*_about(project, upload), *_facts(runs)],
        consequences=[*_losses(project, upload, len(runs)), RECOUNTED, TIDIED],
        button="Remove the upload",
        back=project.url("uploads"),
        section="upload",
    )


@project_view(Role.MAINTAINER)
def correct_run(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    runs = [run] if (run := unless_gone(Run, project, run_id)) else []
    return _correct(request, project, runs, [], project.url("run", run_id) if runs else project.url("runs"))


@project_view(Role.MAINTAINER)
def correct_upload(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(Upload, project=project, pk=upload_id)
    return _correct(request, project, list(upload.runs), _about(project, upload), project.url("uploads"))


def _correct(
    request: HttpRequest, project: Project, runs: list[Run], about: Facts, back: str
) -> HttpResponse:
    """First the form, then what it would change, and then the change."""
    if not runs:
        return _already_gone(request, back)
    form = CorrectionForm(project, runs, request.POST if request.method == "POST" else None)
    subject = counted(len(runs), "run") if runs[1:] else f"run {runs[0]}"
    shown: dict[str, Any] = {"form": form, "back": back, "destructive": False, "section": "upload"}
    if form.is_valid() and not form.has_changed():
        messages.info(request, "The date and variant are as you gave them, so nothing changed.")
        return redirect(back)
    if form.is_valid() and "seen" in request.POST:
        try:
            correct_runs(project, runs, started_at=form.new_start, variant=form.new_variant)
        except BadInput as error:
            form.add_error(None, str(error))
        else:
            report_change(request, project, f"Corrected {subject}.")
            return redirect(back)
    if not form.is_valid():
        facts = [*about, *_facts(runs)]
        return ask_to_confirm(request, f"Correct {subject}", facts=facts, button="Continue", **shown)

    form.fields["seen"] = forms.CharField(required=False)
    for field in form.fields.values():
        field.widget = forms.HiddenInput()
    facts, consequences = _changes(project, runs, form)
    return ask_to_confirm(
        request, f"Correct {subject}?", facts=facts, consequences=consequences, button="Correct", **shown
    )


def _changes(project: Project, runs: Sequence[Run], form: CorrectionForm) -> tuple[Facts, list[str]]:
    facts: Facts = []
    consequences = [f"All {plural(len(runs), 'its|their')} results move. {RECOUNTED}"]
    if start := form.new_start:
        night = project.night_of(start)
        facts.append(("Start", f"{moment(runs[0].started_at, project.zone)} → {moment(start, project.zone)}"))
        facts.append(("Night", f"{day(runs[0].night)} → {day(night)}"))
        if night > project.tonight:
            consequences.append(
                "That night is in the future, so the run is left out of the inbox until then."
            )
    if variant := form.new_variant:
        facts.append(("Variant", f"{some_of(variants_of(runs))} → {variant}"))
        if not project.variants.filter(name__iexact=variant).exists():
            consequences.append(f"There is no variant “{variant}” yet, so it is created.")
        if any(run.origin for run in runs):
            consequences.append("The source keeps its own variant for new builds and re-runs.")
    return facts, consequences


def _losses(project: Project, upload: Upload, run_count: int) -> list[str]:
    whole, in_part, entangled = losses_with(project, upload.own_deliveries)
    told = []
    if deleted := len(whole) + len(entangled):
        told.append(f"{counted(deleted, 'run is|runs are')} deleted. To undo it, upload the files again.")
    if entangled:
        told.append(
            f"Other files of run {some_of([str(run) for run in entangled])} repeat some results, and cannot "
            "be told apart from this upload. They are deleted too, so send them again afterwards."
        )
    if in_part:
        told.append(
            f"Its results are taken out of run {some_of([str(run) for run in in_part])}, "
            "which keeps its attributes and the results of its other files."
        )
    if untouched := run_count - deleted - len(in_part):
        told.append(
            f"{counted(untouched, 'run stays|runs stay')}, as the same results also came another way."
        )
    return told


def _about(project: Project, upload: Upload) -> Facts:
    when = f"{moment(upload.sent_at, project.zone)} · " if upload.sent_at else ""
    return [(plural(len(upload.files), "File"), some_of(upload.files, 5)), ("Sent", when + upload.who)]


def _facts(runs: Sequence[Run]) -> Facts:
    tally = outcomes_of(runs)
    return [
        (plural(len(runs), "Run"), f"{f'{len(runs):,}, in' if runs[1:] else 'In'} {nights_of(runs)}"),
        ("Variant", some_of(variants_of(runs))),
        ("Results", f"{tally.outcomes.total():,}, of which {tally.rate.failures:,} failed"),
    ]


def _already_gone(request: HttpRequest, back: str) -> HttpResponse:
    messages.info(request, ALREADY_GONE)
    return redirect(back)
