"""Whether the nightlies excuse one failure, and the sentences that say why."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from triage.checks.conclusions import Judgement, Standing
from triage.checks.nightlies import Nightlies, Sighting
from triage.classify.categories import Category
from triage.classify.vagueness import is_vague, says_nothing
from triage.derive.labels import Label
from triage.figures.recent_results import RecentResult, passes_at_end
from triage.lib.wording import counted, day, period, some_of
from triage.models import Message, Series, Signature
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict

# Not time-outs or conflicts: a change can as easily cause those, in words that other tests have used.
OUTSIDE_THE_CHANGE = (Category.CAPACITY, Category.SERVICE_ERROR, Category.PERMISSION)


@dataclass(frozen=True, slots=True)
class Suspect:
    """A test's failure in the pull request."""

    suite: str
    test_id: int | None
    message: Message
    label: Label

    @property
    def kind(self) -> tuple[int, int | None, str]:
        return self.label.signature_id, self.test_id, self.suite

    @property
    def has_no_error(self) -> bool:
        return self.label.category == Category.UNKNOWN and says_nothing(self.message.text)


class Judge:
    def __init__(self, nightlies: Nightlies, signature_of: Callable[[int], Signature]) -> None:
        self._nightlies = nightlies
        self._signature_of = signature_of
        self._unfixed_sightings = cache(self._find_unfixed_sightings)

    def of_test(self, suspect: Suspect) -> Judgement:
        if suspect.label.cause == "compile":
            return Judgement(Standing.NEW, "The code does not compile, which is never excused.")
        return (
            self._known(suspect)
            or self._fixed(suspect)
            or self._environment(suspect)
            or Judgement(Standing.NEW, self._why_new(suspect))
        )

    def of_run(self, label: Label) -> Judgement:
        what = "The code does not compile" if label.cause == "compile" else "The run failed or was cut off"
        reason = f"{what}, so tests may be missing from the report. That is never excused."
        if nights := {each.night for each in self._nightlies.sightings_of(label.signature_id)}:
            reason += f" The nightlies had this error too, {period(min(nights), max(nights))}."
        return Judgement(Standing.NEW, reason)

    def _known(self, suspect: Suspect) -> Judgement | None:
        matches = {
            series: matching
            for series in self._nightlies.series_of(suspect.test_id)
            if (matching := self._matching(suspect, series))
        }
        if not matches and suspect.has_no_error:
            matches = {
                series: matching
                for series in self._nightlies.series_of(suspect.test_id)
                if (matching := self._matching(suspect, series, in_any_way=True))
            }
        if not matches:
            return None
        series = max(matches, key=lambda each: (matches[each][-1].night, len(matches[each])))
        return self._describe_known(suspect, series, matches[series])

    def _matching(self, suspect: Suspect, series: Series, in_any_way: bool = False) -> list[RecentResult]:
        return [
            each
            for each in self._nightlies.results_of(series)
            if (each.failed if in_any_way else each.signature_id == suspect.label.signature_id)
            and each.night
            > self._nightlies.fixed_until(each.signature_id, series.test_id, suspect.suite, series.variant_id)
        ]

    def _describe_known(self, suspect: Suspect, series: Series, matching: list[RecentResult]) -> Judgement:
        results, message = self._nightlies.results_of(series), suspect.message
        name_only = suspect.has_no_error or is_vague(message.title, message.category, message.cause)
        rate, first = Rate(len(matching), len(results)), matching[0].night
        where = f" in {series.variant}" if len(self._nightlies.series_of(series.test_id)) > 1 else ""
        failed = "This test failed" if name_only else "This test failed this way"
        sentences = [f"{failed}{where} {_how_often(rate)}, {period(first, matching[-1].night)}."]
        if name_only:
            sentences.append("The message tells too little to compare, so the match is by name only.")
        if in_outage := sum(each.in_outage for each in matching):
            share = (
                "That was" if in_outage == len(matching) else counted(in_outage, "failure was|failures were")
            )
            sentences.append(f"{share} during an outage.")
        if (
            series.verdict in (Verdict.BROKEN, Verdict.FLAKY)
            and series.since
            and series.since < results[0].night
        ):
            sentences.append(f"It has been {series.verdict} since {day(series.since)}.")
        passes = [each for each in passes_at_end(results) if each.night > matching[-1].night]
        if len(passes) > 1:
            sentences.append(f"It has passed its last {len(passes)} runs.")
        return Judgement(Standing.KNOWN, " ".join(sentences), rate, first, name_only)

    def _fixed(self, suspect: Suspect) -> Judgement | None:
        """A ticket for the whole test fixed only the ways in which the test had been failing."""
        had_it = any(each.signature_id == suspect.label.signature_id for each in self._results(suspect))
        links = [
            each for each in self._nightlies.coverage.links_for(*suspect.kind) if had_it or each.signature_id
        ]
        if not (fixes := self._nightlies.verified_fixes(links)):
            return None
        ticket = max(fixes, key=fixes.__getitem__)
        reason = f"The fix for {ticket} was verified on {day(fixes[ticket])}, so this failure is new again."
        return Judgement(Standing.NEW, reason)

    def _environment(self, suspect: Suspect) -> Judgement | None:
        if suspect.label.category not in OUTSIDE_THE_CHANGE:
            return None
        seen = [
            each
            for each in self._unfixed_sightings(suspect.label.signature_id)
            if each.test_id != suspect.test_id
        ]
        if not seen:
            return None
        nights = [each.night for each in seen]
        kind = Category(suspect.label.category).label.lower().removesuffix(" error")
        tests = counted(len({each.test_id for each in seen}), "other test")
        reason = f"The nightlies had this {kind} failure in {tests}, {period(min(nights), max(nights))}."
        if not self._nightlies.series_of(suspect.test_id):
            reason += " They have never run this test, so nothing shows that it can pass."
        return Judgement(Standing.ENVIRONMENT, reason, since=min(nights))

    def _find_unfixed_sightings(self, signature_id: int) -> list[Sighting]:
        return [
            each
            for each in self._nightlies.sightings_of(signature_id)
            if each.test_id
            and each.category in OUTSIDE_THE_CHANGE
            and each.night
            > self._nightlies.fixed_until(signature_id, each.test_id, each.suite, each.variant_id)
        ]

    def _why_new(self, suspect: Suspect) -> str:
        nightlies, results = self._nightlies, self._results(suspect)
        if not nightlies.series_of(suspect.test_id):
            if others := nightlies.other_variants_of(suspect.test_id):
                return f"This test has no history in this variant, only in {some_of(others)}."
            return "This test has no history in the nightlies."
        if not results:
            return f"This test has neither passed nor failed in a nightly since {day(nightlies.earliest)}."
        if ways := Counter(each.signature_id for each in results if each.signature_id):
            usual = self._signature_of(ways.most_common(1)[0][0])
            often = _how_often(Rate(ways.total(), len(results)))
            return f"This test failed {often}, but never this way. Its usual error is “{usual.title}”."
        runs = counted(len(results), "nightly run").removeprefix("1 ")
        return f"This test passed its last {runs}."

    def _results(self, suspect: Suspect) -> list[RecentResult]:
        nightlies = self._nightlies
        return [
            each for series in nightlies.series_of(suspect.test_id) for each in nightlies.results_of(series)
        ]


def _how_often(rate: Rate) -> str:
    if rate.runs == 1:
        return "in its last run"
    return f"in {rate.failures:,} of its last {rate.runs:,} runs ({rate.percent})"
