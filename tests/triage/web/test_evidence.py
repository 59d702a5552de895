import pytest

from triage.web.evidence import split_at


@pytest.mark.parametrize(
    ("text", "evidence", "parts"),
    [
        ("a Error: (x) b", "Error: (x)", ("a ", "Error: (x)", " b")),
        ("a Error:\t (x) b", "Error: (x)", ("a ", "Error:\t (x)", " b")),
        ("a Error: \x1b[0m(x) b", "Error: (x)", ("a ", "Error: \x1b[0m(x)", " b")),
        ("a no\n│ \x1b[0mroom b", "no\n│ room", ("a ", "no\n│ \x1b[0mroom", " b")),
        ("a no\nroom b", "no\n│ room", ("a ", "no\nroom", " b")),
        ("something else", "Error: (x)", ("something else", "", "")),
        ("no rule decided", "", ("no rule decided", "", "")),
    ],
)
def test_evidence_is_found_as_the_text_spells_it(text, evidence, parts):
    assert split_at(text, evidence) == parts
