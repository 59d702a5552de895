"""What to do about capacity, plan drift and timeouts, worked out from the facts of their failures.

Each function takes `(project, first_night, last_night, narrow=None)`, where `narrow` is a `Q` on `Failure`,
and returns findings: what still happens first, and then the largest.
"""

from triage.findings.capacity import capacity_findings
from triage.findings.drift import drift_findings
from triage.findings.finding import Finding
from triage.findings.leaks import possible_leaks
from triage.findings.timeouts import timeout_findings

__all__ = ["Finding", "capacity_findings", "drift_findings", "possible_leaks", "timeout_findings"]
