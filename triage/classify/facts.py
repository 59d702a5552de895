"""Reads what an error says as fields: where capacity ran out, and what a wait was for."""

import re

from triage.classify.linear import as_bytes, linear
from triage.classify.patterns import regex
from triage.classify.quotas import places_outside_quota, quota_facts

_GOOGLE_REGION = r"(?:us|europe|asia|australia|northamerica|southamerica|me|africa)-[a-z]+\d{1,2}"
_AWS_REGION = r"(?:us|uk|eu|ap|sa|ca|me|af|il|cn|mx)-(?:gov-)?[a-z]+-\d"
_COMPASS = r"(?:north|south|east|west|central)"
_COUNTRY = (
    "us|europe|asia|uk|japan|australia|canada|france|germany|india|korea|brazil|norway|sweden|switzerland|uae"
    "|poland|italy|spain|qatar|israel|mexico|southafrica"
)
AZURE_REGION = rf"(?:(?:{_COMPASS} ?){{1,2}}(?:{_COUNTRY})|(?:{_COUNTRY}) ?{_COMPASS}{{1,2}})(?: ?\d)?"

_ALIBABA_REGION = r"cn-[a-z]{4,12}"
# Any cloud's name for a place, which has a digit or a hyphen, unlike a word.
_PLACE = r"[a-z]{2,20}(?:\d|-[a-z]{2,20})[a-z\d-]{0,20}\b"

_CAPACITY = {
    "zone": linear(
        rf"\b((?:{_GOOGLE_REGION}|{_ALIBABA_REGION})-[a-z]|{_AWS_REGION}[a-z]|AD-\d)\b|\b[Zz]ones?:? '(\d)'"
    ),
    "region": linear(rf"\b({_GOOGLE_REGION}|{_AWS_REGION}|{_ALIBABA_REGION})|\b((?i:{AZURE_REGION}))\b"),
    "machine_type": linear(
        r"\b([a-z]{1,2}\d[a-z]{0,2}-(?:(?:standard|(?:high|mega|ultra)(?:mem|cpu|gpu)|custom)"
        r"(?:-\d+[gt]?)+|micro|small|medium)"
        r"|(?:(?:db|cache|ml)\.)?[a-z]+\d[a-z\d-]*\.(?:nano|micro|small|medium|\d*x?large|metal)(?:\.x86|\.arm\d*|\.search)?"
        r"|(?:Standard|Basic)_[A-Z]+\d\w*|(?:VM|BM)\.[A-Z][\w.]*\w|v[2-6](?:e|p|litepod)?-\d+)\b"
    ),
}
_NAMED_PLACES = {
    "zone": regex(rf"\b(?:in|for) (?:the )?(?:availability )?zone:? ['\"]?({_PLACE})"),
    "region": regex(rf"\b(?:in|for) (?:the )?(?:region|location):? ['\"]?({_PLACE})"),
}
_AZURE_REGION = regex(AZURE_REGION, re.IGNORECASE)

