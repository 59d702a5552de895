"""What a signature's latest failures say: their facts, their labels and a few examples."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from triage.classify.attributes import DriftedAttribute, drifted_attributes
from triage.findings.quotas import quota_advice
from triage.models import Failure, Signature
from triage.web.facts import FACT_NAMES, fact_values

SAMPLE_SIZE, EXAMPLES, MOST_VALUES = 200, 3, 5


@dataclass
class Sample:
    size: int = 0
    wordings: int = 0
    leaks: int = 0
    limit_seconds: float | None = None  # the latest
    values: dict[str, Counter[str]] = field(default_factory=dict)
    drifts: Counter[DriftedAttribute] = field(default_factory=Counter)
    leaked: Counter[str] = field(default_factory=Counter)
    quota_advice: str = ""  # for the latest failure that gives a limit
    labels: Counter[str] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)
    examples: list[Failure] = field(default_factory=list)

    @property
    def facts(self) -> list[tuple[str, list[tuple[str, int]], int]]:
        """Each fact's name, its commonest values, and how many other values it has."""
        known = [(name, self.values[key]) for key, name in FACT_NAMES.items() if key in self.values]
        return [
            (name, seen.most_common(MOST_VALUES), max(0, len(seen) - MOST_VALUES)) for name, seen in known
        ]

    @property
    def usual(self) -> dict[str, str]:
        return {key: seen.most_common(1)[0][0] for key, seen in self.values.items()}

    @property
    def main_drifts(self) -> list[tuple[DriftedAttribute, int]]:
        return self.drifts.most_common(MOST_VALUES)

    @property
    def main_leaks(self) -> list[str]:
        return [resource for resource, _ in self.leaked.most_common()]

    @property
    def categories(self) -> list[tuple[str, int]]:
        return self.labels.most_common()


def sample_of(signature: Signature) -> Sample:
    latest = signature.failures.listed().so_far().order_by("-night", "-pk")[:SAMPLE_SIZE]
    columns = ("pk", "test", "message", "category", "cause", "rule", "message__facts")
    rows: list[Any] = list(latest.values_list(*columns, named=True))
    sample = Sample(size=len(rows), wordings=len({row.message for row in rows}))
    for row in rows:
        facts = row.message__facts
        sample.labels[row.category] += 1
        sample.rules[row.rule] += 1
        sample.limit_seconds = sample.limit_seconds or facts.get("limit_seconds")
        sample.leaks += bool(facts.get("leak"))
        sample.leaked.update(facts.get("leaked", ()))
        if not sample.quota_advice and row.cause == "quota" and "limit" in facts:
            sample.quota_advice = quota_advice(facts, "it")
        for key, values in fact_values(facts).items():
            sample.values.setdefault(key, Counter()).update(values)
        sample.drifts.update(drifted_attributes(facts))
    examples = Failure.objects.filter(pk__in=_most_varied(rows)).order_by("-night", "-pk")
    sample.examples = list(examples.to_show().defer(None))  # their full texts suggest a rule
    return sample


def _most_varied(rows: list[Any]) -> list[int]:
    """The latest, and then those that add another test, another wording or both."""
    chosen: list[Any] = []
    while rows and len(chosen) < EXAMPLES:
        tests, messages = {row.test for row in chosen}, {row.message for row in chosen}
        novelty = [(row.test not in tests) + (row.message not in messages) for row in rows]
        if not any(novelty):
            break
        chosen.append(rows[novelty.index(max(novelty))])
    return [row.pk for row in chosen]
