"""Compares a pull request's results with the nightlies, and stores nothing."""

from triage.checks.checking import check_results
from triage.checks.conclusions import Check, CheckedFailure, Standing

__all__ = ["Check", "CheckedFailure", "Standing", "check_results"]
