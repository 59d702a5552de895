"""A TeamCity with the project Nightly, whose builds belong to subprojects.

Traits of a build: configuration, trigger, tags, personal, canceled, parts (a composite's), needs (other
dependencies), muted (test names), problems, references (parameters that are defined by another), and hide
(fields that the server leaves out).
"""

import base64
from datetime import datetime, timedelta
from urllib.parse import urlencode

from tests.ingest.servers.stand_ins.builds import CiStandIn, parse_fields, select, split_outside
from tests.ingest.servers.stand_ins.conversions import teamcity_rows
from tests.loopback import Reply

STATUSES = {"passed": "SUCCESS", "failed": "FAILURE", "skipped": "UNKNOWN"}
DEFAULT_FILTER = {"state": "finished", "branch": "default:true", "personal": "false", "canceled": "false"}


def parse_locator(text):
    pairs = (part.partition(":") for part in split_outside(text, "()"))
    return {name: value[1:-1] if value.startswith("(") else value for name, _, value in pairs}


def decoded(value):
    if not value.startswith("$base64:"):
        return value
    return base64.urlsafe_b64decode(value.removeprefix("$base64:") + "==").decode()


def configuration_of(build):
    suite = build.cases[0].suite if build.cases else "tpu"
    return build.extra.get("configuration", f"Nightly_GA_PACKAGE_{suite.upper()}")


def dependencies_of(build):
    return [*build.extra.get("parts", []), *build.extra.get("needs", [])]


def is_on_branch(build, branch):
    if branch.startswith("default:"):
        return branch == "default:any" or build.branch == "main"
    if branch.startswith("name:"):
        branch = decoded(parse_locator(parse_locator(branch)["name"])["value"])
    return build.branch == branch


