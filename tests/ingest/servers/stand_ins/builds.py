"""What the stand-ins share: the truth about a build, and the files that a job would leave."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from tests.loopback import StandIn


class Case(NamedTuple):
    name: str
    status: str = "passed"  # or failed, or skipped
    message: str = ""
    suite: str = "tpu"
    seconds: float = 1.5


@dataclass
class FakeBuild:
    id: int
    started: datetime
    cases: list = field(default_factory=list)
    branch: str = "main"
    manual: bool = False
    running: bool = False
    timed_out: bool = False
    broken: bool = False  # red for a reason other than its tests
    parameters: dict = field(default_factory=dict)  # None for a password, whose value is not shown
    extra: dict = field(default_factory=dict)  # what only one kind of server has

    @property
    def red(self):
        return self.timed_out or self.broken or any(case.status == "failed" for case in self.cases)


class CiStandIn(StandIn):
    def __init__(self, token=""):
        super().__init__()
        self.token = token
        self.builds = []

    def add_build(self, started, cases=(), **traits):
        common = {name: traits.pop(name) for name in list(traits) if name in FakeBuild.__annotations__}
        build = FakeBuild(len(self.builds) + 1, started, list(cases), **common, extra=traits)
        self.builds.append(build)
        return build

    def build(self, build_id):
        return self.builds[int(build_id) - 1]

    def newest_first(self):
        return sorted(self.builds, key=lambda build: build.started, reverse=True)

    def has_bearer_token(self, request):
        return not self.token or request.headers.get("Authorization") == f"Bearer {self.token}"


def select(value, fields):
    """The named parts of a JSON value. `fields` maps each name to its own fields, or to nothing."""
    if isinstance(value, list):
        return [select(item, fields) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: select(item, fields.get(key, {})) for key, item in value.items() if key in {*fields, "_class"}
    }


def split_outside(text, brackets):
    """The comma-separated parts of a text, ignoring commas in brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == brackets[0]) - (character == brackets[1])
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part]


def parse_fields(text, brackets):
    named = (part.partition(brackets[0]) for part in split_outside(text, brackets))
    return {name: parse_fields(inner[:-1], brackets) for name, _, inner in named}


def junit_zip(cases, properties=None):
    children = {"failed": "<failure>{}</failure>", "skipped": "<skipped>{}</skipped>", "passed": ""}
    rows = "".join(
        f'<testcase classname={quoteattr(case.suite)} name={quoteattr(case.name)} time="{case.seconds}">'
        f"{children[case.status].format(escape(case.message))}</testcase>"
        for case in cases
    )
    listed = "".join(
        f'<property name="{name}" value="{value}"/>' for name, value in (properties or {}).items()
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("junit.xml", f"<testsuite><properties>{listed}</properties>{rows}</testsuite>")
    return packed.getvalue()


def go_log(cases):
    lines = []
    for case in cases:
        word = {"passed": "PASS", "failed": "FAIL", "skipped": "SKIP"}[case.status]
        package = f"example.com/provider/services/{case.suite}"
        lines += [f"=== RUN   {case.name}", *([f"    a_test.go:1: {case.message}"] if case.message else [])]
        lines += [f"--- {word}: {case.name} ({case.seconds:.2f}s)"]
        lines += ["FAIL", f"FAIL\t{package}\t2.0s"] if word == "FAIL" else ["PASS", f"ok  \t{package}\t2.0s"]
    return "".join(f"{line}\n" for line in lines)
