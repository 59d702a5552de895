from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from triage.reports.models import Subscription


@login_not_required
@csrf_exempt  # a mail provider's one-click request has no cookie; the token is the proof
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Opening it changes nothing, because mail scanners open every link. RFC 8058 forbids a redirect."""
    subscription = Subscription.objects.filter(token=token).first()
    if subscription and request.method == "POST":
        subscription.end()
    status = 200 if subscription else 404
    return render(request, "reports/unsubscribe.html", {"subscription": subscription}, status=status)
