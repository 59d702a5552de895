"""What the stand-ins share: the truth about a build, and the files that a job would leave."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from tests.loopback import StandIn

SPAN = object()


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
    junit: str = ""  # the report that the job left, in place of one made from `cases`
    extra: dict = field(default_factory=dict)  # what only one kind of server has

    @property
    def red(self):
        failed = any(case.status == "failed" for case in self.cases) or re.search(
            "<(failure|error)", self.junit
        )
        return self.timed_out or self.broken or bool(failed)

    @property
    def report(self):
        return self.junit or junit_xml(self.cases)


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
    """The named parts of a JSON value. `fields` maps each name to its own fields, and SPAN to a slice."""
    if isinstance(value, list):
        return [select(item, fields) for item in value[fields.get(SPAN, slice(None))]]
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
    """A field may end in one of Jenkins' ranges, such as {0,50}."""
    fields = {}
    for part in split_outside(re.sub(r"\{(\d+),(\d+)\}", r"{\1-\2}", text), brackets):
        part, start, end = re.fullmatch(r"(.*?)(?:\{(\d+)-(\d+)\})?", part).groups()
        name, _, inner = part.partition(brackets[0])
        fields[name] = parse_fields(inner[:-1], brackets) | (
            {SPAN: slice(int(start), int(end))} if end else {}
        )
    return fields


def junit_xml(cases, properties=None):
    def outcome(case):
        if case.status == "skipped":
            return f"<skipped message={quoteattr(case.message)}/>"
        return f"<failure>{escape(case.message)}</failure>" if case.status == "failed" else ""

    rows = "".join(
        f'<testcase classname={quoteattr(case.suite)} name={quoteattr(case.name)} time="{case.seconds}">'
        f"{outcome(case)}</testcase>"
        for case in cases
    )
    listed = "".join(
        f'<property name="{name}" value="{value}"/>' for name, value in (properties or {}).items()
    )
    return f"<testsuite><properties>{listed}</properties>{rows}</testsuite>"


def zipped(junit):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("junit.xml", junit)
    return packed.getvalue()


def junit_zip(cases, properties=None):
    return zipped(junit_xml(cases, properties))


def go_log(cases):
    lines = []
    for case in cases:
        word = {"passed": "PASS", "failed": "FAIL", "skipped": "SKIP"}[case.status]
        package = f"example.com/provider/services/{case.suite}"
        lines += [f"=== RUN   {case.name}", *([f"    a_test.go:1: {case.message}"] if case.message else [])]
        lines += [f"--- {word}: {case.name} ({case.seconds:.2f}s)"]
        lines += ["FAIL", f"FAIL\t{package}\t2.0s"] if word == "FAIL" else ["PASS", f"ok  \t{package}\t2.0s"]
    return "".join(f"{line}\n" for line in lines)
