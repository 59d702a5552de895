"""The page that asks before something is removed or rewritten."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import Model
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Project

Row = TypeVar("Row", bound=Model)


def ask_to_confirm(
    request: HttpRequest,
    question: str,
    *,
    button: str,
    back: str,
    facts: Sequence[tuple[str, Any]] = (),
    consequences: Sequence[str] = (),
    form: BaseForm | None = None,
    destructive: bool = True,
    section: str = "",
    address: str = "",
) -> HttpResponse:
    """Its button posts `confirmed`, and the fields of `form`, to `address` or else here. Cancel goes `back`.

    `facts` are labels and values that show what is meant, and `consequences` are sentences.
    The view must take a second post, for something that is already gone, as no error.
    """
    asked = {"question": question, "button": button, "back": back, "facts": facts, "form": form}
    shown = {"consequences": consequences, "destructive": destructive, "section": section}
    return render(request, "triage/confirm.html", {**asked, **shown, "address": address})


def unless_gone(model: type[Row], project: Project, pk: int) -> Row | None:
    """None if it has been removed. Another project's is not found."""
    row = model._default_manager.filter(pk=pk).first()
    if row and row.serializable_value("project") != project.pk:
        raise Http404
    return row
