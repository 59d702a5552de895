"""A runner's own report is imported, and the runner is given the skip list that comes of it."""

import json
import os
import subprocess
import sys

import pytest
from django.core.management import call_command
from lxml import etree

from tests.histories import at
from tests.programs import program
from tests.triage.inbox.reading import night

GO_TESTS = r"""package pool

import "testing"

func TestBad(t *testing.T)      { t.Fatal("bad") }
func TestBadger(t *testing.T)   {}
func TestNotBad(t *testing.T)   {}
func TestParent(t *testing.T) {
	for _, name := range []string{"bad", "v1.2 (a|b)[0]", "deep/er", "it's $HOME"} {
		t.Run(name, func(t *testing.T) { t.Fatal("bad") })
	}
	for _, name := range []string{"badger", "v1x2 (a|b)[0]", "deep/est", "TestBad"} {
		t.Run(name, func(t *testing.T) {})
	}
}
"""
PYTHON_TESTS = """import pytest

def test_scale(): pass
def test_stop(): assert False
def test_stop_twice(): pass

class TestBig:
    def test_scale(self): assert False
    class TestInner:
        def test_scale(self): pass
        def test_bad(self): assert False

class TestSmall:
    def test_scale(self): pass
    @pytest.mark.parametrize("size", ["a b", "it's 1.5::x/é", "1", "10"])
    def test_size(self, size): assert size == "10"
"""


def skip_list_from(report, form, capsys):
    """After the report has come in on enough nights for its failing tests to be broken."""
    for index in range(3):
        when = at(night(index)).isoformat()
        call_command("import_results", str(report), project="provider", run=str(index), started_at=when)
    capsys.readouterr()
    call_command("skip_list", "--project", "provider", "--format", form)
    return capsys.readouterr()


def test_go_skips_the_failing_tests_and_no_other(project, tmp_path, capsys):
    go = program("go")
    if "-skip" not in subprocess.run([go, "help", "testflag"], capture_output=True, text=True).stdout:
        pytest.skip("go is older than 1.20")
    (tmp_path / "go.mod").write_text("module example.com/pool\n\ngo 1.20\n")
    (tmp_path / "pool_test.go").write_text(GO_TESTS)
    offline = os.environ | {"CGO_ENABLED": "0", "GOPROXY": "off", "GOTOOLCHAIN": "local"}

    def run(*flags):
        command = [go, "test", "-vet=off", "-json", *flags]
        done = subprocess.run(command, cwd=tmp_path, env=offline, capture_output=True, text=True)
        (tmp_path / "report.json").write_text(done.stdout)
        events = map(json.loads, done.stdout.splitlines())
        return done.returncode, {
            each["Test"] for each in events if each["Action"] == "pass" and "Test" in each
        }

    status, sound = run()
    assert (status, len(sound)) == (1, 6)
    printed = skip_list_from(tmp_path / "report.json", "go", capsys)
    assert run("-skip", printed.out.strip()) == (0, sound | {"TestParent"})


def test_pytest_skips_the_failing_tests_and_only_what_was_warned_of(project, tmp_path, capsys):
    folder = tmp_path / "tests" / "end-to-end"
    folder.mkdir(parents=True)
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    (folder / "test_pool.py").write_text(PYTHON_TESTS)
    (folder / "test_peers.py").write_text("def test_stop(): pass\n")

    def run(*flags):
        command = [sys.executable, "-I", "-m", "pytest", "--junit-xml=report.xml", *flags]
        done = subprocess.run(command, cwd=tmp_path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        passed = etree.parse(tmp_path / "report.xml").xpath("//testcase[not(failure)]")
        return done.returncode, {f"{each.get('name')} in {each.get('classname')}" for each in passed}

    status, sound = run()
    assert (status, len(sound)) == (1, 6)
    printed = skip_list_from(tmp_path / "report.xml", "pytest", capsys)
    (tmp_path / "skip.txt").write_text(printed.out)
    longer_name = "test_stop_twice in tests.end-to-end.test_pool"
    assert printed.err == f"These names also skip {longer_name}.\n"
    assert run("@skip.txt") == (0, sound - {longer_name})
