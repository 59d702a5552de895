from triage.admin import projects, teaching

__all__ = ["projects", "teaching"]
