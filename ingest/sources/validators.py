"""Checks on what people type about a source."""

import os
import re
from datetime import date, timedelta

import re2
from django.core.exceptions import ValidationError

LOG_URL_FIELDS = ("{date}", "{build_id}", "{build_number}", "{test}")

# A token is sent to the source's server, so these would be given away.
_OWN_SECRETS = re.compile(r"SECRET_KEY|(DATABASE|REDIS|EMAIL)_URL|PGPASSWORD|POSTGRES_PASSWORD|CELERY_\w+")


def validate_token_name(name: str) -> None:
    # The value is not repeated, in case it is the token itself.
    if not (re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) or name in os.environ):
        raise ValidationError("Give the name of an environment variable, such as CI_TOKEN, not the token.")
    if _OWN_SECRETS.fullmatch(name):
        raise ValidationError(f"{name} is one of this site's own secrets, and cannot be sent to a server.")


def validate_since(day: date) -> None:
    if not date(1971, 1, 1) <= day <= date.today() + timedelta(days=1):
        raise ValidationError("The first day to load must be after 1970, and not in the future.")


def validate_matrix_pattern(pattern: str) -> None:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error:
        raise ValidationError("That is not a regular expression. For the whole cell, use .+") from None


def validate_log_url(template: str) -> None:
    if not template.lower().startswith(("http://", "https://")):
        raise ValidationError("The debug log URL must start with https:// or http://.")
    for field in re.findall(r"\{[^{}]*\}", template):
        if field not in LOG_URL_FIELDS:
            raise ValidationError(f"{field} is not one of {', '.join(LOG_URL_FIELDS)}.")