_ADDRESS = regex(
    r"(?:\bwith |\* |error: |^)(?:module\.[^\s.]+\.)*(?:data\.)?"
    r"([a-z][a-z0-9]*_[a-z0-9_]+)\.(?!go\b|py\b)[\w-]+"
    r"|in (?:resource|data) \"(\w+)\""
)
_SUBJECT = regex(
    r"\b(?i:waiting (?:for|on|to \w+)|creating(?:/updating)?|deleting|updating|modifying)"
    r"(?: (?i:creation of|deletion of|update of|creating|deleting|updating|create|delete|the))*"
    r" ((?:[A-Z][A-Za-z0-9]{1,30} ){0,6}[A-Z][A-Za-z0-9]{1,30}(?: cluster| node pool)?(?![\w-])"
    r"|[a-z]{3,20}(?= to (?:create|delete|update|start|stop))"
    r"|[a-z]{3,20}(?= (?:[(\"'\\]\S{1,200}|[a-z\d]{1,60}[/-]\S{1,200}) to (?:be|become|reach) ))"
)
_TARGET_STATE = regex(
    r"(?:to become|to be|to reach|wanted target|waiting for|expected state) (?:state |status )?\\?['\"]\[?"
    r"([A-Za-z_,: ]{1,80})\]?\\?['\"]"
    r"|\bto (?:be|become) ((?i:running|ready|active|available|healthy|deleted|bound|stopped|terminated))\b"
)
_LAST_STATE = regex(
    r"(?i:last state|last status|current state|has state|unexpected status|still in state"
    r"|, status(?=: \\?['\"][A-Za-z]))"
    r":? (?:'([^']{1,120})'|\\?['\"]?(\w[\w-]{0,60}))"
)
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
_OVERRUN = 0.05
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?) ?((?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|ms|[hms])(?![a-z])"
_LIMIT = regex(
    r"(?:time-?out(?: of| after)?[:=]?|timed? ?out (?:after|in)|\(after|waiting up to|within|longer than"
    r"|execution time of|limit of|timeout >|timed out.{0,120}? after|exceeded after"
    r"|\(exceeded|ran too long|in the last|finish before|after waiting|within the|times over|waited(?: for)?"
    r"|wait of)"
    rf" ?[\[(>`]*((?:{_AMOUNT} ?)+)",
    re.IGNORECASE,
)
_PYTHON_LIMIT = regex(r"(?:read|connect) timeout=(\d{1,9})(?:\.0)?\)")


def capacity_facts(text: str, cause: str) -> dict[str, str | float]:
    data = as_bytes(text)
    matches = {key: pattern.search(data) for key, pattern in _CAPACITY.items()}
    facts = {key: match.group(match.lastindex).decode() for key, match in matches.items() if match}
    # "In region X" says where it ran out. Any other place may only be part of a resource's path.
    facts |= {key: match[1] for key, pattern in _NAMED_PLACES.items() if (match := pattern.search(text))}
    if "region" in facts:
        facts["region"] = region_name(facts["region"])
    if cause not in ("quota", "rate_limit"):
        return dict(facts)
    outside = places_outside_quota(text) if facts.keys() & _NAMED_PLACES.keys() else ()
    return {key: value for key, value in facts.items() if key not in outside} | quota_facts(text)


def region_name(region: str) -> str:
    """One spelling for each region: Azure writes both "East US" and "eastus"."""
    return region.replace(" ", "").lower() if _AZURE_REGION.fullmatch(region) else region


def timeout_facts(text: str, address: str, awaited: str) -> dict[str, str | float]:
    target, last = _TARGET_STATE.search(text), _LAST_STATE.search(text)
    facts = {
        "resource": resource_type(address) or resource_type(text) or awaited,
        "target_state": target and (target.group(1) or target.group(2)),
        "last_state": last and (last.group(1) or last.group(2)),
        "limit_seconds": _limit_seconds(text),
    }
    return {key: value for key, value in facts.items() if value}


def resource_type(text: str) -> str:
    """The type in the first Terraform address, such as `aws_emr_cluster`."""
    match = _ADDRESS.search(text)
    return (match.group(1) or match.group(2)) if match else ""


def subject_of_wait(text: str) -> str:
    """The kind of thing that was awaited, in the provider's words, such as "EMR Instance Group"."""
    match = _SUBJECT.search(text)
    return match.group(1) if match and match.group(1) != "Resource" else ""


def _limit_seconds(text: str) -> float | None:
    match = _LIMIT.search(text)
    if not match:
        in_seconds = _PYTHON_LIMIT.search(text)
        return int(in_seconds[1]) if in_seconds else None
    amounts = re.findall(_AMOUNT, match.group(1).lower())
    seconds = round(sum(float(number) * _SECONDS[unit[:3]] for number, unit in amounts), 3)
    # Some runners print the time that passed, which is a few milliseconds over their limit.
    return int(seconds) if seconds >= 1 and seconds % 1 < _OVERRUN else seconds
