"""Which TeamCity builds there are, and which of them count."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property

from ingest.servers.contract import Build, JsonObject, if_offered
from ingest.servers.selection import MANUAL, Selection
from ingest.servers.teamcity.rest import Rest, locator_value
from triage.classify.secrets import mask_secrets

DEFAULT_BRANCH = "<default>"
COMPOSITE = "a composite, whose parts are read instead"
FIELDS = (
    "id,buildTypeId,number,state,status,statusText,branchName,personal,composite,failedToStart,"
    "canceledInfo(text),webUrl,queuedDate,startDate,finishDate,buildType(id,name),triggered(type),"
    "revisions(revision(version,vcsBranchName))"
)
# The end of the id that Parallel Tests gives a batch, as in Acc_virtual_Batch_1_1.
_BATCH = re.compile(r"(?<=.)_virtual_?(batch_?)?\d+(_\d+)*$", re.IGNORECASE)


class Listing:
    def __init__(self, rest: Rest, scope: str, selection: Selection, since: datetime) -> None:
        self._rest, self._selection = rest, selection
        after = since.astimezone(UTC) - timedelta(seconds=1)  # the bound is strict
        tag = f",tag:{locator_value(selection.tag)}" if selection.tag else ""
        self._locator = (
            f"{scope},defaultFilter:false,personal:false{tag},"
            f"startDate:(date:{after:%Y%m%dT%H%M%S%z},condition:after),count:100"
        )
        self._dependencies: dict[int, list[JsonObject]] = {}

    def builds(self) -> Iterator[Build]:
        rows = self._rows()
        builds = {row["id"]: self._build(row, self._branch(row)) for row in rows}
        if any(_trigger(row) == "snapshotDependency" for row in rows) or any(map(_is_composite, rows)):
            self._leave_out_manual_chains(rows, builds)
        only_composites = all(map(_is_composite, rows))
        for row in filter(_is_composite, rows):
            composite = builds[row["id"]]
            if composite.left_out:
                continue
            parts = list(self._below(row, through_all=False))
            for part in parts:
                if part["id"] not in builds and _has_dates(part):
                    builds[part["id"]] = self._build(part, composite.branch)
                if part["id"] in builds and _is_batch_of(part, row):
                    builds[part["id"]].details["suite"] = row["buildTypeId"]
            if parts or not only_composites:
                composite.left_out = COMPOSITE
        yield from builds.values()

    def _rows(self) -> list[JsonObject]:
        # Running builds are asked for first, so that one that finishes in between is not missed.
        running: list[JsonObject] = []
        with if_offered():
            running = list(self._find("state:running,branch:(default:any)", FIELDS))
        rows = {
            row["id"]: row for row in [*running, *self._find("state:finished,branch:(default:any)", FIELDS)]
        }
        return list(filter(_has_dates, rows.values()))

    def _find(self, dimensions: str, fields: str) -> Iterator[JsonObject]:
        return self._rest.rows("build", f"{self._locator},{dimensions}", fields)

    def _branch(self, row: JsonObject) -> str:
        wanted = self._selection.branch
        named = row.get("branchName") or ""
        if wanted and (wanted == DEFAULT_BRANCH or not named) and row["id"] in self._ids_on_branch:
            return wanted
        return named or _revision(row).get("vcsBranchName") or ""

    @cached_property
    def _ids_on_branch(self) -> set[int]:
        """Only the server knows which branch is the default, and the branch of a build that names none."""
        wanted = self._selection.branch
        branch = "(default:true)" if wanted == DEFAULT_BRANCH else locator_value(wanted)
        if branch.startswith("($"):
            branch = f"(name:(value:{branch}))"
        return {row["id"] for row in self._find(f"branch:{branch}", "id")}

    def _build(self, row: JsonObject, branch: str) -> Build:
        configuration = row["buildTypeId"]
        name = (row.get("buildType") or {}).get("name") or configuration
        number = str(row.get("number") or row["id"])
        started_at = datetime.fromisoformat(
            row.get("startDate") or row.get("queuedDate") or row["finishDate"]
        )
        left_out = self._selection.why_left_out([configuration, name], branch, _is_manual(row))
        return Build(
            id=str(row["id"]),
            label=f"{name} #{number}",
            url=row.get("webUrl") or f"{self._rest.base_url}/viewLog.html?buildId={row['id']}",
            queued_at=datetime.fromisoformat(row["queuedDate"]) if row.get("queuedDate") else started_at,
            started_at=started_at,
            number=number,
            branch=branch,
            commit=_revision(row).get("version") or "",
            running=row.get("state", "finished") != "finished",
            left_out="a personal build" if row.get("personal") else left_out,
            details={
                "suite": _BATCH.sub("", configuration),
                "red": row.get("status") in ("FAILURE", "ERROR") or bool(row.get("failedToStart")),
                "canceled": row.get("canceledInfo") is not None,
                "summary": mask_secrets(row.get("statusText") or ""),
                "cancel_note": mask_secrets((row.get("canceledInfo") or {}).get("text") or ""),
            },
        )

    def _leave_out_manual_chains(self, rows: list[JsonObject], builds: dict[int, Build]) -> None:
        """Leaves out the builds that a manual build triggered, unless a counted composite uses them."""
        if self._selection.count_all:
            return
        caused = {
            part["id"]
            for row in filter(_is_manual, rows)
            for part in self._below(row, through_all=True)
            if _trigger(part) in ("snapshotDependency", "") and not _was_reused(part, row)
        }
        for row in filter(_is_composite, rows):
            if caused and row["id"] not in caused and not builds[row["id"]].left_out:
                caused -= {part["id"] for part in self._below(row, through_all=False)}
        for build_id in caused & builds.keys():
            builds[build_id].left_out = builds[build_id].left_out or MANUAL

    def _below(self, row: JsonObject, through_all: bool) -> Iterator[JsonObject]:
        """The build's dependencies: all with `through_all`, else only those that do a composite's work."""
        seen, waiting = {row["id"]}, [row]
        while waiting:
            for part in self._direct_dependencies(waiting.pop()["id"]):
                if part["id"] not in seen:
                    seen.add(part["id"])
                    if through_all or _is_composite(part):
                        waiting.append(part)
                    if through_all or not _is_composite(part):
                        yield part

    def _direct_dependencies(self, build_id: int) -> list[JsonObject]:
        if build_id not in self._dependencies:
            locator = (
                f"snapshotDependency:(to:(id:{build_id}),recursive:false),defaultFilter:false,count:1000"
            )
            self._dependencies[build_id] = []
            with if_offered():
                rows = list(self._rest.rows("build", locator, FIELDS))
                # No build depends on itself, so such an answer comes from a server that ignored the filter.
                if all(row["id"] != build_id for row in rows):
                    self._dependencies[build_id] = rows
        return self._dependencies[build_id]


def _trigger(row: JsonObject) -> str:
    return (row.get("triggered") or {}).get("type") or ""


def _is_manual(row: JsonObject) -> bool:
    """Only a user's trigger counts as manual, as the type of a scheduled one is not documented."""
    return _trigger(row) == "user"


def _is_composite(row: JsonObject) -> bool:
    return bool(row.get("composite"))


def _has_dates(row: JsonObject) -> bool:
    return any(row.get(date) for date in ("startDate", "queuedDate", "finishDate"))


def _was_reused(part: JsonObject, parent: JsonObject) -> bool:
    finished, queued = part.get("finishDate"), parent.get("queuedDate")
    return bool(finished and queued and datetime.fromisoformat(finished) < datetime.fromisoformat(queued))


def _is_batch_of(part: JsonObject, composite: JsonObject) -> bool:
    """Whether it is a batch that Parallel Tests generated. Tests move between batches in each build."""
    batch = rf"{re.escape(composite['buildTypeId'])}_(\d+|(virtual_?|batch_?)+\d+(_\d+)*)"
    return bool(re.fullmatch(batch, part["buildTypeId"], re.IGNORECASE))


def _revision(row: JsonObject) -> JsonObject:
    return next(iter((row.get("revisions") or {}).get("revision") or []), {})
