"""Stand-ins for CI servers. Each has `page_url` to paste, and the same `add_build`."""

from tests.ingest.servers.stand_ins.builds import Case
from tests.ingest.servers.stand_ins.github import GitHubStandIn
from tests.ingest.servers.stand_ins.gitlab import GitLabStandIn
from tests.ingest.servers.stand_ins.jenkins import JenkinsStandIn
from tests.ingest.servers.stand_ins.teamcity import TeamCityStandIn

STAND_INS = {kind.kind: kind for kind in (TeamCityStandIn, JenkinsStandIn, GitHubStandIn, GitLabStandIn)}

__all__ = ["STAND_INS", "Case", "GitHubStandIn", "GitLabStandIn", "JenkinsStandIn", "TeamCityStandIn"]
