import csv
import io
import json
from datetime import date

from triage.lib.tables import write_rows

ROWS = [{"test": "=SUM(A1)\x1b[31m", "since": date(2023, 3, 1), "rate": None, "facts": {"zone": "a"}}]


def written(form, rows=ROWS):
    out = io.StringIO()
    write_rows(out, list(ROWS[0]), rows, form)
    return out.getvalue()


def test_csv_keeps_a_formula_as_text():
    assert list(csv.reader(io.StringIO(written("csv"))))[1] == [
        "'=SUM(A1)\x1b[31m",
        "2023-03-01",
        "",
        '{"zone": "a"}',
    ]


def test_json_is_one_array_even_when_empty():
    assert json.loads(written("json")) == [ROWS[0] | {"since": "2023-03-01"}]
    assert json.loads(written("json", [])) == []


def test_a_table_sends_no_control_codes_to_the_terminal():
    assert "\x1b" not in written("table")
