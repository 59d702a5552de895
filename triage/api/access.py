"""The API follows the pages' access rules, and also takes a project's token."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

from triage.data.catching_up import for_a_script
from triage.lib.sqlite_writers import skipped_if_busy
from triage.lib.wording import some_of
from triage.models import Project, Token


class ProjectToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token:
        found = Token.objects.matching(token)
        if found is None:
            raise HttpError(401, "This token is unknown or has been revoked.")
        now = timezone.now()
        if not found.last_used_at or now - found.last_used_at > timedelta(hours=1):
            with skipped_if_busy():
                Token.objects.filter(pk=found.pk).update(last_used_at=now)
        return found


def _visitor(request: HttpRequest) -> Any:
    return request.user


TOKEN = ProjectToken()
TOKEN_OR_VISITOR = [TOKEN, _visitor]


def project_to_read(request: HttpRequest, name: str) -> Project:
    caller = vars(request)["auth"]
    project = Project.objects.find(name)
    if project and (_owns(caller, project) or project.role_of(request.user)):
        return for_a_script(project)
    if isinstance(caller, Token) or request.user.is_authenticated:
        raise HttpError(404, f"There is no project named “{name}” that you may read.")
    raise HttpError(401, "Sign in, or send the project's token as “Authorization: Bearer …”.")


def project_to_upload_to(request: HttpRequest, name: str) -> Project:
    return _project_to_change(request, name, "upload")


def project_to_decide_in(request: HttpRequest, name: str) -> tuple[Project, User]:
    """With the author to record."""
    return for_a_script(_project_to_change(request, name, "decide")), vars(request)["auth"].author()


def _project_to_change(request: HttpRequest, name: str, right: str) -> Project:
    token = vars(request)["auth"]
    project = Project.objects.find(name)
    if not (project and _owns(token, project)):
        raise HttpError(403, f"This token belongs to the project “{token.project}”.")
    if right not in token.rights:
        raise HttpError(403, f"This token may only {some_of(token.rights)}.")
    return project


def _owns(caller: object, project: Project) -> bool:
    return isinstance(caller, Token) and caller.project_id == project.pk
