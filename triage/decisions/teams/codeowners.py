"""Teams from a CODEOWNERS file. It names paths, so each is matched to the project's suites by its folders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from triage.decisions.patterns import matches
from triage.decisions.teams.plans import Pattern, Plans, TeamPlan, checked_pattern
from triage.lib.errors import BadInput
from triage.lib.wording import counted, some_of
from triage.models import Project

MOST_RULES = 5000
# A service's folder under one of these is not where its tests are.
DOCUMENTATION = {"doc", "docs", "website", ".github"}
# In these languages a file is a suite.
SUITE_FILE = re.compile(r"\.(py|java|scala|kt|groovy|cs|rb|[jt]sx?)$")
SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)")  # GitLab's
WORD = re.compile(r"(?:\\.|\S)+")


@dataclass(eq=False)
class Rule:
    section: str
    path: str
    owners: list[str]

    def __post_init__(self) -> None:
        self.folders = [
            each for each in SUITE_FILE.sub("", self.path.casefold()).split("/") if each.strip("*")
        ]


class _Suites:
    """Finds suites by the words of their names."""

    def __init__(self, project: Project) -> None:
        self.tests: dict[str, list[str]] = defaultdict(list)
        for suite, name in project.tests.filter(merged_into=None).values_list("suite", "name"):
            self.tests[suite].append(name.casefold())
        self._words = {suite: _words(suite) for suite in self.tests}
        self._by_word = defaultdict(set)
        for suite, words in self._words.items():
            for word in words:
                self._by_word[word].add(suite)

    def under(self, folders: Sequence[str]) -> list[str]:
        """Those whose name has the whole path, or begins with the path's end."""
        path = _words("/".join(folders))
        if not (path and path[-1].strip("*")):  # "go.*" is about files
            return []
        found = [each for word in self._by_word if matches(path[-1], word) for each in self._by_word[word]]
        ends = [] if DOCUMENTATION.intersection(folders) else [path[start:] for start in range(len(path))]
        return sorted(
            suite
            for suite in set(found)
            if any(_begins_with(self._words[suite], end) for end in ends)
            or any(_begins_with(self._words[suite][start:], path) for start in range(len(self._words[suite])))
        )

    def tests_at(self, folders: Sequence[str]) -> list[Pattern]:
        """For projects in which a test is a folder."""
        *above, name = folders or [""]
        suites = self.under(above)
        return [(each, name) for each in suites if any(matches(name, test) for test in self.tests[each])]


def read_codeowners(project: Project, text: str) -> Plans:
    """As on GitHub, the last rule that matches a suite decides."""
    rules, suites = list(_rules(text)), _Suites(project)
    if not any(rule.owners for rule in rules):
        raise BadInput("It is neither a CODEOWNERS file nor a CSV file with a team column and one more.")
    winners: dict[str, dict[Pattern | None, Rule]] = defaultdict(dict)  # by section; None is "the rest"
    unmatched = []
    for rule in rules:
        if not rule.path.strip("*/"):
            winners[rule.section] = {None: rule}
        elif found := [(suite, "") for suite in suites.under(rule.folders)] or suites.tests_at(rule.folders):
            winners[rule.section] |= dict.fromkeys(found, rule)
        else:
            unmatched.append(rule.path)
    plans = Plans(project)
    for section in winners.values():
        for pattern, rule in section.items():
            for owner in rule.owners:
                _give(_team_of(plans, owner), pattern)
    if unmatched:
        plans.notes.append(f"No suite matches {counted(len(unmatched), 'path')}: {some_of(unmatched, 12)}.")
    return plans


def _rules(text: str) -> Iterator[Rule]:
    section, usual_owners, count = "", list[str](), 0
    for line in map(str.strip, text.splitlines()):
        heading = SECTION.match(line)
        words = WORD.findall(re.sub(r"(^|\s)#.*", "", line[heading.end() :] if heading else line))
        if heading:
            section, usual_owners = heading[1].casefold(), [word for word in words if "@" in word]
        elif words and not words[0].startswith("!"):
            if (count := count + 1) > MOST_RULES:
                raise BadInput(f"A CODEOWNERS file may have at most {MOST_RULES:,} rules.")
            owners = [each for word in words[1:] for each in re.split("[,;]", word) if "@" in each]
            yield Rule(section, re.sub(r"\\(.)", r"\1", words[0]), owners or usual_owners)


def _team_of(plans: Plans, owner: str) -> TeamPlan:
    """`@org/storage` is the team "storage". A person is a team of one."""
    team = plans.team(owner.removeprefix("@").partition("/")[2] or owner.lstrip("@"))
    if "/" not in owner and (person := plans.person(owner)):
        team.members = [person]
    return team


def _give(team: TeamPlan, pattern: Pattern | None) -> None:
    team.takes_the_rest = team.takes_the_rest or pattern is None
    team.patterns = team.patterns or []
    if pattern:
        team.patterns.append(checked_pattern(*pattern))


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[./]", SUITE_FILE.sub("", name.casefold())) if word]


def _begins_with(words: Sequence[str], path: Sequence[str]) -> bool:
    return len(words) >= len(path) and all(map(matches, path, words))
