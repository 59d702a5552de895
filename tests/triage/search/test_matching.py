import json
from datetime import date
from io import StringIO
from random import Random

import pytest
from django.core.management import call_command

from tests.histories import MESSAGES, store_history
from tests.triage.search.finding import SKU, found, rows
from tests.triage.teaching.overrides import CAPACITY, ODD, TIMEOUT, failed, signature_of, store_night
from triage.decisions.renames import merge_tests
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.management.commands.search import Command
from triage.models import Project
from triage.reported import ReportedAttempt, ReportedRunFailure, Status
from triage.search.results import Search
from triage.search.text import LONGEST_QUERY
from triage.teaching.merging import merge, split
from triage.tickets.linking import link_ticket

TEXTS = {
    "TestAccVirtualMachine": SKU,
    "TestAddress": "Error: no address left\n\n  with azurerm_public_ip.main,",
    "TestLogin": "Error: please install the \x1b[1mAzure\x1b[0m CLI\x1b[0m: not found",
    "TestClient": 'Error: the azurerm client is 100% "busy" at C:\\temp\\a_b (x*y) NEAR -9 it\'s\0over',
    "TestÜbung": "Ошибка: Größe ΟΔΟΣ 资源不足，请稍后重试",
}


def test_parts_of_words_in_any_case_and_never_as_syntax(project, subtests):
    store_night(project, 0, *(failed(test, text) for test, text in TEXTS.items()))
    wanted = {
        "TestAccVirtualMachine": [
            *("Standard_F2", "standard_f2S", "ard_F", "virtualmach", "the REQUESTED vm"),
            *("tpu.TestAccVirtual", "tpu::TestAccVirtual", "eastus SkuNotAvailable", "tpu f2s_v2"),
        ],
        "TestAddress": ["azurerm_public_ip", "ip.main"],
        "TestLogin": ["Azure CLI", "  azure\tcli: not\n"],
        "TestClient": [
            "%",
            '"busy"',
            'busy" at',
            "*",
            "x*y)",
            "NEAR",
            "-9",
            "\\",
            "C:\\temp\\a_b",
            "it's\0o",
        ],
        "TestÜbung": ["ОШИБКА", "grÖße", "οδος", "οδοσ", "资源", "请稍后重试", "testübung"],
        None: [
            *(
                "",
                " ",
                "│",
                "Standard%F2",
                "Standard_F_s",
                "Stand*",
                "St.ndard",
                '"Standard_F2"',
                "-Standard",
            ),
            *("Standard_F2 OR nothing", "NEAR(requested size)", "text:eastus", "^Error", "a & b | !c", "::"),
            *("'; DROP TABLE triage_message; --", "\0\0\0", "\ud800\ud800", "z" * 50_000, "word " * 10_000),
        ],
    }
    for test, queries in wanted.items():
        for query in queries:
            with subtests.test(ascii(query[:40])):
                assert found(project, query) == ({test} if test else set())
    with pytest.raises(BadInput, match="at most 200,000 characters"):
        Search(project, "z" * (LONGEST_QUERY + 1))


def test_it_finds_what_reading_every_message_finds(project):
    random, letters = Random(1), "abAB_%-./\"'*\\éÉ资1"
    texts = {f"{number}": "".join(random.choices(letters, k=40)) for number in range(200, 240)}
    store_night(project, 0, *(failed(f"Z{test[1:].replace('1', 'x')}", text) for test, text in texts.items()))
    stored = dict(project.failures.values_list("test__name", "message__text"))
    for _ in range(60):
        start = random.randrange(34)
        query = random.choice(list(texts.values()))[start : start + random.randint(1, 6)].swapcase()
        assert found(project, query) == {
            test for test, text in stored.items() if query.lower() in text.lower()
        }


def test_the_command_gives_the_failures_that_match_by_signature(project, capsys, monkeypatch):
    store_history(project, {"TestAccNode": "CC.D.", "TestAccDisk": ".CC.C"})
    signature = signature_of(project, CAPACITY)
    link_ticket(project, "b/261834151", signature=signature)
    call_command("search", "accNODE", project="provider", format="json", stdout=(out := StringIO()))
    drift, capacity = json.loads(out.getvalue())
    assert (drift["failures"], drift["tickets"]) == (1, [])
    assert capacity == {
        "signature": signature.key,
        "title": signature.title,
        "failures": 2,
        "tests": [{"suite": "tpu", "test": "TestAccNode"}],
        "first_seen": "2023-03-01",
        "last_seen": "2023-03-02",
        "tickets": ["b/261834151"],
    }

    monkeypatch.setattr("django.core.management.base.connections.close_all", lambda: None)
    Command().run_from_argv(["manage.py", "search", "-central1", "--project", "provider", "--format", "json"])
    assert [row["failures"] for row in json.loads(capsys.readouterr().out)] == [5]


