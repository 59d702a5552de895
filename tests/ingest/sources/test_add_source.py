import pytest
from django.core.management import CommandError

from ingest.models import Source
from ingest.servers import SERVERS
from tests.ingest.servers.stand_ins import Case
from tests.loopback import Reply
from triage.models import Project


def test_every_server_can_be_chosen():
    assert dict(Source.Kind.choices) == {kind: server.title for kind, server in SERVERS.items()}


def test_it_shows_what_it_selects_and_why_not_the_rest(ci, command, ago):
    ci.add_build(ago(30), [Case("TestA")])
    ci.add_build(ago(31), [Case("TestA")], manual=True)
    ci.add_build(ago(91), [Case("TestA")])
    output = command("add_source", "teamcity", ci.page_url, "--project", "new", "--variant", "GA")
    assert "1 build selected" in output
    assert "TPU #401" in output
    assert "1 left out: started by hand" in output
    assert Source.objects.get().variant.name == "GA"


def test_adding_it_again_changes_the_one_that_is_there(ci, add_source):
    add_source(ci, "--since", "1 March 2024")
    add_source(ci, "--exclude", "VCR", "--exclude", "*_BETA_*")
    assert [(str(each.since), each.exclude) for each in Source.objects.all()] == [
        ("2024-03-01", "VCR\n*_BETA_*")
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--token-env", "UNSET_TOKEN"], "UNSET_TOKEN is not set"),
        (["--token-env", "SECRET_KEY"], "own secrets"),
        (["--token-env", "DATABASE_URL"], "own secrets"),
        (["--token-env", "ghp_abc123"], "not the token"),
        (["--since", "soon"], "--since"),
        (["--since", "2190-01-01"], "future"),
        (["--log-url", "https://logs.example.com/{day}"], "{day}"),
        (["--log-url", "javascript:alert(1)"], "https://"),
        (["--matrix-variants", "("], "regular expression"),
    ],
)
def test_bad_flags_are_named_before_the_server_is_asked(ci, add_source, flags, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        add_source(ci, *flags)
    assert "abc123" not in str(caught.value)
    assert (ci.requests, Project.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply("", 401), "401"), (Reply("", 404), "404"), (Reply("<html>Log in"), "sign in")]
)
def test_a_source_that_is_wrong_is_not_added(ci, add_source, waits, reply, cause):
    ci.fault = lambda _: reply
    with pytest.raises(CommandError, match=cause):
        add_source(ci)
    assert not Project.objects.exists()


def test_a_server_that_is_only_busy_is_added(ci, add_source, waits):
    ci.fault = lambda _: Reply("", 503)
    assert add_source(ci).url == ci.page_url
