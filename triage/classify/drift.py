"""Reads which resources and attributes drifted, from a plan, an import check or Terraform's complaint."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from triage.classify.patterns import regex

_LONGEST_LINE = 1000
_LONGEST_VALUE = 200
_DEEPEST_PATH = 12


class AttributeChange(NamedTuple):
    name: str
    before: str | None
    after: str | None


class _Found(NamedTuple):
    change: AttributeChange
    forces: bool  # a replacement
    line: str  # the one that names the attribute


class _Block(NamedTuple):
    name: str
    line: str
    forces: bool  # a replacement
    changed: bool
    changes_before: int


@dataclass(slots=True)
class Drift:
    resource: str = ""  # its type
    action: str = ""  # as a plan says it: updated, replaced, created or destroyed
    changes: list[AttributeChange] = field(default_factory=list)
    evidence: str = ""  # the words that show its first change, or else its action


_TYPE = r"(?:module\.[^\s.]+\.)*(?:data\.)?([a-z][a-z0-9]*_\w+)\."
_HEADER = regex(rf"# {_TYPE}.*?(?:(?:will|must) be (\w+)|has (?:been )?(changed|deleted))")
_OLD_HEADER = regex(rf"(UPDATE|CREATE|DESTROY/CREATE|DESTROY): {_TYPE}")
_PULUMI_HEADER = regex(r"[-+~]{1,2} ?([\w-]++:[\w/.-]++:\w++): \((update|replace|create|delete)\)")
_OLD_ACTIONS = {
    "UPDATE": "updated",
    "CREATE": "created",
    "DESTROY/CREATE": "replaced",
    "DESTROY": "destroyed",
}
_BLOCK = regex(r"(?:[-+~]|-/\+|\+/-) resource \"(\w+)\"")
_ENTRY = regex(r"(?:([-+~]) +)?(?:\"?([^\s\"=]+)\"?(?: +=(?: |$)| (?=\{))|(\w+) *: )?(.*)")
_OLD_ENTRY = regex(r"(?:[-+~] +)?([\w.%#/-]+): +(\".*\") => (\".*\"|<computed>)( \(forces new resource\))?")
_CUT_OFF_NAME = regex(r"(?!(?:true|false|null)$)[a-z]\w*")  # a list's element would be quoted
_GAP = regex(
    r"(?i)[\[<(.…][^=\"]{0,40}\b(?:cut|shortened|truncated|omitted|snip(?:ped)?|left out)\b[^=\"]{0,40}"
)
_SIGNS = ("~ ", "+ ", "- ")
_FORCES = " # forces replacement"
_UNKNOWN = ("(known after apply)", "<computed>")
_IMPORT_ENTRY = regex(r"([-+])\s+\"([^\"]+)\":\s+(.*?),?$")
_OLD_IMPORT_ENTRY = regex(r"\(string\) \(len=\d+\) \"([^\"]+)\": \(string\) (?:\(len=\d+\) )?(.*?),?$")
_COMPLAINT_TYPE = regex(rf"(?:changes to|plan for|value for|but|resource|\*|#|failed:) '?{_TYPE}")
_COMPLAINT = regex(
    r"(?:new value(?::| for)|after apply|unknown value for \S+?\.[\w-]+"
    r"|invalid value for \S+?\.[\w-]+(?:\[\w+\])?)"
    r" ?\.([\w.\[\]\"-]+?)(?::| (?=was)|\.(?: |$))"
    r"(?: ?was (.{1,300}?), but now (.{1,300}?)(?:\.(?:\s|$)|$))?|attribute mismatch: ([\w.#%]+)"
)
_PULUMI_DIFF = regex(r"\[diff: ([-+~][\w,+~-]+)\]")


def read_drift(lines: list[str], text: str) -> list[Drift]:
    """What drifted, from an error as lines and as running text. Resources with changes come first."""
    lines = [line[:_LONGEST_LINE] for line in lines]
    if "attributes not equivalent" in text or "map[string]string" in text[:40]:
        return [_import_drift(lines)]
    drifts = _plan(lines) or _complaint(text)
    return sorted(drifts, key=lambda drift: not drift.changes)


def _plan(lines: list[str]) -> list[Drift]:
    sections: list[tuple[Drift, list[str]]] = [(Drift(), [])]  # the first takes a plan whose head was cut off
    for line in _whole_lines(lines):
        if _GAP.fullmatch(line):  # the lines below may be of any resource
            sections.append((Drift(), []))
        elif drift := _announced(line):
            sections.append((drift, []))
        elif block := _BLOCK.match(line):
            if sections[-1][0].resource != block[1]:
                action = "created" if line[:2] == "+ " else "updated"
                sections.append((Drift(block[1], action, evidence=line), []))
        elif line.startswith(("Plan: ", "STATE:")):
            break
        elif line.startswith(("Terraform will perform", "OpenTofu will perform")):
            sections = [(Drift(), [])]
        else:
            sections[-1][1].append(line)
    for drift, body in sections:
        if drift.action in ("", "updated", "replaced") and (found := _old_changes(body) or _changes(body)):
            telling = _telling(found)
            drift.changes, drift.evidence = _merged(telling), telling[0].line
    return [drift for drift, _ in sections if drift.changes or drift.action not in ("", "read", "refreshed")]


def _announced(line: str) -> Drift | None:
    """The resource and action, if the line heads a resource's part of a plan."""
    if header := _HEADER.match(line):
        return Drift(header[1], header[2] or "refreshed", evidence=line)
    if header := _OLD_HEADER.match(line):
        return Drift(header[2], _OLD_ACTIONS[header[1]], evidence=line)
    if header := _PULUMI_HEADER.match(line):
        return Drift(header[1], f"{header[2]}d", evidence=line)
    return None


