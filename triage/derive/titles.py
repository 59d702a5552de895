"""Gives each signature a title with the values that all its failures share, and unlike any other's."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from django.db.models.functions import Left

from triage.classify import Category
from triage.classify.titles import Title, agreed, told_apart
from triage.derive.changes import PendingChanges, by_month
from triage.derive.labels.grouping import part_title
from triage.lib.dates import add_months
from triage.models import Failure, Project, Signature, SignatureMonth
from triage.models.bulk import in_batches, update_rows

# Titles that differ within this many characters cannot come to look alike.
_COMPARED = 20


def refresh_titles(project: Project, changes: PendingChanges) -> None:
    """Reads the failures of the changed months only. Every other month is one prepared row."""
    leads = set()
    for ids in in_batches(changes.signature_ids):
        signatures = list(Signature.objects.filter(pk__in=ids))
        lineages = {signature.pk: _lineage(signature) for signature in signatures}
        for month, _ in by_month(changes.nights):
            _refresh_month(
                month, {pk: lineage[0].key for pk, lineage in lineages.items()}, project.counted_until
            )
        months = SignatureMonth.objects.filter(signature__in=ids).values_list("signature", "title_parts")
        titles = _agreed_by_signature((pk, Title.from_json(parts)) for pk, parts in months)
        rows = []
        for signature in signatures:
            full_title = _full_title(titles.get(signature.pk), lineages[signature.pk])
            leads |= {signature.full_title[:_COMPARED], full_title[:_COMPARED]}
            rows.append((full_title, signature.pk))
        update_rows(Signature, ["full_title"], rows)
    for some in in_batches(leads - {""}):
        _tell_apart(project, some)


def _lineage(signature: Signature) -> list[Signature]:
    """The signature that messages name, and each part that was split from it, down to this one."""
    whole = signature.split_from if signature.part_by else None
    return [*_lineage(whole), signature] if whole else [signature]


def _refresh_month(month: date, keys: dict[int, str], until: date) -> None:
    messages = (
        Failure.objects.listed()
        .filter(signature__in=keys, night__gte=month, night__lt=add_months(month, 1), night__lte=until)
        .values_list("signature", "message__signature_key", "message__title_parts")
        .distinct()
    )
    titles = _agreed_by_signature(
        # A merge does not rename its target. A message whose log was dropped may have no parts.
        (pk, Title.from_json(parts))
        for pk, key, parts in messages
        if key == keys[pk] and parts
    )
    SignatureMonth.objects.filter(signature__in=keys, month=month).delete()
    SignatureMonth.objects.bulk_create(
        SignatureMonth(signature_id=pk, month=month, title_parts=title) for pk, title in titles.items()
    )


def _agreed_by_signature(titles: Iterable[tuple[int, Title]]) -> dict[int, Title]:
    by_signature = defaultdict(list)
    for pk, title in titles:
        by_signature[pk].append(title)
    return {pk: agreed(each) for pk, each in by_signature.items()}


def _full_title(title: Title | None, lineage: list[Signature]) -> str:
    if title is None:
        return ""  # the signature keeps the title that it had
    full_title = title.in_full()
    for part in lineage[1:]:
        full_title = part_title(full_title, part.part_name)
    return full_title


def _tell_apart(project: Project, leads: Sequence[str]) -> None:
    alike = defaultdict(list)
    for signature in project.signatures.alias(lead=Left("full_title", _COMPARED)).filter(lead__in=leads):
        alike[signature.full_title[:_COMPARED]].append(signature)
    rows = []
    for group in alike.values():
        titles = told_apart(
            {each.key: each.full_title for each in group},
            {each.key: (Category(each.category).label, each.key) for each in group},
        )
        rows += [(titles[each.key], each.pk) for each in group if titles[each.key] != each.title]
    update_rows(Signature, ["title"], rows)
