from io import StringIO
from itertools import permutations

import pytest
from django.core.management import CommandError, call_command

from tests.histories import FIRST_NIGHT, at, attempts, store
from tests.ingest.formats.inputs import GO_JSON, HISTORY, JUNIT, junit
from triage.models import Delivery, Project, Result, Run, Token
from triage.record import record
from triage.reported import ReportedRun
from triage.reported.attributes import MAX_ATTRIBUTES


def part(test="TestA", **attributes):
    return ReportedRun(attempts(test, "."), id="1", started_at=at(FIRST_NIGHT), attributes=attributes)


@pytest.fixture
def load(db, tmp_path):
    def run(files, *flags, project="provider"):
        paths = [tmp_path / str(number) for number in range(len(files))]
        for path, text in zip(paths, files, strict=True):
            path.write_text(text, newline="")
        call_command("import_results", *paths, *flags, project=project, stderr=(said := StringIO()))
        return said.getvalue()

    return run


def test_the_order_of_arrival_does_not_matter(db):
    parts = [
        part("TestA", tf="1.6", host="a"),
        part("TestA", zone="b", host="b"),
        part("TestB", host="a", tf=""),
    ]
    for number, order in enumerate(permutations(parts)):
        apart, at_once = (Project.objects.create(name=f"{how} {number}") for how in ("apart", "at once"))
        warnings = [warning for each in order for warning in record(apart, [each]).warnings]
        assert "different values for them: host" in warnings[0]
        assert "different values for them: host" in record(at_once, order).warnings[0]
    assert [run.known_attributes for run in Run.objects.all()] == [{"tf": "1.6", "zone": "b"}] * 12


@pytest.mark.parametrize(
    ("name", "value", "stored"),
    [
        ("db_password", "x", {"db_password": "[masked]"}),
        ("env.API_TOKEN", "(two words", {"env.API_TOKEN": "[masked]"}),
        ("db_password", 'a" b\nc', {"db_password": "[masked]"}),
        ("API Key", "x", {"API Key": "[masked]"}),
        ("Authorization", "Basic dXNlcjpwdw==", {"Authorization": "[masked]"}),
        ("database", "postgres://me:hunter2@db/x", {"database": "postgres://me:[masked]@db/x"}),
        ("ghp_" + "a1" * 18, "1", {"[masked]": "1"}),
        ("region", " eu\0\nwest ", {"region": "eu\N{REPLACEMENT CHARACTER} west"}),
        ("token_lifetime", "60", {"token_lifetime": "60"}),
    ],
)
def test_secrets_are_masked_with_the_name_as_context(project, name, value, stored):
    record(project, [part(**{name: value})])
    assert Run.objects.get().attributes == stored


