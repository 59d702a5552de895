from typing import Any

from django import template

from ingest.sources.health import Health

register = template.Library()


@register.inclusion_tag("ingest/sources/concerns.html", takes_context=True)
def source_concerns(context: template.Context) -> dict[str, Any]:
    """Warns that the project's figures may be behind, before a whole night goes missing."""
    sources = context["project"].sources.filter(paused=False).select_related("variant")
    concerns = [(source, trouble.concern) for source in sources if (trouble := Health(source).trouble)]
    return {"concerns": concerns, "project": context["project"], "can_edit": context.get("can_edit")}
