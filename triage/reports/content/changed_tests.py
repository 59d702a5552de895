"""The tests that broke, turned flaky or were fixed. Each variant of a test counts, as on the tests page."""

from collections import Counter
from dataclasses import dataclass

from triage.findings.wording import counted
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link
from triage.reports.content.verdicts import Verdicts
from triage.reports.scope import Scope
from triage.stats.verdicts import Standing, Verdict


@dataclass
class ChangedTests:
    broken: Section
    flaky: Section
    fixed: Section
    in_all: Counter[Verdict]  # changed or not, when the week ended


def changed_tests(scope: Scope, verdicts: Verdicts) -> ChangedTests:
    ours = set(scope.series.values_list("pk", flat=True))
    changed = {pk: standing for pk, standing in verdicts.changed.items() if pk in ours}
    in_all = Counter(verdict for pk, verdict in verdicts.unchanged.items() if pk in ours)
    in_all.update(standing.verdict for standing in changed.values())
    return ChangedTests(
        _section(scope, changed, Verdict.BROKEN, "Newly broken", "bad"),
        _section(scope, changed, Verdict.FLAKY, "Newly flaky", "warn"),
        _section(scope, changed, Verdict.RECOVERED, "Fixed", "good"),
        in_all,
    )


def _section(scope: Scope, changed: dict[int, Standing], verdict: Verdict, title: str, tone: str) -> Section:
    project = scope.project
    found = [pk for pk, standing in changed.items() if standing.verdict == verdict]
    worst = sorted(found, key=lambda pk: (-_failures(changed[pk]), pk))[:MOST_ITEMS]
    shown = project.series.select_related("test", "variant").in_bulk(worst)
    has_variants = bool(worst) and project.variants.count() > 1
    items = []
    for pk in worst:
        test, variant = shown[pk].test, shown[pk].variant.name if has_variants else ""
        detail = " · ".join(filter(None, [_story(changed[pk]), variant, test.suite]))
        items.append(Item(test.name, link(project, "test", test.pk), detail, is_name=True))
    url = link(project, "tests", verdict=verdict.value, **scope.page_filters)
    return Section(title, items, len(found), url, tone)


def _failures(standing: Standing) -> int:
    return (standing.before if standing.verdict == Verdict.RECOVERED else standing.present).failures


def _story(standing: Standing) -> str:
    since = f"since {standing.since.day} {standing.since:%b}"
    if standing.verdict == Verdict.RECOVERED:
        passes = counted(standing.present.runs - standing.present.failures, "clean run")
        return f"{passes} {since}, after failing {standing.before.count}"
    return f"Failed {standing.present.count} {since}"