def test_what_a_file_has_beyond_the_limits_is_left_out_with_a_warning(db):
    many = part(**{f"b{number:03}": "1" for number in range(MAX_ATTRIBUTES)})
    for number, order in enumerate(permutations([many, part(a="1", long="x" * 501, **{"n" * 101: "1"})])):
        project = Project.objects.create(name=f"p{number}")
        said = " ".join(warning for each in order for warning in record(project, [each]).warnings)
        assert "a run can have 100: b099." in said
        assert "a value 500: long and nnn" in said
        assert list(project.runs.get().known_attributes) == ["a", *list(many.attributes)[:-1]]


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (["s3cret"], "NAME=VALUE"),
        (["=s3cret"], "NAME=VALUE"),
        (["a=" + "s3cret" * 90], "500 characters"),
        (["n" * 101 + "=1"], "100 characters"),
        (["a=1", "a=s3cret"], "second value"),
        ([f"a{number}=1" for number in range(101)], "at most 100"),
    ],
)
def test_a_bad_flag_is_refused_without_being_quoted(load, pairs, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        load([JUNIT], *(f"--attribute={pair}" for pair in pairs))
    assert "s3cret" not in str(caught.value)
    assert not Project.objects.exists()


@pytest.mark.parametrize("report", [JUNIT, HISTORY], ids=["no id", "named runs"])
def test_importing_again_adds_attributes_and_no_result(load, report):
    load([report])
    flags = ["--attribute", "flags=-a=1", "--attribute", "Commit=abc"]
    assert "Updated the attributes of 1 run" in load([report], *flags)
    assert "Nothing new" in load([report], *flags)
    run = Run.objects.get()
    assert (run.attributes, run.commit, run.deliveries.count()) == ({"flags": "-a=1"}, "abc", 1)
    assert Result.objects.count() == 2


def test_the_api_takes_attributes(client, project):
    token = Token.objects.issue(project=project, name="ci", can_upload=True)

    def upload(query):
        return client.post(
            f"/api/v1/projects/provider/runs?{query}",
            {"file": StringIO(JUNIT)},
            headers={"Authorization": f"Bearer {token}"},
        )

    assert "NAME=VALUE" in upload("attribute=region").text
    assert not Run.objects.exists()
    assert upload("attribute=region=eu&attribute=tf%3D1.6").status_code == 200
    assert Run.objects.get().attributes == {"region": "eu", "tf": "1.6"}


def test_junit_properties_of_suites_are_attributes_even_if_the_results_are_repeats(load):
    properties = (
        '<properties><property name="go.version" value="go1.22"/><property name="region"> eu </property>'
        '<property name="java.version" value="17"/><property name="java.class.path" value="a.jar"/>'
        '<property name="env.HOME" value="/root"/></properties>'
    )
    case = '<testcase name="TestA"><properties><property name="ticket" value="7"/></properties></testcase>'
    load([junit(properties + case, 'name="example.com/app"'), GO_JSON])
    assert Run.objects.get().attributes == {"go.version": "go1.22", "region": "eu", "java.version": "17"}


@pytest.mark.parametrize("separator", ",;")
def test_a_column_is_an_attribute_only_where_a_runs_rows_agree(load, separator):
    rows = ["1,A,v1,eu,ann", "1,B,,eu,bob", "2,A,v2,eu,ann", "2,B,v2,us,bob", "3,A,v2,us,ann"]
    text = "started_at,status,run,test,TF Version,region,owner,\n"
    text += "".join(f"2025-03-0{row[0]},passed,{row},x\n" for row in rows)
    assert "rows disagree: owner and region" in load([text.replace(",", separator)])
    assert {run.ci_id: run.known_attributes for run in Run.objects.all()} == {
        "1": {"TF Version": "v1", "region": "eu"},
        "2": {"TF Version": "v2"},
        "3": {"TF Version": "v2", "region": "us"},
    }


def test_a_remark_on_one_test_is_no_attribute(load):
    rows = "".join(f"1,2025-03-04,passed,{cells}\n" for cells in ("A,eu,", "B,eu,checked", "C,,"))
    load(["run,started_at,status,test,region,Remarks\n" + rows])
    assert Run.objects.get().attributes == {"region": "eu"}


def test_an_export_reads_back_with_the_same_attributes(project, load):
    odd = {
        "status": "ok",
        "Started At": "x",
        "=cmd": "=1+1",
        'a,"b";c': "'=x",
        "attribute:z": "-1",
        "é": "[masked]",
    }
    wide = {f"{number:02}{'n' * 90}": "1" for number in range(60)}
    second = ReportedRun(attempts("TestA", "C"), id="2", started_at=at(FIRST_NIGHT), attributes=wide)
    store(project, part(**odd), part("TestB", tf="1.6"), second)
    call_command("export_history", project=project.name, stdout=(out := StringIO(newline="")))
    assert ",tf," in out.getvalue()
    assert ",=" not in out.getvalue()
    load([out.getvalue()], project="copy")
    copied = Run.objects.filter(project__name="copy").order_by("ci_id")
    assert [run.attributes for run in copied] == [odd | {"tf": "1.6"}, wide]


@pytest.mark.parametrize("origins", [("", "teamcity:ci"), ("teamcity:ci", "")])
def test_a_build_that_is_imported_and_scraped_has_the_attributes_of_both(project, origins):
    for origin in origins:
        build = part(**{"scraped" if origin else "imported": "1"})
        build.build_key = "teamcity:1"
        record(project, [build], origin=origin)
    assert Run.objects.get().attributes == {"imported": "1", "scraped": "1"}


def test_a_run_that_the_first_release_stored_gains_its_columns_and_no_result(load):
    load(["run,started_at,test,status\n7,2025-03-04T01:00:00Z,TestA,passed\n"])
    # What that release, which ignored further columns, stored for the file below.
    Delivery.objects.update(digest="e327903134cc1893655f6c6a04c61b1b")
    said = load(["run,started_at,test,status,tf\n7,2025-03-04T01:00:00Z,TestA,passed,1.6\n"])
    assert "Updated the attributes of 1 run" in said
    assert (Run.objects.get().attributes, Delivery.objects.count(), Result.objects.count()) == (
        {"tf": "1.6"},
        1,
        1,
    )