class TeamCityStandIn(CiStandIn):
    kind = "teamcity"
    context = "/teamcity"
    lookup_limit = 5000
    guests = False

    @property
    def page_url(self):
        return f"{self.url}{self.context}/project/Nightly"

    def answer(self, request):
        prefix, _, endpoint = request.path.removeprefix(self.context).partition("/app/rest/")
        if not (self.has_bearer_token(request) or (self.guests and prefix == "/guestAuth")):
            return Reply("Authentication required", 401)
        if "application/json" not in request.headers.get("Accept", ""):
            return Reply("<builds/>")
        finders = {
            "builds": self._builds,
            "testOccurrences": self._tests,
            "problemOccurrences": self._problems,
        }
        locator = parse_locator(request.query.get("locator", ""))
        try:
            return self._page(request, endpoint[:-1], locator, *finders[endpoint](dict(locator)))
        except LookupError as error:
            return Reply({"errors": [{"message": f"Nothing found by {error}"}]}, 404)
        except ValueError as error:
            return Reply({"errors": [{"message": f"Bad locator: {error}"}]}, 400)

    def _page(self, request, kind, locator, rows, scan_ended_early):
        start, count = int(locator.get("start", 0)), int(locator.get("count", 100))
        rows = rows[start : start + count]
        page = {"count": len(rows), kind: rows}
        if len(rows) == count or scan_ended_early:
            limit = int(locator.get("lookupLimit", self.lookup_limit))
            locator |= {"start": start + len(rows)} | ({"lookupLimit": 2 * limit} if scan_ended_early else {})
            text = ",".join(f"{name}:({value})" for name, value in locator.items())
            page["nextHref"] = f"{request.path}?{urlencode({**request.query, 'locator': text})}"
        return Reply(select(page, parse_fields(request.query["fields"], "()")))

    def _builds(self, locator):
        limit = int(locator.pop("lookupLimit", self.lookup_limit))
        if locator.pop("defaultFilter", "true") == "true":
            locator = DEFAULT_FILTER | locator
        scanned = self.newest_first()
        if bound := locator.pop("startDate", None):
            after = datetime.strptime(parse_locator(bound)["date"], "%Y%m%dT%H%M%S%z")
            scanned = [build for build in scanned if build.started > after]
        tests = [self._filter(*item) for item in locator.items() if item[0] not in ("start", "count")]
        found = [self._build(build) for build in scanned[:limit] if all(test(build) for test in tests)]
        return found, len(scanned) > limit

    def _filter(self, dimension, value):
        inner = parse_locator(value)
        if dimension == "affectedProject" and inner["id"] != "Nightly":
            raise KeyError(inner["id"])
        filters = {
            "affectedProject": lambda build: configuration_of(build).startswith("Nightly_"),
            "id": lambda build: build.id == int(value),
            "project": lambda build: False,
            "buildType": lambda build: configuration_of(build) == inner["id"],
            "state": lambda build: value in ("any", "running" if build.running else "finished"),
            "branch": lambda build: is_on_branch(build, value),
            "personal": lambda build: build.extra.get("personal", False) == (value == "true"),
            "canceled": lambda build: build.extra.get("canceled", False) == (value == "true"),
            "tag": lambda build: decoded(value) in build.extra.get("tags", []),
            "snapshotDependency": lambda build: (
                build in dependencies_of(self.build(parse_locator(inner["to"])["id"]))
            ),
        }
        if dimension not in filters:
            raise ValueError(dimension)
        return filters[dimension]

    def _build(self, build):
        configuration = configuration_of(build)
        times = {"queuedDate": -5, "startDate": 0} | ({} if build.running else {"finishDate": 60})
        parameters = [
            {"name": name} | ({} if value is None else {"value": value})
            for name, value in build.parameters.items()
        ]
        defined = [
            each | {"value": "%reference%"} if each["name"] in build.extra.get("references", []) else each
            for each in parameters
        ]
        row = {
            "properties": {"property": defined},
            "resultingProperties": {"property": parameters},
            "id": build.id,
            "buildTypeId": configuration,
            "buildType": {"id": configuration, "name": configuration.rpartition("_")[2]},
            "number": str(400 + build.id),
            "state": "running" if build.running else "finished",
            "status": "FAILURE" if build.red else "SUCCESS",
            "branchName": build.branch,
            "composite": "parts" in build.extra,
            "triggered": {"type": "user" if build.manual else build.extra.get("trigger", "schedule")},
            "webUrl": f"{self.url}{self.context}/buildConfiguration/{configuration}/{build.id}",
            "revisions": {"revision": [{"version": f"c0ffee{build.id}"}]},
            **{key: f"{build.started + timedelta(minutes=m):%Y%m%dT%H%M%S%z}" for key, m in times.items()},
            **({"canceledInfo": {"text": "Stopped"}} if build.extra.get("canceled") else {}),
        }
        return {key: value for key, value in row.items() if key not in build.extra.get("hide", [])}

    def _tests(self, locator):
        build = self.build(parse_locator(locator["build"])["id"])
        if build.junit:
            return teamcity_rows(build.junit), False
        cases = [case for part in [build, *build.extra.get("parts", [])] for case in part.cases]
        if locator.get("expandInvocations") != "true":
            cases = list({case.name: case for case in cases}.values())
        rows = [
            {
                "name": case.name,
                "status": STATUSES[case.status],
                "ignored": case.status == "skipped",
                "muted": case.name in build.extra.get("muted", []),
                "duration": round(case.seconds * 1000),
                "details": f"------- Stdout: -------\n{case.message}" if case.status == "failed" else "",
                "ignoreDetails": case.message,
            }
            for case in cases
        ]
        return rows, False

    def _problems(self, locator):
        build = self.build(parse_locator(locator["build"])["id"])
        problems = [("TC_EXIT_CODE", "Process exited with code 1")] * build.red
        problems += [("TC_EXECUTION_TIMEOUT", "Execution timeout")] * build.timed_out
        return [
            {"type": kind, "details": text} for kind, text in build.extra.get("problems", problems)
        ], False
