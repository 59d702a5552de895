"""Which quota to raise, and which zone to leave."""

from collections import Counter
from datetime import date

from django.db.models import Q

from triage.classify.categories import Category
from triage.findings.failures import Strike, grouped, load_strikes
from triage.findings.finding import Finding, quoted, ranked, toll
from triage.findings.stops import mark_stops
from triage.lib.wording import some_of
from triage.models import Project

# By cause: its label, and what to do when the message names no quota or place.
GENERAL_ADVICE = {
    "quota": ("Quota", "Raise this limit, or clear out what uses it up."),
    "rate_limit": ("Rate limit", "Run fewer of these tests at once, or ask for a higher rate."),
    "stockout": ("Stock-out", "Try another zone or machine type."),
    "placement": ("Placement", "Give the cluster more room, or ask it for less."),
}


def capacity_findings(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[Finding]:
    strikes = load_strikes(project, first_night, last_night, Q(category=Category.CAPACITY), narrow)
    findings = [_finding(group) for group in grouped(strikes, _shortage).values()]
    mark_stops(project, findings, first_night, last_night)
    return ranked(findings)


def place_of(strike: Strike) -> str:
    zone, region = strike.facts.get("zone", ""), strike.facts.get("region", "")
    if zone.isdigit():  # Azure numbers the zones within each region
        return f"{region} zone {zone}".strip()
    return str(zone or region)


def _shortage(strike: Strike) -> tuple[object, ...]:
    if quota := strike.facts.get("quota"):
        return "quota", quota, strike.facts.get("region")
    if _is_stock_out(strike):
        return "place", place_of(strike) or strike.facts["machine_type"]
    return "signature", strike.signature_id, place_of(strike)


def _is_stock_out(strike: Strike) -> bool:
    return strike.cause == "stockout" and bool(place_of(strike) or strike.facts.get("machine_type"))


def _finding(strikes: list[Strike]) -> Finding:
    latest = strikes[-1]
    if latest.facts.get("quota"):
        return _quota(strikes)
    if _is_stock_out(latest):
        return _stock_out(strikes)
    label, advice = GENERAL_ADVICE.get(latest.cause, ("Capacity", ""))
    place = place_of(latest)
    statement = f"{quoted(latest.title)}{f' in {place}' if place else ''}: {toll(strikes)}."
    has_facts = bool(place or latest.facts.get("machine_type"))
    return Finding(label, latest.title, statement, strikes, advice, has_facts)


def _quota(strikes: list[Strike]) -> Finding:
    latest = strikes[-1]
    name, region = latest.facts["quota"], latest.facts.get("region")
    where = f" in {region}" if region else ""
    statement = f"The {name} quota{where} ran out: {toll(strikes)}."
    if latest.cause == "rate_limit":
        label, advice = GENERAL_ADVICE["rate_limit"]
    else:
        label, advice = "Quota", f"Raise {name}{where}, or clear out what uses it up."
    return Finding(label, name + where, statement, strikes, advice)


def _stock_out(strikes: list[Strike]) -> Finding:
    place = place_of(strikes[-1])
    counts = Counter(strike.facts.get("machine_type") for strike in strikes)
    machines = some_of([name for name, _ in counts.most_common() if name])
    statement = f"{place or 'The cloud'} had no {machines or 'capacity'} to give: {toll(strikes)}."
    advice = f"Leave {place}" if place else "Try another zone"
    advice += ", or use another machine type." if machines else "."
    return Finding("Stock-out", place or machines, statement, strikes, advice)
