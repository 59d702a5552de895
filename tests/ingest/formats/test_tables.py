import pytest

from ingest.formats import UnreadableFile
from tests.ingest.formats.inputs import HISTORY, HISTORY_HEADER, TEAMCITY_CSV, read, read_all, statuses

RESAVED = {
    "semicolons": lambda text: text.replace(",", ";").replace("1.5", "1,5"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", ", "),
    "title": lambda text: "Nightly results\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "joined files": lambda text: text + text.splitlines()[0],
    "letter case": lambda text: (
        text.replace("status", "STATUS").replace("passed", "Passed").replace("OK", "ok")
    ),
}


def starts(*dates):
    rows = (f'{number},"{date}",s,t,passed,,\n' for number, date in enumerate(dates))
    return [run.started_at.isoformat() for run in read_all(HISTORY_HEADER + "".join(rows))]


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
@pytest.mark.parametrize("table", [HISTORY, TEAMCITY_CSV], ids=["history", "teamcity"])
def test_a_resaved_table_gives_the_same_results(table, resave):
    assert read_all(resave(table)) == read_all(table)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2025-03-04 22:00", "2025-03-04T22:00:00"),
        ("2025/03/04 22:00", "2025-03-04T22:00:00"),
        ("04.03.2025 22:00", "2025-03-04T22:00:00"),
        ("March 4, 2025 10:00 PM", "2025-03-04T22:00:00"),
        ("Tue, 04 Mar 2025 22:00:00 GMT", "2025-03-04T22:00:00+00:00"),
        ("Tue Mar 04 2025 22:00:00 GMT+0200 (EET)", "2025-03-04T22:00:00+02:00"),
        ("2025-03-04 22:00:00 -0800 PST", "2025-03-04T22:00:00-08:00"),
        ("1741125600", "2025-03-04T22:00:00+00:00"),
        ("45720.5", "2025-03-04T12:00:00"),
    ],
)
def test_other_date_spellings_are_read(written, meant):
    assert starts(written) == [meant]


def test_one_plain_date_settles_day_and_month_for_the_whole_file():
    assert starts("04/03/2025", "25/03/2025")[0] == "2025-03-04T00:00:00"
    assert starts("04/03/2025", "03/25/2025")[0] == "2025-04-03T00:00:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HISTORY.replace("2025-03-04T01:00:00Z", "04/03/2025"), "day first or month first"),
        (HISTORY.replace("2025-03-04T01:00:00Z", "March 2025"), "cannot read the date 'March 2025'"),
        (HISTORY.replace("T01:00:00Z", " 01:00 CST"), "cannot read the date"),
        (HISTORY.replace("failed", "meh"), "line 3: the status 'meh'"),
        (HISTORY.replace("started_at", "when"), "the column started_at is missing"),
        (HISTORY.replace("TestA", ""), "line 2: the test is empty"),
        (HISTORY[:-3], "cut off"),
        (HISTORY.replace("quota", "é").encode("cp1252"), "UTF-8"),
        (HISTORY.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableFile, match=f"^past.csv: .*{cause}"):
        read_all(content, "past.csv")


def test_each_run_and_variant_is_a_part_of_its_own():
    runs = read_all(
        "variant,test,status,run,started_at,url,commit\n"
        "GA,a,passed,1,2025-03-05,https://ci.example.com/1,abc\nBeta,a,failed,1,2025-03-04,,\n"
        "GA,b,passed,1,2025-03-04,,\n"
    )
    assert [(run.id, run.variant, len(run.attempts), run.started_at.day, run.commit) for run in runs] == [
        ("1", "GA", 2, 4, "abc"),
        ("1", "Beta", 1, 4, ""),
    ]


def test_an_exported_project_comes_back_with_retries_interruptions_and_run_failures():
    rows = ["a,failed,,'=== RUN a", "a,passed,,", "b,interrupted,,", ",failed,,did not compile"]
    run = read(HISTORY_HEADER + "".join(f"1,2025-03-04,s,{row}\n" for row in rows))
    assert statuses(run) == {"a": "failed passed", "b": "interrupted"}
    assert run.attempts[0].message == "=== RUN a"
    assert run.failures == [("s", "did not compile")]


def test_an_unreadable_duration_keeps_the_result_and_warns():
    run = read(HISTORY.replace("1.5", "long"))
    assert run.attempts[0][2:4] == ("passed", None)
    assert "'long'" in run.warnings[0]


def test_teamcitys_export_splits_names_and_counts_milliseconds():
    run = read('Order#,Test Name,Status,Duration(ms)\n1,org.FooTest.runs,Ignored,"1,500"\n')
    assert run.attempts[0][:4] == ("org.FooTest", "runs", "skipped", 1.5)


def test_a_comma_that_could_group_thousands_is_decimal_and_warns():
    run = read(HISTORY.replace("1.5", '"1,500"'))
    assert run.attempts[0].duration == 1.5
    assert "decimal comma" in run.warnings[0]


@pytest.mark.parametrize("run", ["1.23457E+11", "1,23457E+11", "2E+12"])
def test_a_run_id_that_a_spreadsheet_rounded_is_refused(run):
    with pytest.raises(UnreadableFile, match="line 2: a spreadsheet has rounded the run's id"):
        read_all(f'{HISTORY_HEADER}"{run}",2025-03-04,s,t,passed,,\n')
