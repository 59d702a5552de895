"""Whose fault a failure is: the code's or the environment's. Each project may choose for itself."""

from enum import StrEnum

from triage.classify.categories import Category

# The one cause that is chosen apart from its category: a hung test is no sign of a slow cloud.
RUNNERS_LIMIT = "test_timeout"
FAULT_CHOICES = [
    *((category.value, category.label) for category in Category),
    (RUNNERS_LIMIT, "The runner's own time limit"),
]


class Fault(StrEnum):
    CODE = "code"
    ENVIRONMENT = "environment"

    @property
    def label(self) -> str:
        return f"the {self}'s"


def usual_environment_faults() -> list[str]:
    return ["capacity", "timeout", "service_error", "permission", "conflict"]
