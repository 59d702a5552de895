"""Where an error that is not stored, and belongs to no test, would be filed after merges and splits."""

from triage.models import Dimension, Project, Split


def signatures_for(project: Project, key: str, resource: str) -> set[int]:
    """Of a split signature it gives the resource's own part, or else the whole and every part."""
    visited: set[int] = set()
    passed_on: set[int] = set()
    waiting = list(project.signatures.filter(key=key))
    while waiting:
        signature = waiting.pop()
        signature = signature.merged_into or signature
        if signature.pk in visited:
            passed_on.discard(signature.pk)  # its part was merged back into it
            continue
        visited.add(signature.pk)
        if split := Split.objects.live().filter(project=project, signature=signature).first():
            parts = list(signature.parts.filter(part_by=split.by))
            own = [each for each in parts if split.by == Dimension.RESOURCE and each.part_name == resource]
            if own:
                passed_on.add(signature.pk)
            waiting += own or parts
    return visited - passed_on
