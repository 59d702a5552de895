"""Tokens for CI servers and trackers stay in the environment. Only a variable's name is stored."""

import os
import re

from django.core.exceptions import ValidationError
from django.db import models

from triage.lib.errors import FinalError

# A token is sent to an outside server, so these would be given away.
_OWN_SECRETS = re.compile(r"SECRET_KEY|(DATABASE|REDIS|EMAIL)_URL|PGPASSWORD|POSTGRES_PASSWORD|CELERY_\w+")


def validate_token_name(name: str) -> None:
    # The value is not repeated, in case it is the token itself.
    if not (re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) or name in os.environ):
        raise ValidationError("Give the name of an environment variable, such as API_TOKEN, not the token.")
    if _OWN_SECRETS.fullmatch(name):
        raise ValidationError(f"{name} is one of this site's own secrets, and cannot be sent to a server.")


def token_variable_field() -> "models.CharField[str, str]":
    return models.CharField(
        "token variable",
        max_length=100,
        blank=True,
        validators=[validate_token_name],
        help_text="The name of the environment variable that holds the token. The token is never stored.",
    )


def token_in(variable: str) -> str:
    """Nothing if no variable is named. The name is checked again, as a row may not have come from a form."""
    if not variable:
        return ""
    try:
        validate_token_name(variable)
    except ValidationError as error:
        raise FinalError(error.messages[0]) from None
    if not os.environ.get(variable, "").strip():
        raise FinalError(f"The environment variable {variable} is not set where Flake Triage runs.")
    return os.environ[variable]
