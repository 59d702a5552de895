import shutil
from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ingest.formats.limits import MAX_UPLOAD_BYTES
from ingest.models import Upload
from ingest.uploads.forms import UploadForm
from ingest.uploads.ledger import sent_now
from ingest.uploads.processing import process_upload, progress_of
from ingest.uploads.received import save_files
from ingest.uploads.summary import page_of
from triage.lib.wakeups import wake
from triage.models import Project, Role
from triage.web.access import project_view, site_admin_view

# Less than this is imported before the page answers.
SMALL_UPLOAD_BYTES = 200_000


def upload_status(request: HttpRequest, key: UUID) -> HttpResponse:
    job = get_object_or_404(Upload, key=key, user=request.user)
    step, percentage = progress_of(job)
    runs = list(job.runs)
    context = {"upload": job, "step": step, "percentage": percentage}
    context["destination"] = page_of(job.project, runs) if job.project and runs else None
    context["can_take_back"] = job.parts.exclude(delivery=None).exists()
    return render(request, "ingest/upload_status.html", context)


def _upload_page(request: HttpRequest, project: Project | None = None) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if project:
        del form.fields["project_name"]
    if not form.is_valid():
        return render(request, "ingest/upload.html", {"form": form, "limit": MAX_UPLOAD_BYTES})

    files = form.cleaned_data.pop("results")
    user = cast(User, request.user)
    names = [file.name for file in files]
    job = sent_now(Upload.Road.BROWSER, user.username, names, user=user, project=project, **form.cleaned_data)
    try:
        save_files(files, job.folder)
        job.save()
    except Exception:  # such as a full disk; without its row, nothing would ever remove the folder
        shutil.rmtree(job.folder, ignore_errors=True)
        raise
    if sum(file.size for file in files) < SMALL_UPLOAD_BYTES:
        process_upload(job.pk)
    else:
        wake("ingest.process_upload", job.pk)
    return redirect("upload_status", job.key)


upload = project_view(Role.MAINTAINER)(_upload_page)
upload_new = site_admin_view(_upload_page)
