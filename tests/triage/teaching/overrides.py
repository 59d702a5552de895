"""Short ways to store failures, to teach, and to read the labels that result."""

from datetime import timedelta

from tests.histories import FIRST_NIGHT, MESSAGES, at, store
from triage.classify import classify
from triage.derive import derive
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.teaching.corrections import correct

CAPACITY, TIMEOUT = MESSAGES["C"], MESSAGES["T"]
ODD = "Error: the ledger looks odd"


def failed(test, message, suite="tpu", **fields):
    return ReportedAttempt(suite, test, Status.FAILED, 60.0, message, **fields)


def store_night(project, index, *attempts, origin="", **fields):
    fields = {"id": f"run-{index}", "started_at": at(FIRST_NIGHT + timedelta(index))} | fields
    return store(project, ReportedRun(list(attempts), **fields), origin=origin)


def signature_of(project, message):
    return project.signatures.get(key=classify(message).signature)


def teach(project, label, **target):
    category, cause = label.split(":")
    correction = correct(project, category=category, cause=cause, **target)
    derive(project)
    return correction


def column(project, name):
    """Of every failure, by night and then by test. It first derives what is pending."""
    derive(project)
    return list(project.failures.order_by("night", "suite", "test__name").values_list(name, flat=True))


def categories(project):
    return column(project, "category")
