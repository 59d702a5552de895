"""Someone who empties the inbox after every run, and keeps their own notes of what they have covered.

They snooze most rows and ticket the rest. They close each ticket a few runs later, whether or not the tests
pass by then, so that some fixes hold and some do not. Later they take each decision back, or else every
common error would soon be covered for good.
"""

from dataclasses import dataclass
from datetime import date
from itertools import count

from triage.decisions import signatures as decisions
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_many, unlink
from triage.tickets.trackers import State

TICKET_ONE_IN = 4
RUNS_UNTIL_CLOSED, RUNS_UNTIL_UNLINKED, RUNS_SNOOZED = 2, 9, 4
SPOTLESS_RUNS = 28


@dataclass
class Filed:
    links: list
    signature: str  # or else
    tests: set
    runs_since: int = 0
    closed_on: date = date.max


def listed_tests(row):
    return {(each.suite, each.name) for each in row.tests}


class Maintainer:
    def __init__(self, project):
        self.project = project
        self.tickets = {}  # by reference
        self.snoozed_signatures = {}  # the night of each one's snooze
        self.snoozed_tests = {}  # the same, for tests that broke together
        self._nights = []  # of the runs so far
        self._numbers = count(1)
        self._rows = count(1)

    def covers(self, record, test):
        """Whether they have decided on the test's present failures."""
        failures = record.failing_for(test)
        began, signature = failures[-1].night, failures[0].signature
        if any(each.signature == signature or test in each.tests for each in self.tickets.values()):
            return True
        if self.snoozed_tests.get(test, date.min) >= began:
            return True
        snoozed_on = self.snoozed_signatures.get(signature)
        # A snooze accepts flakes, but not the later break of a test that never fails.
        before = record.results[test][: -len(failures)][-SPOTLESS_RUNS:]
        return bool(snoozed_on) and (snoozed_on >= began or any(seen.failed for seen in before))

    def decide(self, inbox, step):
        """Returns whether there was anything to decide."""
        to_snooze = []
        for row in inbox.to_decide:
            if next(self._rows) % TICKET_ONE_IN:
                to_snooze.append(row)
            elif row.cluster:
                self._ticket_tests([each.test_id for each in row.tests])
            else:
                self._ticket([(row.signature, None)], row.signature.key, set())
        if to_snooze:
            self._snooze(to_snooze, step.record.night)
        if inbox.unsettled:
            self._ticket_tests([each.test_id for each in inbox.unsettled])
        return bool(inbox.to_decide or inbox.unsettled)

    def tidy_up(self, step):
        self._nights.append(step.record.night)
        long_ago = self._nights[-RUNS_SNOOZED:][0]
        if old := [key for key, night in self.snoozed_signatures.items() if night < long_ago]:
            decisions.end_snooze(list(self.project.signatures.filter(key__in=old)))
            self.snoozed_signatures = {
                key: night for key, night in self.snoozed_signatures.items() if night >= long_ago
            }
        for reference, filed in list(self.tickets.items()):
            filed.runs_since += 1
            if filed.runs_since == RUNS_UNTIL_CLOSED:
                set_state(self.project.tickets.get(pk=filed.links[0].ticket_id), State.DONE, step.now)
                filed.closed_on = step.record.night
            elif filed.runs_since >= RUNS_UNTIL_UNLINKED and not self._awaits_proof(filed, step.record):
                for link in self.tickets.pop(reference).links:
                    unlink(link)

    def _awaits_proof(self, filed, record):
        """A fix that seems to hold is given longer to be verified."""
        nights = record.failures[filed.signature].values() if filed.signature else ()
        is_quiet = bool(nights) and max(last for _, last in nights) <= filed.closed_on
        return is_quiet and filed.runs_since < 3 * RUNS_UNTIL_UNLINKED

    def _snooze(self, rows, night):
        clusters = decisions.to_decide_on(self.project, [row.cluster for row in rows if row.cluster])
        signatures = [row.signature for row in rows if not row.cluster]
        decisions.snooze(self.project, [*signatures, *clusters], 0, None)
        self.snoozed_signatures |= {each.key: night for each in signatures}
        self.snoozed_tests |= {test: night for row in rows if row.cluster for test in listed_tests(row)}

    def _ticket_tests(self, ids):
        tests = self.project.tests.filter(pk__in=ids)
        self._ticket([(None, test) for test in tests], "", {(test.suite, test.name) for test in tests})

    def _ticket(self, targets, signature, tests):
        reference = f"b/{next(self._numbers)}"
        self.tickets[reference] = Filed(link_many(self.project, reference, targets), signature, tests)
