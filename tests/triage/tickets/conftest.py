import pytest

from tests.triage.tickets.arrangements import TOKEN_VARIABLE
from tests.triage.tickets.stand_ins import TOKEN, GitHubStandIn, JiraStandIn


@pytest.fixture
def github():
    with GitHubStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def jira():
    with JiraStandIn(cloud=True) as stand_in:
        yield stand_in


@pytest.fixture(params=["github", "jira-cloud", "jira-data-center"])
def server(request):
    """Each kind of tracker in turn."""
    stand_in = GitHubStandIn() if request.param == "github" else JiraStandIn(request.param == "jira-cloud")
    with stand_in:
        yield stand_in


@pytest.fixture(autouse=True)
def token_in_the_environment(monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
