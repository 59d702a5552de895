import pytest
from django.core.management import CommandError
from django.urls import reverse

from ingest.models import Source, SourceBuild
from tests.ingest.servers.stand_ins import STAND_INS, Case, GitHubStandIn, GitLabStandIn
from triage.models import Result, Run

PASS = [Case("TestA")]
PARAMETERS = {"TF": "1.6.0", "DB_PASSWORD": "hunter2", "OTHER": "not-chosen"}


@pytest.mark.parametrize("kind", ["teamcity", "jenkins", "gitlab"])
def test_only_the_chosen_parameters_are_stored(kind, add_source, command, ago):
    with STAND_INS[kind]() as ci:
        ci.add_build(ago(1), PASS, parameters=PARAMETERS)
        add_source(ci, "--parameter", "TF", "--parameter", "DB_PASSWORD", "--parameter", "TYPO")
        assert "no value for the parameter TYPO" in command("scrape")
    assert Run.objects.get().attributes == {"TF": "1.6.0", "DB_PASSWORD": "[masked]"}
    stored = str([*SourceBuild.objects.values(), *Source.objects.values()])
    assert "not-chosen" not in stored
    assert "hunter2" not in stored


@pytest.mark.parametrize(("hide", "value"), [([], "1.6.0"), (["resultingProperties"], "%reference%")])
def test_teamcity_gives_resolved_values_where_it_shows_them(ci, add_source, command, ago, hide, value):
    ci.add_build(ago(1), PASS, parameters=PARAMETERS, references=["TF"], hide=hide)
    add_source(ci, "--parameter", "TF")
    command("scrape")
    assert Run.objects.get().attributes == {"TF": value}


def test_jenkins_has_parameters_that_are_not_text(add_source, command, ago):
    with STAND_INS["jenkins"]() as ci:
        ci.add_build(ago(1), PASS, parameters={"FAST": False, "HIDDEN": None})
        add_source(ci, "--parameter", "FAST", "--parameter", "HIDDEN")
        command("scrape")
    assert Run.objects.get().attributes == {"FAST": "false"}


def test_results_load_when_the_parameters_may_not_be_read(add_source, command, ago):
    with GitLabStandIn() as ci:
        ci.shows_variables = False
        ci.add_build(ago(1), PASS, parameters=PARAMETERS)
        add_source(ci, "--parameter", "TF")
        assert "parameters could not be read" in command("scrape")
    assert (Result.objects.count(), Run.objects.get().attributes) == (1, {})


def test_github_offers_no_parameters_but_its_artifacts_have_properties(
    add_source, command, ago, admin_client
):
    with GitHubStandIn() as ci:
        ci.add_build(ago(1), PASS)
        ci.properties = {"region": "eu"}
        with pytest.raises(CommandError, match="JUnit properties"):
            add_source(ci, "--parameter", "TF")
        source = add_source(ci)
        command("scrape")
    assert Run.objects.get().attributes == {"region": "eu"}
    form = admin_client.get(reverse("edit_source", args=["provider", source.pk])).text
    assert 'name="exclude"' in form
    assert 'name="parameters"' not in form


def test_the_form_chooses_parameters(ci, admin_client, command, ago):
    ci.add_build(ago(1), PASS, parameters=PARAMETERS)
    assert 'name="parameters"' in admin_client.get(reverse("connect_new")).text
    form = {"url": ci.page_url, "project_name": "new", "parameters": "TF\r\n\r\n OTHER", "save": ""}
    admin_client.post(reverse("connect_new"), form)
    command("scrape")
    assert Run.objects.get().attributes == {"TF": "1.6.0", "OTHER": "not-chosen"}


@pytest.mark.parametrize("name", ["TF=1.6", "env.*", "n" * 101])
def test_a_parameter_must_be_a_name(ci, add_source, name):
    with pytest.raises(CommandError, match="--parameter: Give"):
        add_source(ci, "--parameter", name)
