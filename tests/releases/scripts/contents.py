"""What a site holds, read in the same way from every release."""

import json

from django.apps import apps
from harness import output_of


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


def contents(projects):
    by_project = {project: listings(project) for project in projects}  # the first command migrates
    return {"listings": by_project, "tables": tables()}
