import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.triage.classify import stories

QUOTA = '{"text": "Quota exceeded", "category": "Capacity"}'


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *flags):
        (tmp_path / "input").write_bytes(content.encode())
        call_command("classify", str(tmp_path / "input"), *flags)
        return capsys.readouterr().out

    return run


def test_a_file_is_one_message(run):
    answer = json.loads(run(stories.TPU_DRIFT))
    assert (answer["category"], answer["cause"]) == ("plan_drift", "non_empty_plan")
    assert answer["facts"]["resource"] == "google_tpu_node"
    assert answer["signature"] and answer["evidence"] in stories.TPU_DRIFT


def test_standard_input_is_read_even_with_broken_bytes(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xff connection refused")))
    call_command("classify")
    assert json.loads(capsys.readouterr().out)["cause"] == "network"


def test_each_row_gets_a_line_as_an_editor_saves_them(run):
    output = run(f'\ufeff{QUOTA}\r\n\r\n{{"text": "\u2028"}}\r\n', "--jsonl")
    assert [json.loads(line)["category"] for line in output.splitlines()] == ["capacity", "unknown"]


def test_labelled_rows_are_scored(run):
    output = run(f'{QUOTA}\n{{"text": "Quota exceeded", "category": "timeout"}}', "--jsonl", "--score")
    assert output.splitlines()[1].split() == ["capacity", "1", "0.500", "1.000", "0.667"]
    assert output.endswith("accuracy 0.500 on 2 rows\n")


@pytest.mark.parametrize(
    ("content", "flags", "complaint"),
    [
        (f"{QUOTA}\n{{oops", ["--jsonl"], "Line 2 is not JSON"),
        ('\n\n{"text": 3}', ["--jsonl"], 'Line 3 has no "text"'),
        ('{"text": "a", "category": "flaky"}', ["--jsonl", "--score"], "Line 1: .* among capacity"),
        ("", ["--jsonl", "--score"], "no rows"),
        (QUOTA, ["--score"], "needs --jsonl"),
    ],
)
def test_bad_input_is_named(run, content, flags, complaint):
    with pytest.raises(CommandError, match=complaint):
        run(content, *flags)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"Cannot read .*absent: No such file"):
        call_command("classify", str(tmp_path / "absent"))
