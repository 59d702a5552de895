"""Seeded projects whose tests have a known true state. Nothing here shares a setting with the detector."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class World(NamedTuple):
    """What a project's tests and nights are like."""

    nights: tuple[int, int] = (60, 200)
    stray: float = 0.0  # a fine test fails at up to this rate
    broken: float = 1.0  # a broken test fails at least at this rate
    skipped: float = 0.05  # the share of results that are skipped, and of nights that are missed
    outages: int = 2
    one_message: bool = False  # every ordinary failure has the same signature
    flaky: tuple[float, ...] = tuple(np.linspace(0.1, 0.7, 61))  # the rates that flaky tests have
    steady_flakes: float = 1  # how many times as common as in `STORIES`
    late_outage: bool = False  # one more outage falls in the last week
    recent: bool = False  # every last change is as recent as `SETTLED` allows, give or take ten nights


WORLDS = {
    "60 to 200 nights": World(),
    "20 to 60 nights": World(nights=(20, 60), outages=1),
    "200 to 400 nights": World(nights=(200, 400), outages=4),
    "fine tests fail up to 1%": World(stray=0.01),
    "fine fail up to 2%, broken pass up to 5%": World(stray=0.02, broken=0.95),
    "a fifth skipped, one message for all": World(skipped=0.2, one_message=True),
    "an outage in the last week": World(late_outage=True),
    "every change is recent": World(recent=True),
    "mostly flakes, of 10, 30, 50 or 70%": World(
        nights=(40, 120), flaky=(0.1, 0.3, 0.5, 0.7), steady_flakes=6
    ),
}

# The states that a test goes through, and how common each story is.
STORIES = {
    ("fine",): 0.25,
    ("flaky",): 0.25,
    ("broken",): 0.03,
    ("fine", "broken"): 0.14,
    ("fine", "flaky"): 0.06,
    ("flaky", "broken"): 0.04,
    ("flaky", "fine"): 0.04,
    ("broken", "flaky"): 0.03,
    ("fine", "broken", "fine"): 0.1,
    ("fine", "broken", "fine", "broken"): 0.03,
    ("fine", "flaky", "fine", "broken", "fine", "flaky"): 0.03,
}
# The last state has lasted at least this many nights. A change the night before is anybody's guess.
SETTLED = {"broken": 8, "fine": 10, "flaky": 20}
SETTLED_NEXT_TO_FLAKY = 20
SHORTEST = 5


@dataclass
class SimulatedTest:
    letters: str  # as `tests.triage.stats.projects` reads them
    story: tuple[str, ...]
    changed: int  # the night on which its last state began

    @property
    def is_clean_break(self):
        return self.story[-2:] == ("fine", "broken")


def simulate(world, seed, tests=300):
    random = np.random.default_rng(seed)
    nights = int(random.integers(*world.nights, endpoint=True))
    missed = random.random(nights) < world.skipped
    outage_share = np.zeros(nights)
    for earliest in [3] * world.outages + [nights - 7] * world.late_outage:
        first = random.integers(earliest, nights)
        outage_share[first : first + random.integers(1, 5)] = random.uniform(0.3, 1)

    possible = [story for story in STORIES if _room(story, nights) >= 0]
    weights = np.array(
        [STORIES[story] * (world.steady_flakes if story == ("flaky",) else 1) for story in possible]
    )
    project = []
    for choice in random.choice(len(possible), tests, p=weights / weights.sum()):
        story = possible[choice]
        lengths = _lengths(story, nights, world.recent, random)
        rates = np.repeat([_rate(state, world, random) for state in story], lengths)
        letters = np.where(random.random(nights) < rates, "X" if world.one_message else "F", ".")
        letters[random.random() < outage_share] = "O"
        letters[random.random(nights) < world.skipped] = "s"
        letters[missed] = " "
        project.append(SimulatedTest("".join(letters), story, nights - lengths[-1]))
    return project


def _shortest(story):
    last = SETTLED_NEXT_TO_FLAKY if story[-2:-1] == ("flaky",) else SETTLED[story[-1]]
    return [*[SHORTEST] * (len(story) - 1), last]


def _room(story, nights):
    return nights - sum(_shortest(story))


def _lengths(story, nights, recent, random):
    room = _room(story, nights)
    cuts = np.sort(random.integers(0, room, len(story) - 1, endpoint=True))
    if recent and len(cuts):
        cuts[-1] = max(cuts[-1], room - random.integers(10))
    return np.diff([0, *cuts, room]) + _shortest(story)


def _rate(state, world, random):
    if state == "flaky":
        return random.choice(world.flaky)
    return random.uniform(0, world.stray) if state == "fine" else random.uniform(world.broken, 1)
