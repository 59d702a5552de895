"""Checks on what people type about a source."""

import re
from datetime import date, timedelta

import re2
from django.core.exceptions import ValidationError

from triage.reported.attributes import MAX_ATTRIBUTES, MAX_NAME_LENGTH

LOG_URL_FIELDS = ("{date}", "{build_id}", "{build_number}", "{test}")


def lines_of(text: str) -> tuple[str, ...]:
    """The entries of a field that takes one a line."""
    return tuple(filter(None, map(str.strip, text.splitlines())))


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


def validate_parameters(text: str) -> None:
    names = set(lines_of(text))
    if any(re.search("[=,*]", name) for name in names):
        raise ValidationError("Give each parameter's whole name by itself, with no value or wildcard.")
    if len(names) > MAX_ATTRIBUTES or any(len(name) > MAX_NAME_LENGTH for name in names):
        raise ValidationError(f"Give at most {MAX_ATTRIBUTES} names, of up to {MAX_NAME_LENGTH} characters.")


def validate_log_url(template: str) -> None:
    if not template.lower().startswith(("http://", "https://")):
        raise ValidationError("The debug log URL must start with https:// or http://.")
    for field in re.findall(r"\{[^{}]*\}", template):
        if field not in LOG_URL_FIELDS:
            raise ValidationError(f"{field} is not one of {', '.join(LOG_URL_FIELDS)}.")
