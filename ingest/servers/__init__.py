"""One package for each kind of CI server. Each implements `contract.Server`."""

from ingest.servers.contract import Build, Server
from ingest.servers.github import GitHub
from ingest.servers.gitlab import GitLab
from ingest.servers.jenkins import Jenkins
from ingest.servers.selection import Selection
from ingest.servers.teamcity import TeamCity

SERVERS: dict[str, type[Server]] = {server.kind: server for server in (TeamCity, Jenkins, GitHub, GitLab)}

__all__ = ["SERVERS", "Build", "Selection", "Server"]