def _whole_lines(lines: list[str]) -> Iterator[str]:
    """Leaves out the lines on either side of a gap in the log, which may be cut in mid-word."""
    gaps = {index for index, line in enumerate(lines) if _GAP.fullmatch(line)}
    for index, line in enumerate(lines):
        cut_short = index + 1 in gaps and line.startswith(_SIGNS) and " resource " not in line
        if not cut_short and (index - 1 not in gaps or line.startswith((*_SIGNS, "# "))):
            yield line


def _telling(found: list[_Found]) -> list[_Found]:
    """What forces a replacement, else what has a known new value. The rest only follows from those."""
    forcing = [each for each in found if each.forces]
    return forcing or [each for each in found if each.change.after not in _UNKNOWN] or found


def _merged(found: list[_Found]) -> list[AttributeChange]:
    merged: dict[str, AttributeChange] = {}
    for change, *_ in found:
        first = merged.get(change.name, change)  # a list shows the old and the new element on two lines
        merged[change.name] = AttributeChange(
            change.name,
            change.before if first.before is None else first.before,
            change.after if first.after is None else first.after,
        )
    return list(merged.values())


def _changes(lines: list[str]) -> list[_Found]:
    changes: list[_Found] = []
    blocks: list[_Block] = []
    # The last line closes a block that the log cuts off.
    for line in [*_without_heredocs(lines), "}"]:
        if line.startswith(("}", "]", ")")):
            # Marked as changed, but what changed is sensitive or cut off.
            if blocks and blocks[-1].changed and blocks[-1].changes_before == len(changes):
                changes.append(_within(blocks, AttributeChange("", None, None), False, line))
            del blocks[-1:]
            continue
        entry = _ENTRY.match(line.removesuffix(_FORCES))
        assert entry  # every part of it is optional
        sign, name, pulumi_name, value = entry.groups("")
        name = name or pulumi_name
        if not name and _CUT_OFF_NAME.fullmatch(value):
            name, value = value, ""
        forces = line.endswith(_FORCES)
        if value.endswith(("{", "[", "(")):
            blocks.append(_Block(name, line, forces, bool(sign and name), len(changes)))
        elif sign and (name or any(block.name for block in blocks[:_DEEPEST_PATH])):
            changes.append(_within(blocks, _change(name, sign, value), forces, line))
    return changes


def _within(blocks: list[_Block], change: AttributeChange, forces: bool, line: str) -> _Found:
    outer = blocks[:_DEEPEST_PATH]
    path = ".".join(filter(None, [*(block.name for block in outer), change.name]))
    if not change.name:
        line = next((block.line for block in reversed(outer) if block.name), line)
    return _Found(change._replace(name=path), forces or any(block.forces for block in outer), line)


def _without_heredocs(lines: list[str]) -> Iterator[str]:
    """A text of many lines is one value, whatever its own lines look like."""
    inside = False
    for line in lines:
        if not inside:
            yield line.replace("<<-EOT", "")
        inside = not line.startswith("EOT") if inside else "= <<-EOT" in line


def _change(name: str, sign: str, value: str) -> AttributeChange:
    before, _, after = value.removesuffix(",").removesuffix(" ->").replace(" => ", " -> ").partition(" -> ")
    return (
        AttributeChange(name, None, _value(before))
        if sign == "+"
        else AttributeChange(name, _value(before), _value(after))
    )


def _old_changes(lines: list[str]) -> list[_Found]:
    entries = filter(None, (_OLD_ENTRY.match(line) for line in lines if " => " in line))
    return [
        _Found(AttributeChange(e[1], _value(e[2]), _value(e[3])), bool(e[4]), e[0])
        for e in entries
        if e[2] != e[3]
    ]


def _import_drift(lines: list[str]) -> Drift:
    """`before` is the applied state and `after` the imported one."""
    before: dict[str, str | None] = {}
    after: dict[str, str | None] = {}
    shown: dict[str, str] = {}
    maps_seen = 0
    for line in lines:
        maps_seen += line.startswith("(map[string]string)")
        if entry := _IMPORT_ENTRY.match(line):
            (before if entry[1] == "-" else after)[entry[2]] = _value(entry[3])
            shown.setdefault(entry[2], line)
        elif entry := _OLD_IMPORT_ENTRY.match(line):
            (after if maps_seen == 1 else before)[entry[1]] = _value(entry[2])
            shown.setdefault(entry[1], line)
    changes = [AttributeChange(name, before.get(name), after.get(name)) for name in sorted(shown)]
    return Drift(changes=changes, evidence=shown[min(shown)] if shown else "")


def _complaint(text: str) -> list[Drift]:
    text = text.replace("\n", " ")
    resource = _COMPLAINT_TYPE.search(text)
    drift = Drift(resource[1] if resource else "")
    if found := _COMPLAINT.search(text):
        drift.changes = [
            AttributeChange(found[1] or found[4], _value(found[2] or ""), _value(found[3] or ""))
        ]
    elif found := _PULUMI_DIFF.search(text):
        drift.changes = [AttributeChange(name, None, None) for name in re.findall(r"\w+", found[1])]
    drift.evidence = found[0] if found else ""
    return [drift] if drift.resource or drift.changes else []


def _value(shown: str) -> str | None:
    if wrapped := re.fullmatch(r"cty\.(?:String|NumberInt|NumberFloat)Val\((.*)\)", shown):
        shown = wrapped[1]
    shown = {"cty.True": "true", "cty.False": "false"}.get(shown, shown)
    return None if shown in ("", "null") else shown.removeprefix('"').removesuffix('"')[:_LONGEST_VALUE]
