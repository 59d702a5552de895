"""Which quota to raise, and which zone to leave."""

from collections import Counter
from datetime import date
from functools import lru_cache

from django.db.models import Q

from triage.classify.categories import Category
from triage.classify.facts import region_name
from triage.findings.failures import FailureFacts, grouped, load_failures
from triage.findings.finding import Finding, extent, quoted, ranked
from triage.findings.quotas import quota_advice
from triage.findings.stops import mark_stops
from triage.lib.wording import some_of
from triage.models import Project

# By cause: its label, and what to do when the message names no quota or place.
GENERAL_ADVICE = {
    "rate_limit": ("Rate limit", "Run fewer of these tests at once, or ask for a higher rate."),
    "stockout": ("Stock-out", "Try another zone or machine type."),
    "placement": ("Placement", "Give the cluster more room, or ask it for less."),
}


def capacity_findings(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[Finding]:
    failures = load_failures(project, first_night, last_night, Q(category=Category.CAPACITY), narrow)
    findings = [_finding(group) for group in grouped(failures, _shortage).values()]
    mark_stops(project, findings, last_night)
    return ranked(findings)


def place_of(failure: FailureFacts) -> str:
    return _place(failure.facts.get("zone", ""), failure.facts.get("region", ""))


@lru_cache(maxsize=1024)
def _place(zone: str, region: str) -> str:
    region = region_name(region)
    if zone.isdigit():  # Azure numbers the zones within each region
        return f"{region} zone {zone}".strip()
    return str(zone or region)


def _shortage(failure: FailureFacts) -> tuple[object, ...]:
    if quota := failure.facts.get("quota"):
        return "quota", quota, place_of(failure)
    if _is_stock_out(failure):
        return "place", place_of(failure) or failure.facts["machine_type"]
    return "signature", failure.signature_id, place_of(failure) or failure.facts.get("machine_type")


def _is_stock_out(failure: FailureFacts) -> bool:
    return failure.cause == "stockout" and bool(place_of(failure) or failure.facts.get("machine_type"))


def _finding(failures: list[FailureFacts]) -> Finding:
    latest = failures[-1]
    if latest.facts.get("quota"):
        return _quota(failures)
    if _is_stock_out(latest):
        return _stock_out(failures)
    label, advice = _advice(latest, "this limit")
    place, machine = place_of(latest), latest.facts.get("machine_type")
    where = f" in {place}" if place else f" for {machine}" if machine else ""
    statement = f"{quoted(latest.title)}{where}: {extent(failures)}."
    return Finding(label, latest.title, statement, failures, advice, has_facts=bool(where))


def _quota(failures: list[FailureFacts]) -> Finding:
    latest = failures[-1]
    name, place = latest.facts["quota"], place_of(latest)
    where = f" in {place}" if place else ""
    what = "is 0" if all(failure.facts.get("limit") == 0 for failure in failures) else "ran out"
    # A name in words, such as "Pool", does not read as a quota's on its own.
    label, advice = _advice(latest, name + where if name.isupper() else "the quota")
    return Finding(
        label, name + where, f"The {name} quota{where} {what}: {extent(failures)}.", failures, advice
    )


def _advice(failure: FailureFacts, quota: str) -> tuple[str, str]:
    """A label, and what to do."""
    if failure.cause == "quota" or failure.facts.get("limit") == 0:
        return "Quota", quota_advice(failure.facts, quota)
    return GENERAL_ADVICE.get(failure.cause, ("Capacity", ""))


def _stock_out(failures: list[FailureFacts]) -> Finding:
    place = place_of(failures[-1])
    counts = Counter(failure.facts.get("machine_type") for failure in failures)
    machines = some_of([name for name, _ in counts.most_common() if name])
    statement = f"{place or 'The cloud'} had no {machines or 'capacity'} to give: {extent(failures)}."
    advice = f"Leave {place}" if place else "Try another zone"
    advice += ", or use another machine type." if machines else "."
    return Finding("Stock-out", place or machines, statement, failures, advice)
