from triage.admin import decisions, projects, teaching

__all__ = ["decisions", "projects", "teaching"]
