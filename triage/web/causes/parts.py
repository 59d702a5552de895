"""The parts into which a cause page divides its failures. Each has a name that an address can carry."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256

from triage.classify.categories import Category
from triage.findings import Finding, capacity_findings, drift_findings, possible_leaks, timeout_findings
from triage.findings.capacity import place_of
from triage.findings.drift import DriftFinding
from triage.findings.failures import FailureFacts, grouped
from triage.findings.finding import by_facts
from triage.web.causes.values import ValueRow, value_rows
from triage.web.facts import fact_text

Part = tuple[str, list[FailureFacts]]

DETAILS = WITH_DETAILS, WITHOUT_DETAILS = "With details", "No details"
MOST_FACET_ROWS = 8
LONGEST_WORDS = 100
KEY_MARK = " ~"  # what follows it only tells parts of the same words apart


def _fact(key: str) -> Callable[[FailureFacts], str]:
    return lambda failure: fact_text(key, value) if (value := failure.facts.get(key)) else ""


# By category. Leaks are of any.
FINDINGS: dict[str, Callable[..., Sequence[Finding]]] = {
    Category.CAPACITY: capacity_findings,
    Category.PLAN_DRIFT: drift_findings,
    Category.TIMEOUT: timeout_findings,
    "": possible_leaks,
}
FACETS: dict[str, dict[str, Callable[[FailureFacts], str]]] = {
    Category.CAPACITY: {
        "Zone or region": place_of,
        "Machine type": _fact("machine_type"),
        "Quota": _fact("quota"),
    },
    Category.TIMEOUT: {
        "Resource": _fact("resource"),
        "Stuck state": _fact("last_state"),
        "Limit": _fact("limit_seconds"),
    },
}


def facet_rows(category: str, title: str, failures: Sequence[FailureFacts]) -> tuple[list[Part], list[Part]]:
    """The largest groups that name something, and what they leave."""
    groups = grouped(failures, FACETS[category][title])
    unnamed = groups.pop("", [])
    by_size = sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    others = [failure for _, group in by_size[MOST_FACET_ROWS:] for failure in group]
    rest = [("Others", others), ("Not in the message", unnamed)]
    return by_size[:MOST_FACET_ROWS], [(name, group) for name, group in rest if group]


def name_of_facet_row(title: str, row: str) -> str:
    return _name(f"{title}: {row}")


def name_of_finding(finding: Finding) -> str:
    """Its first failure tells it from another of the same subject. A rebuild may change its id."""
    first = min(
        (each.night, each.test_id or 0, each.suite, each.signature_key, str(each.facts))
        for each in finding.failures
        if each.night == finding.failures[0].night
    )
    return _name(finding.subject, first)


def name_of_value(finding_name: str, row: ValueRow) -> str:
    return _name(f"A value of {row.change.attribute}", finding_name, row.change)


def words_of(part: str) -> str:
    return part.rsplit(KEY_MARK, 1)[0]


def failures_in(part: str, category: str, *scope: object) -> list[FailureFacts]:
    """`scope` is as the functions of triage.findings take it. A part that is gone has no failures."""
    findings = FINDINGS[category](*scope) if category in FINDINGS else []
    return next((failures for name, failures in _parts(category, findings) if name == part), [])


def _parts(category: str, findings: Sequence[Finding]) -> Iterator[Part]:
    named, unnamed = by_facts(findings)
    yield from zip(DETAILS, (named, unnamed), strict=True)
    for title in FACETS.get(category, ()):
        largest, rest = facet_rows(category, title, named + unnamed)
        yield from ((name_of_facet_row(title, row), group) for row, group in largest + rest)
    for finding in findings:
        name = name_of_finding(finding)
        yield name, finding.failures
        if isinstance(finding, DriftFinding):
            yield from ((name_of_value(name, row), row.failures) for row in value_rows(finding))


def _name(words: str, *telling: object) -> str:
    """The words are cut, as a log's text may be too long for an address."""
    key = sha256(ascii((words, telling)).encode()).hexdigest()[:8]
    return f"{' '.join(words.split())[:LONGEST_WORDS]}{KEY_MARK}{key}"