def test_suites_tickets_former_names_retries_and_failures_of_the_run(project):
    build = ReportedRunFailure("storage", "bucket.go:2:9: undefined: flattenSoftDelete")
    passed = ReportedAttempt("tpu", "TestSteady", Status.PASSED)
    skipped = ReportedAttempt("tpu", "TestOff", Status.SKIPPED, message="wombat")
    store_night(project, 0, failed("TestOld", TIMEOUT, "emr"), passed, skipped, failures=[build])
    retried = [failed("TestNode", CAPACITY), failed("TestNode", "Error: a quokka got in")]
    store_night(project, 1, failed("TestNew", TIMEOUT, "emr"), failed("TestDisk", CAPACITY), *retried)
    merge_tests(project, *project.tests.filter(suite="emr"))
    derive(project)
    link_ticket(project, "team/provider#412", test=project.tests.get(name="TestDisk"))

    assert found(project, "TPU") == {"TestNode", "TestDisk"}
    assert found(project, "#412") == found(project, "Team/Provider#412") == {"TestDisk"}
    assert [(row["failures"], row["first_seen"]) for row in rows(project, "TestOld")] == [
        (2, date(2023, 3, 1))
    ]
    assert found(project, "quokka") == {"TestNode"}
    search = Search(project, "quokka")
    assert search.sample(search.hits[0]).parts == ["Error: a ", "quokka", " got in"]
    for query in ("storage", "flattenSoft"):
        assert [(row["failures"], row["tests"]) for row in rows(project, query)] == [(1, [])]
    assert rows(project, "wombat") == rows(project, "TestSteady") == []
    assert [test.name for test in Search(project, "steady").tests_without_failures()] == ["TestSteady"]
    assert found(project, signature_of(project, TIMEOUT).key) == {"TestNew"}


def test_a_pasted_error_finds_its_signature_through_merges_and_splits(project):
    def keys(text):
        derive(project)
        return {hit.signature.key for hit in Search(project, text).hits if hit.is_same_error}

    vm, disk = (
        f"{ODD} in shard 4711\n\n  with azurerm_{kind}.main," for kind in ("linux_vm", "managed_disk")
    )
    texts = [TIMEOUT, CAPACITY, vm, disk, "all quiet", ""]
    store_night(project, 0, *(failed(f"Test{place}", text) for place, text in enumerate(texts)))
    store_night(project, 1, failed("TestSql", CAPACITY, "sql"))
    pasted = "=== RUN TestOther\n" + TIMEOUT.replace("ig-2XQ7", "ig-9KD41")
    assert keys(pasted) == {signature_of(project, TIMEOUT).key}
    assert rows(project, "nonsense") == []
    store_night(project, 2, failed("TestVm", f"╷\n│ {SKU}\n╵"))
    assert found(project, f"╷\n│ {SKU}\n╵".replace("7f3a", "91c2").replace("\n", " ")) == {"TestVm"}

    capacity = signature_of(project, CAPACITY)
    merge(signature_of(project, TIMEOUT), capacity)
    assert keys(pasted) == {capacity.key}
    split(capacity, "suite")
    assert found(project, pasted) >= {"Test0"}
    assert keys(CAPACITY.replace("us-central1-b", "europe-west4-a")) == {p.key for p in capacity.parts.all()}
    split(signature_of(project, vm), "resource")
    derive(project)
    assert found(project, disk.replace("4711", "9026")) == {"Test3"}
    assert found(project, disk.replace("managed_disk", "unseen_kind")) == {"Test2", "Test3"}


def test_filters_take_whole_values_in_any_case(project):
    elsewhere = CAPACITY.replace("us-central1-b", "europe-west4-a")
    texts = {"TestVm": SKU, "TestUs": CAPACITY, "TestEu": elsewhere, "TestDrift": MESSAGES["D"]}
    store_night(project, 0, *(failed(test, text) for test, text in texts.items()))
    assert found(project, "capacity", zone="Europe-West4-A") == {"TestEu"}
    assert (
        found(project, "", zone="East US") == found(project, "", error_code="skunotavailable") == {"TestVm"}
    )
    assert found(project, "error", resource="AZURERM_linux_virtual_machine") == {"TestVm"}
    assert found(project, "", resource="google_tpu_node") == {"TestDrift"}
    for filters in ({"zone": "europe"}, {"zone": "%"}, {"error_code": "\0"}, {"resource": "azurerm_linux"}):
        assert rows(project, "error", **filters) == []
    assert rows(project, "capacity", error_code="SkuNotAvailable") == []


def test_one_project_never_finds_anothers_failures(project):
    other = Project.objects.create(name="other")
    store_night(other, 0, failed("TestVm", SKU, "compute"), failures=[ReportedRunFailure("storage", ODD)])
    link_ticket(other, "b/77", signature=signature_of(other, SKU))
    store_night(project, 0, failed("TestNode", CAPACITY))
    for query in (
        "Standard_F2",
        "F2",
        SKU,
        "TestVm",
        "compute",
        "storage",
        "b/77",
        signature_of(other, SKU).key,
    ):
        assert rows(other, query) and not rows(project, query)
    assert rows(project, "", zone="eastus") == []
