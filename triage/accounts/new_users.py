"""What the two kinds of link that create an account share."""

from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from triage.web.access import View


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": "E-mail"}
        help_texts = {"username": "", "email": "For reports and password resets. Optional."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""


def secret_link(view: View) -> View:
    """For a route whose address holds a secret, which must reach no Referer header, cache or `?next=`."""

    @wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> HttpResponseBase:
        response = view(*args, **kwargs)
        # Under no-referrer, browsers would also hide the Origin that the CSRF check needs.
        response["Referrer-Policy"] = "strict-origin"
        return response

    return login_not_required(never_cache(guarded))
