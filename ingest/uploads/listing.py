"""The pages that list a project's uploads and runs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django import forms
from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ingest.models import Upload, UploadPart
from triage.figures.tallies import outcomes_by_run
from triage.models import Project, Role, Run
from triage.web.access import project_view
from triage.web.filters import AddressFilters, paged

ROWS_A_PAGE = 50


class RunFilters(AddressFilters):
    q = forms.CharField(label="Search", required=False, max_length=500)
    variant = forms.CharField(required=False)
    upload = forms.IntegerField(required=False, min_value=1, max_value=2**62)


class UploadRow(NamedTuple):
    upload: Upload
    stored: dict[str, object]  # of its runs: `runs`, `first` and `last` night, and how many it `holds`
    variants: list[str]


@project_view(Role.MAINTAINER)
def uploads(request: HttpRequest, project: Project) -> HttpResponse:
    rows = paged(request, Upload.objects.filter(project=project).order_by("-pk"), ROWS_A_PAGE)
    context = {"section": "upload", "rows": rows, "uploads": _upload_rows(list(rows))}
    return render(request, "ingest/uploads/uploads.html", context)


@project_view(Role.MAINTAINER)
def runs(request: HttpRequest, project: Project) -> HttpResponse:
    filters = RunFilters(request.GET)
    filters.full_clean()
    upload = Upload.objects.filter(project=project, pk=filters.value("upload") or 0).first()
    latest_stored_first = _matching(project, filters).select_related("variant").order_by("-pk")
    rows = paged(request, latest_stored_first, ROWS_A_PAGE)
    shown = list(rows)
    tallies = outcomes_by_run(shown)
    context = {
        "section": "upload",
        "rows": rows,
        "runs": [(run, tallies[run.pk], sent) for run, sent in zip(shown, _uploads_of(shown), strict=True)],
        "filters": filters,
        "upload": upload,
        "variants": list(project.variants.values_list("name", flat=True)),
    }
    return render(request, "ingest/uploads/runs.html", context)


def _upload_rows(shown: list[Upload]) -> list[UploadRow]:
    parts = UploadPart.objects.filter(upload__in=shown)
    totals = parts.values("upload").annotate(
        runs=Count("run", distinct=True),
        first=Min("run__night"),
        last=Max("run__night"),
        holds=Count("delivery"),
    )
    stored = {row["upload"]: dict(row) for row in totals}
    variants = defaultdict(list)
    for pk, name in parts.values_list("upload", "run__variant__name").distinct():
        variants[pk].append(name)
    return [UploadRow(each, stored.get(each.pk, {}), sorted(variants[each.pk])) for each in shown]


def _matching(project: Project, filters: RunFilters) -> QuerySet[Run]:
    found = project.runs.all()
    if text := filters.value("q"):
        found = found.filter(Q(ci_id__icontains=text) | Q(label__icontains=text) | Q(night__startswith=text))
    if variant := filters.value("variant"):
        found = found.filter(variant__name=variant)
    if upload := filters.value("upload"):
        found = found.filter(Exists(UploadPart.objects.filter(run=OuterRef("pk"), upload=upload)))
    return found


def _uploads_of(shown: Sequence[Run]) -> list[list[Upload]]:
    """For each run, the uploads that brought some of it."""
    pairs = UploadPart.objects.filter(run__in=shown).exclude(delivery=None).values_list("run", "upload")
    ids = defaultdict(list)
    for run, upload in pairs.distinct().order_by("upload"):
        ids[run].append(upload)
    by_id = Upload.objects.in_bulk({pk for each in ids.values() for pk in each})
    return [[by_id[pk] for pk in ids[run.pk]] for run in shown]
