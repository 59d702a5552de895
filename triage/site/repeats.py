"""A form that is sent twice, by a double click or a reload, acts once and gets the same answer twice.

Every rendering of a page has a CSRF token of its own, so only the very same form looks like a repeat.
A form that answers with a page, as one that shows a secret does, must see to its own repeats.
"""

import fcntl
import json
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.urls import reverse

REPEAT_SECONDS = 60
MESSAGES = CookieStorage.cookie_name


def answer_repeats(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    def middleware(request: HttpRequest) -> Any:
        if not _is_form(request):
            return get_response(request)
        path = _answer_file(request)
        with path.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            last = json.loads(file.read() or "{}")
            if last and time.time() - last["at"] < REPEAT_SECONDS:
                return _again(last)
            file.truncate(0)
            response = get_response(request)
            if isinstance(response, HttpResponseRedirect):
                told = response.cookies.get(MESSAGES)
                json.dump({"at": time.time(), "to": response.url, "told": told and told.value}, file)
            return response

    return middleware


def _is_form(request: HttpRequest) -> bool:
    """Signing in is left out: it does no harm twice, and its repeat needs a session of its own.

    Other signed-out requests, such as the API's uploads, stay unread until their view has let them in.
    """
    is_about_an_account = request.path_info.startswith("/accounts/") and request.path != reverse("login")
    return (
        request.method == "POST"
        and (request.user.is_authenticated or is_about_an_account)
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _answer_file(request: HttpRequest) -> Path:
    """A file, as a row would wait for any long import. Its lock makes the repeat wait its turn.

    Each account has one. Signed-out visitors share one, so that they cannot fill the disk.
    """
    files = [(each.name, each.size) for name in request.FILES for each in request.FILES.getlist(name)]
    # The cookie, as the first answer may have ended the session that it names.
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    sent = repr([session, request.get_full_path(), list(request.POST.lists()), files])
    (folder := settings.TRIAGE_HOME / "last-forms").mkdir(exist_ok=True)
    digest = sha256(sent.encode(errors="replace")).hexdigest()
    if not request.user.is_authenticated and (known := next(folder.glob(f"*-{digest}"), None)):
        return known  # signing out and changing a password end the session that sent them
    path = folder / f"{request.user.pk}-{digest}"
    for earlier in set(folder.glob(f"{request.user.pk}-*")) - {path}:
        earlier.unlink(missing_ok=True)  # a form that comes again after another is meant
    return path


def _again(last: dict[str, Any]) -> HttpResponseRedirect:
    """After a double click the browser has dropped the first answer, with what it told."""
    response = HttpResponseRedirect(last["to"])
    if last["told"]:
        response.set_cookie(
            MESSAGES, last["told"], httponly=True, samesite="Lax", secure=settings.SESSION_COOKIE_SECURE
        )
    return response
