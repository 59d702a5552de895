from django import template

from triage.figures.run_changes import outage_changes

register = template.Library()
register.filter(outage_changes)
