"""Plays the demo's stories as CI would report them. The same day always gives the same results."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha1
from random import Random

from triage.demo import messages, stories
from triage.demo.stories import Script, Trouble
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status

SEED = 7


def made_up_runs(today: date) -> Iterator[ReportedRun]:
    for ago in range(stories.NIGHTS, -1, -1):
        for suite in stories.SUITES:
            for variant in ("YARN",) if suite == stories.SPARK_SUITE else stories.TERRAFORM_VARIANTS:
                still_running = (ago, suite, variant) == (0, "sql", "Beta")
                if ago not in stories.CI_DOWN and not still_running:
                    yield _run(today, ago, suite, variant)


def _run(today: date, ago: int, suite: str, variant: str) -> ReportedRun:
    random = Random(f"{SEED} {ago} {suite} {variant}")
    number, job = stories.NIGHTS - ago + 1, suite.rpartition(".")[2]
    run = ReportedRun(
        id=f"{job}-{number}",
        label=f"{job} #{number}",
        variant=variant,
        started_at=datetime.combine(today - timedelta(days=ago), time(), UTC),
        url=f"https://ci.example.com/{variant}/{job}/{number}",
        log_url=f"https://logs.example.com/{variant}/{number}/{{test}}.txt",
        commit=_commit(ago),
    )
    if suite == stories.DNS_SUITE:
        run.attributes["terraform_version"] = "1.9.8" if ago > stories.TERRAFORM_UPGRADED else "1.10.0"
    if (ago, suite) == (stories.COMPILE_ERROR_NIGHT, "storage"):
        run.failures.append(ReportedRunFailure(suite, messages.COMPILE_ERROR))
        return run
    run.attempts = [
        _attempt(random, ago, suite, test, script) for test, script in stories.SUITES[suite].items()
    ]
    if suite == stories.SPARK_SUITE and (ago == 0 or _happens(random, ago, stories.SPARK_TIME_LIMIT)):
        del run.attempts[3:]  # the build was stopped before these
        run.failures.append(ReportedRunFailure(suite, stories.SPARK_TIME_LIMIT.message))
    return run


def _attempt(random: Random, ago: int, suite: str, test: str, script: Script) -> ReportedAttempt:
    if ago <= script.skipped_from:
        return ReportedAttempt(suite, test, Status.SKIPPED, 0, script.skip_reason)
    seconds = script.minutes * 60 * random.uniform(0.85, 1.2)
    trouble = next((each for each in script.troubles if _happens(random, ago, each)), None)
    if test in stories.EMR_GROUP_TESTS:
        seconds = 60 * min(20, 7 + random.expovariate(1 / 3.2))
        if ago > stories.EMR_FIXED and seconds > stories.EMR_LIMIT_SECONDS:
            trouble = Trouble(messages.EMR_TIMEOUT, 1, seconds=stories.EMR_LIMIT_SECONDS + 8)
    if ago in stories.CREDENTIALS_OUTAGE and suite in stories.GOOGLE_SUITES:
        trouble = Trouble(messages.EXPIRED_KEY, 1, seconds=3)
    if trouble is None:
        return ReportedAttempt(suite, test, Status.PASSED, round(seconds, 1))
    text = messages.filled_in(trouble.message, random)
    return ReportedAttempt(suite, test, Status.FAILED, round(trouble.seconds or seconds * 0.6, 1), text)


def _happens(random: Random, ago: int, trouble: Trouble) -> bool:
    return trouble.first >= ago >= trouble.last and random.random() < trouble.share


def _commit(ago: int) -> str:
    made = next((quiet[-1] for quiet in stories.NO_NEW_COMMITS if ago in quiet), ago)
    return sha1(f"{SEED} {made}".encode(), usedforsecurity=False).hexdigest()


def made_up_pull_request() -> ReportedRun:
    """One failure is known, one is the environment's, and one is a new panic in a flaky test."""
    random = Random(SEED)
    failed = [
        ("tpu", "TestAccTPUNode_tpuNodeBasicExample", messages.TPU_DRIFT),
        ("compute", "TestAccComputeInstance_basic", messages.CPU_QUOTA),
        ("tpu", "TestAccTPUNode_tpuNodeFullExample", messages.CLUSTER_CRASH),
    ]
    attempts = [
        ReportedAttempt(suite, test, Status.FAILED, 60, messages.filled_in(text, random))
        for suite, test, text in failed
    ]
    return ReportedRun(
        [*attempts, ReportedAttempt("container", "TestAccContainerCluster_withVersion", Status.PASSED)]
    )
