import tomllib
from pathlib import Path

import pytest

from tests.shared_data import CHECKOUT
from triage.classify import CAUSES, classify, describe_rule
from triage.classify.rulebook import all_rules

MESSAGES = tomllib.loads((Path(__file__).parent / "messages.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.id)
def test_each_rule_decides_its_example_and_shows_where(rule):
    result = classify(rule.example)
    assert (result.rule, result.cause) == (rule.id, rule.cause)
    assert result.evidence and result.evidence in rule.example
    assert describe_rule(result.rule) == rule.says


def test_rule_ids_are_unique():
    assert len({rule.id for rule in all_rules()}) == len(all_rules())


def test_every_cause_has_a_rule_and_is_documented():
    causes = {cause for causes in CAUSES.values() for cause in causes}
    assert {rule.cause for rule in all_rules()} == causes - {"none"}
    manual = (CHECKOUT / "docs" / "categories.md").read_text(encoding="utf-8")
    assert [cause for cause in causes if f"`{cause}`" not in manual] == []


def test_an_id_that_is_not_built_in_has_no_description():
    assert describe_rule("") == describe_rule("project-7") == ""


@pytest.mark.parametrize("category", MESSAGES)
def test_messages_in_many_tools_words_get_their_category(category):
    answers = {text: classify(text).category for text in MESSAGES[category]}
    assert {text: answer for text, answer in answers.items() if answer != category} == {}
