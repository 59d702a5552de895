"""All that a project has stored or derived, with names in place of ids, so that two can be compared."""

from collections import Counter

from triage import models

# How a row that others point at is named.
NAMES = {
    models.Variant: ["name"],
    models.Test: ["suite", "name"],
    models.Series: ["test__suite", "test__name", "variant__name"],
    models.Run: ["ci_id", "variant__name"],
    models.Message: ["digest"],
    models.Signature: ["key"],
    models.Outage: ["key", "first_night"],
}
OF_PROJECT = [
    *NAMES,
    *(models.Failure, models.Event, models.Night, models.SuiteNight, models.SignatureNight),
    *(models.SuiteMonth, models.SuiteMonthCategory, models.SeriesMonth, models.SeriesMonthCategory),
    models.VariantMonthCategory,
]


def everything(project):
    project.refresh_from_db()
    tables = {model: model.objects.filter(project=project) for model in OF_PROJECT}
    tables[models.Signature] = project.signatures.filter(failure_count__gt=0)  # emptied ones stay, unseen
    for model in (models.Result, models.Attempt, models.RunFailure):
        tables[model] = model.objects.filter(run__project=project)
    found = {
        model.__name__: Counter(map(repr, rows.values_list(*_columns(model))))
        for model, rows in tables.items()
    }
    return found | {"latest night": project.latest_night}


def _columns(model):
    for field in model._meta.concrete_fields:
        if field.is_relation:
            yield from (f"{field.name}__{name}" for name in NAMES.get(field.related_model, []))
        elif not field.primary_key:
            yield field.name
