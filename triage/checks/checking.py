"""Reads a pull request's results as `record` and `derive` would, and has each failure judged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from triage.checks.conclusions import Check, CheckedFailure, Judgement, Standing
from triage.checks.judging import Judge, Suspect
from triage.checks.nightlies import Nightlies
from triage.classify import Category
from triage.classify.signatures import KEY_PREFIX
from triage.derive.labels.preview import LabelPreview
from triage.lib.errors import BadInput
from triage.lib.wording import counted, some_of
from triage.models import Project, Series, Variant
from triage.models.projects import DEFAULT_VARIANT, checked_name
from triage.record.catalogue import FoundTest, find_tests, suite_name
from triage.record.preview import RunPreview, preview_messages, preview_runs
from triage.reported import ReportedRun
from triage.reported.outcomes import COUNTED, Outcome

INTERRUPTED = "Tests were interrupted before they finished."
UNFINISHED = "The log ends before the suite did."
OUTDATED = (
    "The nightlies have not been classified again since the upgrade, so known failures may show as new. "
    "Wait for the worker, or run the rebuild command."
)
# A retry often trips over what the first attempt left behind. These errors cannot be put down to that.
TELLING_IN_A_RETRY = (Category.CRASH, Category.ASSERTION, Category.PLAN_DRIFT)


def check_results(project: Project, parts: Sequence[ReportedRun], variant: str = "") -> Check:
    """`variant` is for parts that do not name their own. Raises BadInput."""
    if variant:
        _variants(project, variant, given=True)
    runs, warnings = preview_runs(project, parts, variant)
    check = Check(project, warnings=warnings)
    for run in runs:
        comparison = _Comparison(project, run, _variants(project, run.variant))
        check.results += sum(outcome in COUNTED for outcome in run.outcomes.values())
        check.failures += comparison.failures()
        check.broken_but_passing += comparison.broken_but_passing()
        check.as_of = max(filter(None, [check.as_of, comparison.nightlies.latest]), default=None)
    if not (check.results or check.failures):
        raise BadInput("No test in the report passed or failed, so there is nothing to check.")
    if len(runs) > len({run.variant.lower() for run in runs}):
        warnings.append(f"The files hold {len(runs):,} runs, and each was checked on its own.")
    if not check.as_of:
        warnings.append(f"{project} has no nightly results to compare with, so every failure is new.")
    elif _has_older_signatures(project, check.as_of):
        warnings.append(OUTDATED)
    order = list(Standing)
    check.failures.sort(key=lambda each: (order.index(each.judgement.status), each.suite, each.test or ""))
    check.broken_but_passing = list(dict.fromkeys(check.broken_but_passing))
    return check


def _has_older_signatures(project: Project, night: date) -> bool:
    latest = project.failures.filter(night__lte=night).order_by("-night")
    key = latest.values_list("message__signature_key", flat=True).first()
    return key is not None and not key.startswith(KEY_PREFIX)


def _variants(project: Project, name: str, given: bool = False) -> list[Variant]:
    """Results of no variant are compared with the default one, or with all if there is no such."""
    name = checked_name(name, "variant")
    if named := list(project.variants.filter(name__iexact=name)):
        return named
    every = list(project.variants.all())
    if name.lower() == DEFAULT_VARIANT and not (given and every):
        return every
    known = some_of([each.name for each in every], most=20) or "none yet"
    raise BadInput(f"{project} has no variant named “{name}”. Variants: {known}.")


class _Comparison:
    """One run against the nightlies of some variants."""

    def __init__(self, project: Project, run: RunPreview, variants: list[Variant]) -> None:
        self._run = run
        self._variant = variants[0].name if len(variants) == 1 else ""
        self._tests = find_tests(project, run.outcomes)
        # A Go parent that failed only through a subtest stands or falls with it.
        self._failed = {name: result.texts for name, result in run.failed.items() if not result.inherited}
        texts = {text for own in self._failed.values() for text in own}
        texts.update(failure.message for failure in run.run_failures)
        self._interrupted = Counter(
            self._tests[name].suite for name, each in run.outcomes.items() if each is Outcome.INTERRUPTED
        )
        if self._interrupted or run.unfinished_suites:
            texts.update((INTERRUPTED, UNFINISHED))
        self._messages = preview_messages(project, texts)
        self._labels = LabelPreview(project, self._messages.values())
        self.nightlies = Nightlies(
            project, variants, {pk for name in self._failed if (pk := self._tests[name].pk)}
        )
        self._judge = Judge(self.nightlies, self._labels.signature)

    def failures(self) -> list[CheckedFailure]:
        found = [
            self._of_test(self._tests[name], texts, self._run.outcomes[name] is Outcome.PASSED_ON_RETRY)
            for name, texts in self._failed.items()
        ]
        for suite, text in self._run.run_failures:
            suspect = self._suspect(suite, None, text)
            found.append(self._checked(suspect, None, self._judge.of_run(suspect.label)))
        return [*found, *self._cut_off(found)]

    def broken_but_passing(self) -> list[Series]:
        outcomes = self._run.outcomes.items()
        passed = {self._tests[name].pk for name, outcome in outcomes if outcome is Outcome.PASSED}
        return [series for series in self.nightlies.broken() if series.test_id in passed]

    def _of_test(self, test: FoundTest, texts: list[str], passed_on_retry: bool) -> CheckedFailure:
        suspect, *retries = (self._suspect(test.suite, test.pk, text) for text in texts)
        judgement = self._judge.of_test(suspect)
        for retry in retries:
            if judgement.status is Standing.NEW or retry.label.category not in TELLING_IN_A_RETRY:
                continue
            if (later := self._judge.of_test(retry)).status is Standing.NEW:
                suspect, judgement = retry, replace(later, reason=f"{later.reason} This error is a retry's.")
        if passed_on_retry:
            judgement = replace(judgement, reason=f"{judgement.reason} Here it passed on a retry.")
        return self._checked(suspect, test.name, judgement, passed_on_retry)

    def _cut_off(self, found: list[CheckedFailure]) -> Iterator[CheckedFailure]:
        """Tests with no result say nothing for the change, even if what stopped them is excused."""
        new = [each for each in found if each.judgement.status is Standing.NEW]
        explained = {each.suite for each in new}
        if any(each.test is None and each.suite == suite_name("") for each in new):
            return  # the whole run failed
        for suite in sorted({*self._interrupted, *self._run.unfinished_suites} - explained):
            count = self._interrupted[suite]
            what = counted(count, "test was|tests were") if count else "The log was"
            reason = f"{what} cut off, and a report that is not whole never passes."
            suspect = self._suspect(suite, None, INTERRUPTED if count else UNFINISHED)
            yield self._checked(suspect, None, Judgement(Standing.NEW, reason))

    def _suspect(self, suite: str, test_id: int | None, text: str) -> Suspect:
        message = self._messages[text]
        return Suspect(suite, test_id, message, self._labels.label(message, suite))

    def _checked(
        self, suspect: Suspect, test: str | None, judgement: Judgement, passed_on_retry: bool = False
    ) -> CheckedFailure:
        return CheckedFailure(
            suite=suspect.suite,
            test=test,
            test_id=suspect.test_id,
            variant=self._variant,
            message=suspect.message,
            signature=self._labels.signature(suspect.label.signature_id),
            category=suspect.label.category,
            evidence=suspect.label.evidence,
            tickets=self.nightlies.coverage.tickets_for(*suspect.kind),
            passed_on_retry=passed_on_retry,
            judgement=judgement,
        )
