from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from triage.demo.loading import load_demo
from triage.lib.errors import BadInput
from triage.web.access import site_admin_view


@site_admin_view
@require_POST
def load(request: HttpRequest) -> HttpResponse:
    try:
        project, _ = load_demo()
    except BadInput as error:
        messages.error(request, str(error))
        return redirect("home")
    return redirect(project)
