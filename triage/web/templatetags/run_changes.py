from django import template

from triage.figures.outages import OutageState
from triage.figures.run_changes import StartAndEnd, outage_changes

register = template.Library()


@register.filter
def start_and_end(state: OutageState) -> StartAndEnd:
    return outage_changes(state.outage, state)
