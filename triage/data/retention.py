"""Cuts old logs down to their errors. Their categories, facts and signatures do not change."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import copy
from datetime import date, timedelta
from typing import Any

from django.db.models import Q
from django.db.models.functions import Length
from django.utils import timezone

from triage.classify import RULES_VERSION, classify
from triage.classify.signatures import KEY_PREFIX
from triage.derive.labels.patterns import Matcher, searchable
from triage.derive.labels.resources import resource_of
from triage.models import Attempt, Message, Project, ProjectRule, Result, RunFailure
from triage.models.bulk import in_batches
from triage.record.messages import drop_log
from triage.reported.outcomes import Outcome

DROPPED_NOTE = "\n[The full log was dropped.]"


def drop_old_logs(project: Project) -> None:
    if project.keep_logs_days is None:
        return
    cutoff = project.night_of(timezone.now()) - timedelta(days=project.keep_logs_days)
    for ids in in_batches(_old_logs(project, cutoff)):
        with project.locked():  # so that no rule is added meanwhile
            rules = ProjectRule.objects.live().filter(project=project)
            matchers = [Matcher(rule.kind, rule.pattern) for rule in rules]
            for message in Message.objects.filter(pk__in=ids, log_dropped=False):
                if text := shortened(message, matchers):
                    drop_log(message, text)


def shortened(message: Message, matchers: list[Matcher]) -> str | None:
    """The error, plus the lines that rules and splits depend on. None if the log must stay whole."""
    matched = _matched_lines(message.text, matchers)
    short = copy(message)
    short.text = message.excerpt
    for line in filter(None, matched):
        if line not in short.text:
            short.text += f"\n{line}"
    if resource_of(short) != (resource := resource_of(message)):
        lines = message.text.splitlines()
        short.text = "\n".join([*[line for line in lines if f"{resource}." in line][:1], short.text])
    short.text += DROPPED_NOTE

    same_rules = list(map(bool, _matched_lines(short.text, matchers))) == list(map(bool, matched))
    is_faithful = same_rules and resource_of(short) == resource
    return short.text if is_faithful and len(short.text) < len(message.text) else None


def fields_without_logs(
    message_ids: list[int], reclassified: Mapping[int, Mapping[str, Any]]
) -> dict[int, dict[str, Any]]:
    """New fields for the messages that could not be `reclassified`, as their logs are gone.

    Each keeps its label, and takes the new key that most whole messages of its signature got.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    dropped = []
    for ids in in_batches(message_ids):
        for pk, key, title in Message.objects.filter(pk__in=ids).values_list("pk", "signature_key", "title"):
            if pk in reclassified:
                votes[key][reclassified[pk]["signature_key"]] += 1
            else:
                dropped.append((pk, key, title))
    new_keys = {key: max(sorted(counts), key=counts.__getitem__) for key, counts in votes.items()}
    new_keys |= _keys_from_errors([(pk, key) for pk, key, _ in dropped if key not in new_keys])
    return {
        pk: {
            "signature_key": new_keys.get(key, key),
            "title": title,
            "title_parts": [],
            "rules_version": RULES_VERSION,
        }
        for pk, key, title in dropped
    }


def _keys_from_errors(dropped: list[tuple[int, str]]) -> dict[str, str]:
    """No new failure gets a key of an earlier version, so the error that was kept must give the new one."""
    examples = {key: pk for pk, key in dropped if not key.startswith(KEY_PREFIX)}
    new_keys = {}
    for key, pk in examples.items():
        message = Message.objects.get(pk=pk)
        found = classify(message.text.removesuffix(DROPPED_NOTE))
        if found.category == message.category:
            new_keys[key] = found.signature
    return new_keys


def _old_logs(project: Project, cutoff: date) -> list[int]:
    whole = project.messages.filter(log_dropped=False).alias(length=Length("text"))
    ids = set(whole.filter(length__gt=Length("excerpt") + len(DROPPED_NOTE)).values_list("pk", flat=True))
    recent = Q(run__night__gte=cutoff)
    recent_or_skipped = recent | Q(outcome=Outcome.SKIPPED)  # a skip's reason may name a ticket
    for uses in (
        Result.objects.filter(recent_or_skipped),
        Attempt.objects.filter(recent_or_skipped),
        RunFailure.objects.filter(recent),
    ):
        if ids:
            ids -= set(
                uses.filter(run__project=project).order_by().values_list("message", flat=True).distinct()
            )
    return sorted(ids)


def _matched_lines(text: str, matchers: list[Matcher]) -> list[str | None]:
    log = searchable(text)
    return [matcher.evidence(log) for matcher in matchers]
