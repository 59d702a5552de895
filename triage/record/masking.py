"""Masks what is already stored, after an upgrade has taught the classifier more kinds of secret."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

from triage.classify.secrets import mask_name
from triage.models import Message, Project, RunFailure, Staleness, Test
from triage.models.bulk import update_rows
from triage.models.locks import require_lock
from triage.record.attributes import masked_attribute
from triage.record.catalogue import numbered, unnumbered


def replace_texts(project: Project, texts: Mapping[int, str]) -> None:
    """Digests stay, so that a text that CI reports again is still known. Each message becomes outdated."""
    require_lock(project.pk)
    update_rows(Message, ["text", "rules_version"], [(text, "", pk) for pk, text in texts.items()])


def masked_names(project: Project) -> dict[str, str]:
    """Each stored name of a test or suite that has a secret, and its masked form."""
    return {name: masked for name in set(_names(project)) if (masked := mask_name(name)) != name}


def _names(project: Project) -> Iterator[str]:
    for names in project.tests.values_list("suite", "name"):
        yield from names
    yield from RunFailure.objects.filter(run__project=project).values_list("suite", flat=True).distinct()


def replace_names(project: Project, masked: Mapping[str, str]) -> None:
    """Keys stay, so that a name that CI reports again is still the same test."""
    require_lock(project.pk)
    if not masked:
        return
    tests = list(project.tests.order_by("pk").values_list("pk", "suite", "name"))
    changed = [test for test in tests if test[1] in masked or test[2] in masked]
    taken = Counter((suite, unnumbered(name)) for _, suite, name in set(tests) - set(changed))
    rows = []
    for pk, suite, name in changed:
        suite, name = masked.get(suite, suite), masked.get(name, name)
        taken[suite, name] += 1
        rows.append((suite, numbered(name, taken[suite, name]), pk))
    update_rows(Test, ["suite", "name"], rows)
    failures = RunFailure.objects.filter(run__project=project).values_list("pk", "suite")
    update_rows(RunFailure, ["suite"], [(masked[suite], pk) for pk, suite in failures if suite in masked])
    project.nights.mark(Staleness.RESULTS)


def mask_attributes(project: Project) -> None:
    require_lock(project.pk)
    masked = cache(masked_attribute)
    for pk, attributes in list(project.runs.exclude(attributes={}).values_list("pk", "attributes")):
        if (now := dict(masked(*pair) for pair in attributes.items())) != attributes:
            project.runs.filter(pk=pk).update(attributes=now)
