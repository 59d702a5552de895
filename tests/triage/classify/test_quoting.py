from textwrap import indent, wrap

import pytest

from triage.classify import classify
from triage.classify.quoting import without_margins
from triage.web.evidence import split_at

SENTENCE = (
    "Error: creating the widget in the far corner of the yard: the request was refused because the Quota "
    "'WIDGETS' exceeded what the project may have on any single day of the week."
)
NOT_IDEMPOTENT = "Error: terraform configuration not idempotent:random_pet.a: Refreshing state... [id=crab]\n"
UPDATE = '# widget_vm.a will be updated in-place\n~ resource "widget_vm" "a" {\n' + "id = 1\n" * 20


@pytest.mark.parametrize("margin", ["", "│ ", "\t    \t", "2025-03-01T01:02:03Z "])
@pytest.mark.parametrize("width", [50, 64, 78, 120])
def test_evidence_is_the_whole_sentence_however_it_wraps(margin, width):
    log = indent("\n".join(wrap(f"{SENTENCE} Ask for more, {'and more, ' * 20}or wait.", width)), margin)
    result = classify(log)

    said = " ".join(without_margins(result.evidence))
    assert said.startswith(SENTENCE)
    assert said.endswith(".")
    assert result.evidence in log
    assert " ".join(split_at(result.excerpt, result.evidence)[1].split()) == said


def test_evidence_does_not_run_on_into_the_next_field():
    log = 'Error: the request was refused\nMessage: "The zone is out of capacity for now"\nActivity Id: ""'
    assert classify(log).evidence.endswith('for now"')


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        (NOT_IDEMPOTENT + UPDATE + "~ agent = true -> false\n}", "~ agent = true -> false"),
        (
            NOT_IDEMPOTENT + UPDATE + "~ a = 1 -> 2\n" * 20 + "~ b = 1 -> 2 # forces replacement",
            "~ b = 1 -> 2 # forces replacement",
        ),
        (NOT_IDEMPOTENT + UPDATE + '~ zones = [\n- "a",\n]', "~ zones = ["),
        (NOT_IDEMPOTENT + "# widget_vm.a will be created", "# widget_vm.a will be created"),
        (
            'ImportStateVerify attributes not equivalent.\nmap[string]string{\n- "type": "hdd",\n}',
            '- "type": "hdd",',
        ),
    ],
    ids=["update", "replacement", "list", "no attribute", "import"],
)
def test_the_evidence_of_drift_is_what_changed(text, evidence):
    result = classify(text)

    assert result.evidence == evidence
    assert evidence in result.excerpt
    assert "not idempotent" in result.excerpt or "not equivalent" in result.excerpt
    assert "Refreshing state" not in result.excerpt
