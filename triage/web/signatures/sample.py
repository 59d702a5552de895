"""What a signature's latest failures say: their facts, their labels and a few examples."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from triage.models import Failure, Signature
from triage.web.facts import FACT_NAMES, fact_text

SAMPLE_SIZE, EXAMPLES, MOST_VALUES = 200, 3, 5


@dataclass
class Sample:
    size: int = 0
    wordings: int = 0
    leaks: int = 0
    limit_seconds: float | None = None  # the latest
    values: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    drifts: Counter[tuple[str, Any, Any]] = field(default_factory=Counter)  # attribute, before, after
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
    def main_drifts(self) -> list[tuple[tuple[str, Any, Any], int]]:
        return self.drifts.most_common(MOST_VALUES)

    @property
    def categories(self) -> list[tuple[str, int]]:
        return self.labels.most_common()


def sample_of(signature: Signature) -> Sample:
    latest = signature.failures.listed().order_by("-night", "-pk")[:SAMPLE_SIZE]
    columns = ("pk", "test", "message", "category", "rule", "message__facts")
    rows: list[Any] = list(latest.values_list(*columns, named=True))
    sample = Sample(size=len(rows), wordings=len({row.message for row in rows}))
    for row in rows:
        facts = row.message__facts
        sample.labels[row.category] += 1
        sample.rules[row.rule] += 1
        sample.limit_seconds = sample.limit_seconds or facts.get("limit_seconds")
        sample.leaks += bool(facts.get("leak"))
        for key in facts.keys() & FACT_NAMES.keys():
            sample.values[key][fact_text(key, facts[key])] += 1
        changes = facts.get("attributes", ())
        sample.drifts.update((each["name"], each["before"], each["after"]) for each in changes)
    examples = Failure.objects.filter(pk__in=_most_varied(rows)).order_by("-night", "-pk")
    sample.examples = list(examples.to_show())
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
