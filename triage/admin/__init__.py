from triage.admin import decisions, projects, runs, teaching

__all__ = ["decisions", "projects", "runs", "teaching"]
