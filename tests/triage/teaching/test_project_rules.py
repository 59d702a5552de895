import pytest

from tests.triage.teaching.overrides import (
    CAPACITY,
    ODD,
    categories,
    column,
    failed,
    signature_of,
    store_night,
    teach,
)
from triage.derive.labels.patterns import Matcher, searchable
from triage.lib.errors import BadInput
from triage.models import ProjectRule
from triage.teaching.explain import describe_rule_id
from triage.teaching.rules import add_rule, preview_rule
from triage.teaching.undoing import undo


def draft(project, pattern, kind="text", category="conflict", cause="in_use"):
    return ProjectRule(project=project, kind=kind, pattern=pattern, category=category, cause=cause)


def test_a_rule_beats_the_built_in_ones_for_past_and_future_failures_until_it_is_removed(project):
    store_night(project, 0, failed("TestA", CAPACITY), failed("TestB", ODD))
    rule = draft(project, "NO MORE capacity")
    add_rule(rule)
    store_night(project, 1, failed("TestA", "setting up\nthere is no more capacity here\ntearing down"))

    assert categories(project) == ["conflict", "unknown", "conflict"]
    assert column(project, "evidence")[-1] == "there is no more capacity here"
    assert describe_rule_id(project.failures.latest("night").rule).startswith(
        "Project rule “NO MORE capacity”"
    )

    undo(rule)
    assert categories(project)[:2] == ["capacity", "unknown"]


def test_the_newest_rule_wins_and_even_an_older_correction_beats_it(project):
    store_night(project, 0, failed("TestA", ODD), failed("TestB", ODD))
    teach(project, "crash:oom", failure=project.failures.get(test__name="TestA"))
    add_rule(draft(project, "ledger"))
    add_rule(draft(project, r"looks (odd|even)$", "pattern", "build", "compile"))
    assert categories(project) == ["crash", "build"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_a_signatures_label_does_not_depend_on_the_order_of_arrival(project, order):
    add_rule(draft(project, "europe-west4"))
    zones = ["us-central1-b", "europe-west4-a", "europe-west4-b"]
    for night in order:
        store_night(project, night, failed("TestA", CAPACITY.replace("us-central1-b", zones[night])))

    signature = project.signatures.get()
    assert (signature.category, signature.cause) == ("conflict", "in_use")


def test_a_preview_changes_nothing_and_counts_what_saving_then_changes(project):
    store_night(project, 0, *(failed(f"Test{index}", ODD) for index in range(4)), failed("TestZ", CAPACITY))
    teach(project, "crash:oom", failure=project.failures.get(test__name="Test0"))
    teach(project, "conflict:in_use", failure=project.failures.get(test__name="Test1"))
    before, rule = categories(project), draft(project, "ledger looks")

    preview = preview_rule(rule)

    assert (preview.changed, preview.already_so, preview.corrected, preview.signatures) == (2, 1, 1, 1)
    assert preview.changes == [(signature_of(project, ODD), "unknown", "none", 2, ODD)]
    assert categories(project) == before
    add_rule(rule)
    assert sum(old != new for old, new in zip(before, categories(project), strict=True)) == 2


@pytest.mark.parametrize(
    ("text", "log", "matches"),
    [
        ("ledger looks odd", "│ the \x1b[1mLedger\x1b[0m looks\n│ odd", True),
        ("cost (a+b) [é]", "the cost (a+b) [É] rose", True),
        ("a.c", "abc", False),
    ],
)
def test_text_is_literal_but_ignores_case_colours_and_wraps(text, log, matches):
    assert (Matcher("text", text).evidence(searchable(log)) is not None) == matches


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [("(a", "not a valid"), (r"(a)\1", "back-references"), ("a*", "every failure"), ("a" * 501, "at most")],
)
def test_a_bad_pattern_is_refused_with_the_reason(pattern, complaint):
    with pytest.raises(BadInput, match=complaint):
        Matcher("pattern", pattern)


def test_a_pattern_that_would_backtrack_for_ever_finishes():
    assert Matcher("pattern", "(a+)+b").evidence(b"a" * 1_000_000) is None
