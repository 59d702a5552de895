import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from triage.classify import CAUSES, classify, mask_secrets
from triage.classify.rulebook import all_rules

FRAGMENTS = [
    *(rule.example for rule in all_rules()),
    *(
        "\n",
        "\r",
        " ",
        "│ ",
        "╵",
        '"',
        "'",
        "\\",
        "(",
        ")",
        "{",
        "}",
        ": ",
        "=",
        "\0",
        "\ud800",
        "\x1c",
        "\u2003",
    ),
    *("Error: ", "E   ", "E", ">   ", "[DEBUG] ", "~ a = 1 -> 2", "password", "token", "Bearer ", "a1b2c3d4"),
]
logs = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=14).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(logs)
def test_any_text_gets_a_well_formed_answer_that_masking_does_not_change(log):
    masked = mask_secrets(log)
    result = classify(log)
    assert mask_secrets(masked) == masked
    assert classify(masked) == result
    assert result.cause in CAUSES[result.category]
    assert bool(result.rule) == bool(result.evidence) == (result.category != "unknown")
    assert result.evidence in masked
    assert re.fullmatch(r"v\d+-[0-9a-f]{12}", result.signature)
    assert 0 < len(result.title) <= 140
    assert json.loads(json.dumps(result.facts)) == result.facts


def test_an_error_is_found_in_the_middle_of_a_long_log():
    noise = "polling the operation\n[DEBUG] Error 404 so far\nError: exit status 1\n" * 1500
    assert classify(f"{noise}Error: Quota 'CPUS' exceeded.\n{noise}").facts == {"quota": "CPUS"}
