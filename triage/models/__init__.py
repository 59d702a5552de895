from triage.models.checkpoints import Checkpoint
from triage.models.failures import Failure, Outage, Signature
from triage.models.figures import (
    Night,
    SeriesMonth,
    SeriesMonthCategory,
    SignatureNight,
    Staleness,
    SuiteMonth,
    SuiteMonthCategory,
    SuiteNight,
)
from triage.models.projects import Membership, Project, Role, Variant
from triage.models.runs import Attempt, Delivery, Message, Result, Run, RunFailure
from triage.models.tests import Series, Test

__all__ = [
    "Attempt",
    "Checkpoint",
    "Delivery",
    "Failure",
    "Membership",
    "Message",
    "Night",
    "Outage",
    "Project",
    "Result",
    "Role",
    "Run",
    "RunFailure",
    "Series",
    "SeriesMonth",
    "SeriesMonthCategory",
    "Signature",
    "SignatureNight",
    "Staleness",
    "SuiteMonth",
    "SuiteMonthCategory",
    "SuiteNight",
    "Test",
    "Variant",
]
