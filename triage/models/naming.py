"""Finds what a command or a request names. Each raises BadInput, saying what is wrong with the name."""

from triage.lib.errors import BadInput
from triage.models import Project, Signature, Test, Variant
from triage.models.projects import checked_name


def named_signature(project: Project, key: str) -> Signature:
    if signature := project.signatures.filter(key__iexact=key.strip()).first():
        return signature
    raise BadInput(f"{project} has no signature “{key}”. The failures command lists them.")


def named_test(project: Project, name: str, suite: str | None, option: str = "--suite") -> Test:
    tests = project.tests.filter(suite=suite) if suite else project.tests.all()
    named = tests.filter(name=name) or tests.filter(name__iexact=name.strip())
    found = {test.merged_into or test for test in named}
    if len(found) > 1:
        suites = ", ".join(sorted(test.suite for test in found))
        raise BadInput(f"Several suites have a test named “{name}”: {suites}. Choose one with {option}.")
    if not found:
        raise BadInput(f"{project} has no test named “{name}”{f' in the suite “{suite}”' if suite else ''}.")
    return found.pop()


def named_variant(project: Project, name: str) -> Variant:
    if variant := project.variants.filter(name__iexact=checked_name(name, "variant")).first():
        return variant
    known = ", ".join(project.variants.values_list("name", flat=True)) or "none yet"
    raise BadInput(f"{project} has no variant named “{name}”. Variants: {known}.")


def named_scope(project: Project, variant: str | None, suite: str) -> tuple[Variant | None, str]:
    """Either may be empty. A misspelt one is an error, as it would otherwise pass for an empty list."""
    if suite and not project.tests.filter(suite=suite).exists():
        raise BadInput(f"{project} has no suite named “{suite}”.")
    return named_variant(project, variant) if variant else None, suite
