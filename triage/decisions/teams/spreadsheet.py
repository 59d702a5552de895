"""Teams from a CSV file, which has one row or several for each."""

import io
import re

from django.core.exceptions import ValidationError

from triage.decisions.teams.plans import KINDS, MOST_PATTERNS, Plans, TeamPlan, checked_pattern
from triage.lib.errors import BadInput
from triage.lib.spreadsheets import Header, find_header, holds_no_data, rows_below
from triage.lib.tables import column_name
from triage.lib.token_variables import validate_token_name
from triage.lib.wording import some_of
from triage.models import Project
from triage.models.teams import MAX_LABEL_LENGTH

COLUMNS = {
    spelling: column
    for column, spellings in {
        "team": "team teams teamname",
        "suite": "suite suites",
        "test": "test tests testname pattern patterns",
        "members": "member members",
        "label": "label labels trackerlabel",
        "categories": "category categories",
        "destination": "destination destinations",
    }.items()
    for spelling in spellings.split()
}
_KIND_SPELLINGS = {column_name(text): name for name, label in KINDS.items() for text in (name, label)}


def header_of(text: str) -> Header | None:
    """The line that names most columns, since a title or a comment above it may name some too."""

    def naming(count: int) -> Header | None:
        def wanted(names: set[str]) -> bool:
            columns = {COLUMNS.get(name) for name in names} - {None}
            return "team" in columns and len(columns) == count

        return find_header(uncommented, wanted)

    uncommented = re.sub(r"(?m)^#.*", "", text).encode()
    return next(filter(None, map(naming, range(len(set(COLUMNS.values())), 1, -1))), None)


def read_spreadsheet(project: Project, text: str, header: Header) -> Plans:
    plans, columns = Plans(project), [COLUMNS.get(name, "") for name in header.columns]
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise BadInput(f"Two columns both give the {repeated[0]}.")
    if unknown := [title for title, name in zip(header.titles, columns, strict=True) if title and not name]:
        plans.notes.append(f"Columns that are not read: {some_of(unknown)}.")
    with rows_below(header, io.BytesIO(text.encode())) as rows:
        for count, row in enumerate(rows, 1):
            try:
                if count > MOST_PATTERNS:
                    raise BadInput(f"A file may have at most {MOST_PATTERNS:,} rows.")
                if any(cell.strip() for cell in row[len(columns) :]):
                    raise BadInput("It has more cells than the header. Put a list in quotes.")
                if not holds_no_data(row, header):
                    cells = dict.fromkeys(columns, "") | dict(zip(columns, map(str.strip, row), strict=False))
                    _add_row(plans, plans.team(cells["team"]), cells)
            except (BadInput, ValidationError) as error:  # as a ValueError, it gets its line's number
                raise ValueError(
                    error.messages[0] if isinstance(error, ValidationError) else error
                ) from error
    return plans


def _add_row(plans: Plans, team: TeamPlan, cells: dict[str, str]) -> None:
    if cells.keys() & {"suite", "test"}:
        team.patterns = team.patterns or []
        suite, test = cells.get("suite", ""), cells.get("test", "")
        if suite or test:
            team.patterns += [checked_pattern(each.strip(), test) for each in _listed(suite) or [""]]
    if "members" in cells:
        team.members = team.members or []
        for name in re.findall(r"[^\s,;|]+", cells["members"]):
            if not (person := plans.person(name)):
                plans.notes.append(
                    f"{name} is not a member of the project, and so does not join {team.name}."
                )
            elif person not in team.members:
                team.members.append(person)
    if "categories" in cells:
        kinds = [_kind(name) for name in _listed(cells["categories"])]
        team.categories = list(dict.fromkeys([*(team.categories or []), *kinds]))
    if "label" in cells:
        if len(cells["label"]) > MAX_LABEL_LENGTH or not re.fullmatch(r"[^,\x00-\x1f]*", cells["label"]):
            raise BadInput(f"A label has at most {MAX_LABEL_LENGTH} characters, and no comma.")
        team.label = _agreed(team, "labels", team.label or "", cells["label"])
    if cells.get("destination"):
        validate_token_name(cells["destination"])
        team.destination = _agreed(team, "destinations", team.destination, cells["destination"])


def _listed(cell: str) -> list[str]:
    return [each for each in re.split(r"[,;|\n]", cell) if each.strip()]


def _kind(name: str) -> str:
    if kind := _KIND_SPELLINGS.get(column_name(name)):
        return kind
    raise BadInput(f"“{name.strip()}” is not a category or a cause. Use a name such as capacity or quota.")


def _agreed(team: TeamPlan, what: str, earlier: str, value: str) -> str:
    if earlier and value and earlier != value:
        raise BadInput(f"{team.name} has two {what}: {earlier} and {value}.")
    return earlier or value
