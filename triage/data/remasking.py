"""Masks a project's stored texts again with the present rules, and every copy that was made of them."""

from collections.abc import Mapping
from typing import Any

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from triage.classify import mask_secrets
from triage.classify.secrets.copies import KnownSecrets
from triage.models import Message, Project
from triage.models.bulk import in_batches
from triage.record import masking

# Models are named, as some belong to the layers above. Each has its way to the project, and its columns.
COPIES = {
    "triage.Signature": ("project", ["title", "full_title"]),
    "triage.SignatureMonth": ("signature__project", ["title_parts"]),
    "triage.DecidedCluster": ("project", ["title"]),
    "tickets.Ticket": ("project", ["title", "body", "fix_sentence", "comment_text"]),
    "tickets.Verification": ("ticket__project", ["sentence", "reason"]),
    "tickets.Suggestion": ("ticket__project", ["reason"]),
    "tickets.Link": ("ticket__project", ["note"]),
    "tickets.Filing": ("tracker__project", ["title", "body", "error"]),
    "tickets.Transition": ("ticket__project", ["comment", "error"]),
    "reports.Report": ("project", ["subject", "text", "html"]),
    "alerts.Alert": ("destination__project", ["body"]),
}
# These must equal the name of a suite or test, or they lose their effect.
NAMES = {
    "triage.Signature": ("project", ["part_name"]),
    "triage.Correction": ("project", ["suite"]),
    "triage.Owner": ("project", ["suite", "name"]),
    "triage.TeamPattern": ("team__project", ["suite", "name"]),
    "tickets.Link": ("ticket__project", ["suites"]),
    "reports.Subscription": ("project", ["suites"]),
}
MESSAGE_COPIES = ["evidence", "excerpt", "facts", "title", "title_parts"]


def mask_again(project: Project) -> None:
    """One transaction does all the writing, as copies are found by the secrets in their originals."""
    known, texts = KnownSecrets(), {}
    for ids in in_batches(project.messages.values_list("pk", flat=True)):
        for pk, text in Message.objects.filter(pk__in=ids).values_list("pk", "text").iterator(chunk_size=50):
            if (masked := mask_secrets(text)) != text:
                known.learn(text)
                texts[pk] = masked
    names = masking.masked_names(project)
    for name in names:
        known.learn(name)
    # Whole messages get their copies anew when they are classified.
    copies = [*_masked(project.messages.filter(log_dropped=True), MESSAGE_COPIES, known)]
    for label, (path, columns) in COPIES.items():
        copies += _masked(apps.get_model(label).objects.filter(**{path: project}), columns, known)
    with project.locked():
        masking.replace_texts(project, texts)
        masking.replace_names(project, names)
        masking.mask_attributes(project)
        for row, changes in copies:
            row.update(**changes)
        if names:
            _rename(project, names)


def _masked(rows: QuerySet[Any], columns: list[str], known: KnownSecrets) -> list[tuple[Any, dict[str, Any]]]:
    found = []
    for pk, *values in rows.values_list("pk", *columns).iterator(chunk_size=50):
        for column, value in zip(columns, values, strict=True):
            masked = known.mask_html(value) if column == "html" else known.mask_json(value)
            if masked != value:
                # An empty `comment_text` has the comment in the tracker written again.
                change = {column: "" if column == "comment_text" else masked}
                found.append((rows.filter(pk=pk, **{column: value}), change))  # unless it changes meanwhile
    return found


def _rename(project: Project, names: Mapping[str, str]) -> None:
    for label, (path, columns) in NAMES.items():
        rows = apps.get_model(label).objects.filter(**{path: project})
        for column in columns:
            for pk, value in list(rows.values_list("pk", column)):
                masked = [names.get(each, each) for each in value] if column == "suites" else names.get(value)
                if masked and masked != value:
                    try:
                        with transaction.atomic():
                            rows.filter(pk=pk).update(**{column: masked})
                    except IntegrityError:  # an owner's two patterns have become the same
                        rows.filter(pk=pk).delete()
