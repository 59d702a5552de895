from triage.admin import projects

__all__ = ["projects"]
