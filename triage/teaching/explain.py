"""Says what gave a failure its category."""

from triage.classify import describe_rule
from triage.lib.wording import day
from triage.models import Correction, ProjectRule
from triage.models.teaching import BY_CORRECTION, BY_PROJECT_RULE, Override


def describe_rule_id(rule_id: str) -> str:
    """One sentence for a failure's `rule`. It takes a query only for a correction or a project rule."""
    if rule_id.startswith(BY_CORRECTION):
        corrections = Correction.objects.select_related("created_by", "project")
        if correction := corrections.filter(pk=int(rule_id.removeprefix(BY_CORRECTION))).first():
            scope = "this failure alone" if correction.ci_id else "the whole signature"
            return f"Corrected {_by_whom(correction)}, for {scope}."
    elif rule_id.startswith(BY_PROJECT_RULE):
        rules = ProjectRule.objects.select_related("created_by", "project")
        if rule := rules.filter(pk=int(rule_id.removeprefix(BY_PROJECT_RULE))).first():
            return f"Project rule “{rule.pattern}”, added {_by_whom(rule)}."
    elif rule_id:
        says = describe_rule(rule_id).rstrip(".")
        return f"Built-in rule {rule_id}: {says}." if says else f"Built-in rule {rule_id}."
    return "No rule recognises this message."


def _by_whom(override: Override) -> str:
    when = f"on {day(override.created_at.astimezone(override.project.zone))}"
    return f"by {override.created_by.get_username()} {when}" if override.created_by else when
