from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from triage.lib.errors import BadInput


@contextmanager
def as_form_error(field: str = "") -> Iterator[None]:
    """Shows BadInput on the form. Name the field, unless this is in that field's own `clean_…`."""
    try:
        yield
    except BadInput as error:
        raise ValidationError({field: str(error)} if field else str(error)) from error
