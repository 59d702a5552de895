from triage.models.checkpoints import Checkpoint
from triage.models.decisions import Assignment, DecidedCluster, Note, Owner, Snooze
from triage.models.events import Event, EventKind
from triage.models.failures import Dimension, Failure, Outage, Signature, SignatureMonth
from triage.models.figures import (
    Night,
    SeriesMonth,
    SeriesMonthCategory,
    SignatureNight,
    Staleness,
    SuiteMonth,
    SuiteMonthCategory,
    SuiteNight,
    VariantMonthCategory,
)
from triage.models.invitations import Invitation
from triage.models.password_resets import PasswordReset
from triage.models.projects import Membership, Project, Role, Variant
from triage.models.runs import Attempt, Delivery, Message, Result, Run, RunFailure
from triage.models.staged import StagedRows
from triage.models.teaching import Correction, Merge, Move, ProjectRule, Reclassification, Split
from triage.models.teams import Team, TeamPattern
from triage.models.tests import Series, Test
from triage.models.tokens import Token

__all__ = [
    "Assignment",
    "Attempt",
    "Checkpoint",
    "Correction",
    "DecidedCluster",
    "Delivery",
    "Dimension",
    "Event",
    "EventKind",
    "Failure",
    "Invitation",
    "Membership",
    "Merge",
    "Message",
    "Move",
    "Night",
    "Note",
    "Outage",
    "Owner",
    "PasswordReset",
    "Project",
    "ProjectRule",
    "Reclassification",
    "Result",
    "Role",
    "Run",
    "RunFailure",
    "Series",
    "SeriesMonth",
    "SeriesMonthCategory",
    "Signature",
    "SignatureMonth",
    "SignatureNight",
    "Snooze",
    "Split",
    "StagedRows",
    "Staleness",
    "SuiteMonth",
    "SuiteMonthCategory",
    "SuiteNight",
    "Team",
    "TeamPattern",
    "Test",
    "Token",
    "Variant",
    "VariantMonthCategory",
]
