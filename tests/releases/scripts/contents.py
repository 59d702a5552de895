"""What a site holds, read in the same way from every release."""

import json

from django.apps import apps
from harness import output_of

from triage.tickets.coverage import Coverage

try:
    from triage.decisions.signatures import decisions_of
except ImportError:  # the first release
    from triage.inbox.decisions import decisions_of


def tables():
    """Each table's rows, by primary key."""
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return {
        model._meta.db_table: {str(row[model._meta.pk.attname]): row for row in model._base_manager.values()}
        for model in models
    }


def listings(project):
    return {
        name: json.loads(output_of(name, "--project", project, "--format", "json"))
        for name in ("rates", "failures", "verdicts")
    }


def decisions_in_effect():
    """For each failure, the signature that it counts under and what people have decided about it."""
    found = {}
    for project in apps.get_model("triage.Project").objects.all():
        coverage = Coverage(project)
        linked = getattr(coverage, "linked_tickets", coverage.tickets_for)  # however they were closed
        decisions = decisions_of(project, list(project.signatures.values_list("pk", flat=True)))
        for failure in project.failures.select_related("signature", "message"):
            decided, signature = decisions[failure.signature_id], failure.signature
            tickets = linked(signature.pk, failure.test_id, failure.suite)
            is_taught = failure.rule.startswith(("correction:", "project-rule:"))
            is_merged = not signature.part_by and signature.key != failure.message.signature_key
            found[failure.pk] = [
                *([f"label {failure.category}, {failure.cause}"] if is_taught else []),
                *(f"ticket {ticket}" for ticket in tickets),
                *([f"snooze until {decided.snooze.until}"] if decided.snooze else []),
                *([f"assignee {decided.assignment.user}"] if decided.assignment else []),
                *(f"note {note.text}" for note in decided.notes),
                *([f"part {signature.part_name}"] if signature.part_by else []),
                *([f"merge into {signature.pk}"] if is_merged else []),
            ]
    return found


def contents(projects):
    by_project = {project: listings(project) for project in projects}  # the first command migrates
    return {"listings": by_project, "tables": tables(), "decisions": decisions_in_effect()}
