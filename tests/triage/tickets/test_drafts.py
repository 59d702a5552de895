import re
from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from triage.tickets.drafts.compose import Evidence, compose
from triage.tickets.drafts.markup import JIRA_MARKUP, MARKDOWN
from triage.tickets.drafts.rates import RunHistory, rate_band, rate_phrases
from triage.tickets.drafts.template import BadTemplate, TicketTemplate

NAME = "TestAccTPUNode_tpuNodeFullExample"


def history(marks, first=date(2023, 3, 1), variant="GA"):
    return RunHistory(
        NAME, variant, [(first + timedelta(day), mark == "F") for day, mark in enumerate(marks)]
    )


EVIDENCE = Evidence(
    project="google",
    suite="tpu",
    summary="No capacity in the zone",
    category="capacity",
    tests=[NAME],
    resources=["google_tpu_node"],
    histories=[history("F.." * 10 + "."), history("..FFFFF", date(2022, 10, 6), "Beta")],
    messages=["Error: There is no more capacity in the zone"],
    builds=[("GA, 2023-03-28", "https://ci.example.com/build?id=1&tab=(log)")],
)
PIECES = (
    "``` ```` ~~~ @admin #12 <!-- </pre> [x](//y) $tests {noformat} {NoFormat:x} {code} [~admin] noformat}"
)
NASTY = st.lists(st.sampled_from([*"\n\r\\ a{\0\u2028", *PIECES.split()]), min_size=1).map("".join)


def test_the_default_is_what_bots_expect():
    draft = compose(EVIDENCE, TicketTemplate(), MARKDOWN)
    assert (draft.title, draft.labels) == (f"Failing test(s): {NAME}", ("test-failure", "test-failure-100"))
    assert draft.body.split("\n\n") == [
        "### Impacted tests",
        f"- {NAME}",
        "### Affected Resource(s)",
        "- google_tpu_node",
        "### Failure rates",
        "- GA: 32% in Mar 2023, 10 of 31\n- Beta: 100% since 2022-10-08, 5 of 5",
        "### Message(s)",
        "```\nError: There is no more capacity in the zone\n```",
        "### Builds",
        "- [GA, 2023-03-28](https://ci.example.com/build?id=1&tab=%28log%29)",
    ]


def test_jira_gets_its_own_markup():
    body = compose(EVIDENCE, TicketTemplate(), JIRA_MARKUP).body
    assert body.startswith(f"h3. Impacted tests\n\n- {NAME}\n")
    assert "{noformat}\nError: There is no more capacity in the zone\n{noformat}" in body
    assert "[GA, 2023-03-28|https://ci.example.com/" in body


def test_three_failures_in_a_row_are_not_called_100_percent():
    assert rate_phrases(history("." * 27 + "FFF")) == ["10% in Mar 2023, 3 of 30"]


@pytest.mark.parametrize(
    ("marks", "band"), [("." * 30 + "F", 0), ("F........." * 3, 10), ("F.", 50), ("FFFF", 100)]
)
def test_the_label_follows_the_rate(marks, band):
    assert rate_band([history(marks), history("....")]) == band


@settings(derandomize=True, max_examples=100, deadline=None)
@given(NASTY, NASTY)
def test_in_markdown_a_log_stays_in_its_block_and_a_name_stays_text(log, name):
    evidence = replace(EVIDENCE, messages=[f"start{log}end"], tests=[f"t{name}"], resources=[name], builds=[])
    draft = compose(
        evidence, TicketTemplate(body="<details>$messages</details>\n\n$tests\n$resources"), MARKDOWN
    )
    tokens = MarkdownIt().parse(draft.body)
    (block,) = [token.content for token in tokens if token.type == "fence"]
    assert block.startswith("start")
    assert block.endswith("end\n")
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "softbreak"}
    assert not re.search(r"@\w|#\d", draft.title + "\n".join(child.content for child in inline))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(NASTY, NASTY)
def test_in_jira_markup_nothing_ends_the_block_or_mentions_a_user(log, name):
    draft = compose(replace(EVIDENCE, messages=[log], tests=[name]), TicketTemplate(), JIRA_MARKUP)
    assert re.findall(r"(?i)(?<!\\)\{(?:noformat|code)", draft.body) == ["{noformat", "{noformat"]
    assert "[~" not in draft.title + draft.body


@pytest.mark.parametrize("markup", [MARKDOWN, JIRA_MARKUP])
def test_a_huge_failure_fits_the_tracker_and_says_what_was_left_out(markup):
    names = [f"Test{number}{'x' * 400}" for number in range(500)]
    evidence = replace(EVIDENCE, tests=names, messages=["first" + "`" * 100_000 + "last"] * 3)
    draft = compose(evidence, TicketTemplate(), markup)
    assert len(draft.body) < markup.max_body
    assert len(draft.title) < 255
    assert re.search(r"(?s)- and \d+ more.*first.*characters left out.*last", draft.body)


def test_a_template_can_only_put_text_in_place_of_names():
    body = "{{ test.__class__ }} {% debug %} {test.__class__} $test.__class__ costs $$5"
    draft = compose(EVIDENCE, TicketTemplate(body=body), MARKDOWN)
    assert (
        draft.body == f"{{{{ test.__class__ }}}} {{% debug %}} {{test.__class__}} {NAME}.__class__ costs $5"
    )


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (TicketTemplate(body="$secret"), r"\$secret is not available"),
        (TicketTemplate(body="${test.__class__}"), "must be followed by a name"),
        (TicketTemplate(title="$messages"), r"\$messages is not available"),
        (TicketTemplate(body="```\n$messages\n```"), "its own code block"),
        (TicketTemplate(body="<pre>\n$messages\n</pre>"), "its own code block"),
        (TicketTemplate(body="{noformat}$messages{noformat}"), "its own code block"),
        (TicketTemplate(body="x" * 10_001), "at most 10,000"),
    ],
)
def test_a_bad_template_is_refused_with_the_cause(template, cause):
    with pytest.raises(BadTemplate, match=cause):
        compose(EVIDENCE, template, MARKDOWN)


def test_a_suite_cannot_add_labels():
    draft = compose(replace(EVIDENCE, suite="tpu, urgent"), TicketTemplate(labels="service/$suite"), MARKDOWN)
    assert draft.labels == ("service/tpu-urgent",)
