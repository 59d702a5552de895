"""An independent reading of a history CSV, which knows only the runs that it has been given.

It borrows only the classifier's signature for a message. A test is a suite and a name.
"""

from collections import defaultdict
from datetime import date
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from triage.classify import classify


class Seen(NamedTuple):
    night: date
    signature: str  # empty for a pass

    @property
    def failed(self):
        return bool(self.signature)


def night_of(rows):
    return date.fromisoformat(rows[0]["started_at"][:10])


@cache
def _signature(message):
    return classify(message).signature


class RecordSoFar:
    def __init__(self):
        self.night = date.min
        self.results = defaultdict(list)  # by test, oldest first, without skips
        self.failures = defaultdict(dict)  # by signature, then by test: its first and its last night
        self.mass_failures = set()  # a night and a signature that failed so many tests as to be an outage

    def add(self, rows):
        self.night = night_of(rows)
        tonight = defaultdict(int)
        for row in rows:
            if row["status"] == "skipped":
                continue
            test = row["suite"], row["test"]
            seen = Seen(self.night, _signature(row["message"]) if row["status"] == "failed" else "")
            self.results[test].append(seen)
            if seen.failed:
                first, _ = self.failures[seen.signature].get(test, (seen.night, None))
                self.failures[seen.signature][test] = first, seen.night
                tonight[seen.signature] += 1
        most_failed = 2 * sum(tonight.values()) > len(rows)
        self.mass_failures |= {
            Seen(self.night, each) for each, count in tonight.items() if count >= 6 or most_failed
        }

    def failing_for(self, test):
        """The failures in a row up to its latest run, the latest first."""
        return list(takewhile(lambda seen: seen.failed, reversed(self.results[test])))

    def newly_failing_twice(self, since):
        """Tests that passed three runs, and then failed their last two."""
        return [
            test
            for test, results in self.results.items()
            if results[-1].night >= since
            and [seen.failed for seen in results[-5:]] == [False] * 3 + [True] * 2
        ]

    def is_recent(self, test, night):
        """Whether the night is in the last week, or among the test's last five runs."""
        return (self.night - night).days < 7 or sum(seen.night > night for seen in self.results[test]) < 5

    def began_lately(self, test):
        """Whether it fails, and began to recently. An outage with another error is not held against it."""
        failures = self.failing_for(test)
        own = [
            seen
            for seen in failures
            if seen not in self.mass_failures or seen.signature == failures[0].signature
        ]
        return bool(own) and (len(own) <= 5 or (self.night - own[-1].night).days <= 7)

    def broke_on(self, test, night):
        """Whether it failed on that night after three passes, with nothing but outages in between."""
        errors = {seen.signature for seen in self.results[test] if seen.night == night and seen.failed}
        earlier = [seen for seen in reversed(self.results[test]) if seen.night < night]
        if any(seen.signature in errors for seen in takewhile(lambda seen: seen.failed, earlier)):
            return False
        own = [seen.failed for seen in earlier if seen not in self.mass_failures]
        return bool(errors) and own[:3] == [False] * 3

    def has_failed_since(self, test, night):
        """Whether every run of it has failed, from a failure on that night on."""
        return any(seen.night == night for seen in self.failing_for(test))

    def last_seen(self, signature):
        return max(last for _, last in self.failures[signature].values())

    def never_passed_after(self, signature):
        """The share of the tests that had it on its last night, and ran again, that have not passed since."""
        last = self.last_seen(signature)
        later = [
            [seen.failed for seen in self.results[test] if seen.night > last]
            for test, (_, night) in self.failures[signature].items()
            if night == last
        ]
        ran = [each for each in later if each]
        return sum(map(all, ran)) / len(ran) if ran else 0

    def rate(self, first):
        """Failures and results from that night on."""
        results = [
            seen
            for own in self.results.values()
            for seen in takewhile(lambda seen: seen.night >= first, reversed(own))
        ]
        return sum(seen.failed for seen in results), len(results)
