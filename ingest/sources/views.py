from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ingest.models import Source
from ingest.sources.connection import WORKER_PATIENCE
from ingest.sources.forms import ConnectForm, EditForm, SourceForm
from ingest.sources.health import Health, quiet_end
from ingest.sources.leftovers import leftovers
from ingest.sources.polling import poll_afresh, retry_builds
from ingest.sources.preview import SourcePreview, preview
from ingest.sources.removed_builds import load_again
from ingest.sources.saving import add_source, change_source, set_paused
from ingest.sources.stored_builds import same_source
from triage.lib.errors import BadInput, RemoteError
from triage.lib.wakeups import wake
from triage.lib.wording import counted
from triage.models import Project, Role
from triage.web.access import project_view, site_admin_view

BUSY_REFRESH, IDLE_REFRESH = 3, 20  # seconds


@project_view(Role.MAINTAINER)
def sources(request: HttpRequest, project: Project) -> HttpResponse:
    healths = [Health(source) for source in project.sources.select_related("variant")]
    is_busy = any(health.status.changes_soon for health in healths)
    context = {"healths": healths, "refresh": BUSY_REFRESH if is_busy else IDLE_REFRESH}
    if "X-Refresh" in request.headers:
        return render(request, "ingest/sources/cards.html", context)
    return render(request, "ingest/sources/list.html", context | {"leftovers": leftovers(project)})


@site_admin_view
def connect_new(request: HttpRequest, project: Project | None = None) -> HttpResponse:
    """With no project, the form asks for one's name."""
    form = ConnectForm(request.POST or None, project=project)
    source = form.instance
    if form.is_valid() and (existing := same_source(source, form.variant)):
        messages.info(request, "That URL is already connected, so nothing was changed. This is its source.")
        return redirect("edit_source", existing.project.slug, existing.pk)
    found = _try_out(form)
    if "save" in request.POST and _is_accepted(request, found):
        add_source(source, source.project.name, form.variant, update=False)
        return _scraping(request, source, "Connected.")
    return _form_page(request, form, found, None)


connect = project_view(Role.MAINTAINER)(connect_new)


@project_view(Role.MAINTAINER)
def edit(request: HttpRequest, project: Project, source_id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=source_id)
    saved = project.sources.get(pk=source_id)  # the form writes on the other
    form = EditForm(request.POST or None, instance=source, may_name_token=request.user.is_superuser)
    # Only a new URL must be tried first. Anything else can be corrected while the server is down.
    must_try = "save" not in request.POST or "url" in form.changed_data
    found = _try_out(form) if must_try else None
    if "save" in request.POST and form.is_valid() and (not must_try or _is_accepted(request, found)):
        try:
            moved = change_source(source, form.variant, form.source_fields)
        except BadInput as error:
            form.add_error("variant_name", str(error))
        else:
            note = f" Moved {counted(moved, 'run')} to the variant {source.variant}." if moved else ""
            return _scraping(request, source, f"Saved.{note}")
    return _form_page(request, form, found, saved)


@project_view(Role.MAINTAINER)
@require_POST
def act(request: HttpRequest, project: Project, source_id: int, action: str) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=source_id)
    if action in ("pause", "resume"):
        set_paused(source, action == "pause")
        return redirect("sources", project.slug)
    if action == "scrape":
        message = "A scrape was asked for."
    elif action == "retry":
        message = f"Trying {counted(retry_builds(source), 'build')} again."
    elif action == "load":
        chosen = request.POST.get("build")
        if chosen is not None and not (chosen.isdecimal() and len(chosen) < 19):
            raise Http404
        count = load_again(source.builds.filter(pk=chosen) if chosen else source.builds.all())
        message = (
            f"{counted(count, 'build')} will be loaded again." if count else "That was already asked for."
        )
    else:
        raise Http404
    poll_afresh(source)
    return _scraping(request, source, message)


def _try_out(form: SourceForm) -> SourcePreview | None:
    if not form.is_valid():
        return None
    try:
        return preview(form.instance, WORKER_PATIENCE, form.variant)
    except RemoteError as error:
        form.add_error(None, str(error))
        return None


def _is_accepted(request: HttpRequest, found: SourcePreview | None) -> bool:
    """Whether the server answered, and the person has seen any warning of builds that are already stored."""
    return found is not None and (not found.overlap.warnings or "warned" in request.POST)


def _form_page(
    request: HttpRequest, form: SourceForm, found: SourcePreview | None, source: Source | None
) -> HttpResponse:
    context = {"form": form, "preview": found, "source": source, "section": "sources"}
    return render(request, "ingest/sources/form.html", context)


def _scraping(request: HttpRequest, source: Source, message: str) -> HttpResponse:
    if source.paused:
        messages.warning(request, f"{message} The source is paused, so nothing loads until it is resumed.")
    elif source.is_quiet:
        messages.warning(request, f"{message} The source must wait until {quiet_end(source)}.")
    else:
        wake("ingest.poll_source", source.pk)
        messages.success(request, message)
    return redirect("sources", source.project.slug)
