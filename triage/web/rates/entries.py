from django.db.models import QuerySet

from triage.models import Failure


def as_entries(failures: QuerySet[Failure]) -> QuerySet[Failure]:
    """Loads all that triage/parts/failure.html shows in one query, without the full texts."""
    related = ("run", "test", "variant", "signature", "message", "result__run", "result__test")
    return failures.select_related(*related).defer("message__text")
