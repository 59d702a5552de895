from collections import Counter, defaultdict

from triage.derive.changes import PendingChanges
from triage.models import Project, Signature
from triage.models.bulk import update_rows


def refresh_split_signatures(project: Project, changes: PendingChanges) -> None:
    """A split signature with no failures of its own takes the commonest label of its parts."""
    labels: dict[int | None, Counter[tuple[str, str]]] = defaultdict(Counter)
    parts = project.signatures.filter(merged_into=None).exclude(part_by="")
    # A part is newer than its whole, so parts of parts are counted first.
    for pk, whole, count, *label in parts.order_by("-pk").values_list(
        "pk", "split_from", "failure_count", "category", "cause"
    ):
        labels[whole] += labels[pk] + Counter({(label[0], label[1]): count})
    emptied = project.signatures.filter(pk__in=parts.values("split_from"), failure_count=0)
    rows = [
        (*labels[pk].most_common(1)[0][0], pk) for pk in emptied.values_list("pk", flat=True) if labels[pk]
    ]
    update_rows(Signature, ["category", "cause"], rows)
