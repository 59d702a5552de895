from triage.admin import decisions, projects, reports, runs, teaching

__all__ = ["decisions", "projects", "reports", "runs", "teaching"]
