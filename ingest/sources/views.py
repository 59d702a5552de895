from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ingest.models import Source
from ingest.sources.connection import WORKER_PATIENCE
from ingest.sources.forms import ConnectForm, EditForm
from ingest.sources.health import Health
from ingest.sources.polling import poll_afresh, retry_builds
from ingest.sources.preview import SourcePreview, preview
from ingest.sources.saving import add_source, apply_changes
from triage.lib.errors import RemoteError
from triage.lib.wakeups import wake
from triage.lib.wording import counted
from triage.models import Project, Role
from triage.web.access import project_view, site_admin_view


@project_view(Role.MAINTAINER)
def sources(request: HttpRequest, project: Project) -> HttpResponse:
    healths = [Health(source) for source in project.sources.select_related("variant")]
    loading = any(health.status.word == "Loading" for health in healths)
    return render(request, "ingest/sources/list.html", {"healths": healths, "loading": loading})


@site_admin_view
def connect_new(request: HttpRequest, project: Project | None = None) -> HttpResponse:
    """With no project, the form asks for one's name."""
    form = ConnectForm(request.POST or None, project=project)
    found = _try_out(form)
    if found and "save" in request.POST:
        add_source(form.instance, form.instance.project.name, form.cleaned_data["variant_name"])
        return _scraping(request, form.instance, "Connected. The latest nights load first.")
    return _form_page(request, form, found, None)


connect = project_view(Role.MAINTAINER)(connect_new)


@project_view(Role.MAINTAINER)
def edit(request: HttpRequest, project: Project, source_id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=source_id)
    form = EditForm(request.POST or None, instance=source, may_name_token=request.user.is_superuser)
    if "save" in request.POST and form.is_valid():
        source.save(update_fields=list(form.fields))
        apply_changes(source)
        return _scraping(request, source, "Saved. Builds that are already loaded stay.")
    return _form_page(request, form, _try_out(form), source)


@project_view(Role.MAINTAINER)
@require_POST
def act(request: HttpRequest, project: Project, source_id: int, action: str) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=source_id)
    if action in ("pause", "resume"):
        project.sources.filter(pk=source_id).update(paused=action == "pause")
    elif action == "scrape":
        poll_afresh(source)
        return _scraping(request, source, "Scraping now.")
    elif action == "retry":
        count = retry_builds(source)
        poll_afresh(source)
        return _scraping(request, source, f"Trying {counted(count, 'build')} again.")
    elif action == "remove":
        if not request.user.is_superuser:
            raise PermissionDenied("Only an admin of the whole site can remove a source, or add it back.")
        source.delete()
        messages.success(request, "Removed. Its results stay.")
    else:
        raise Http404
    return redirect("sources", project.slug)


def _try_out(form: EditForm) -> SourcePreview | None:
    if not form.is_valid():
        return None
    try:
        return preview(form.instance, WORKER_PATIENCE)
    except RemoteError as error:
        form.add_error(None, str(error))
        return None


def _form_page(
    request: HttpRequest, form: EditForm, found: SourcePreview | None, source: Source | None
) -> HttpResponse:
    context = {"form": form, "preview": found, "source": source, "section": "sources"}
    return render(request, "ingest/sources/form.html", context)


def _scraping(request: HttpRequest, source: Source, message: str) -> HttpResponse:
    wake("ingest.poll_source", source.pk)
    messages.success(request, message)
    return redirect("sources", source.project.slug)
