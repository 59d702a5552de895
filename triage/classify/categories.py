"""Why a test can fail."""

from enum import StrEnum


class Category(StrEnum):
    CAPACITY = "capacity"
    PLAN_DRIFT = "plan_drift"
    TIMEOUT = "timeout"
    SERVICE_ERROR = "service_error"
    PERMISSION = "permission"
    CONFLICT = "conflict"
    INVALID_CONFIG = "invalid_config"
    ASSERTION = "assertion"
    CRASH = "crash"
    BUILD = "build"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


CAUSES: dict[Category, tuple[str, ...]] = {
    Category.CAPACITY: ("stockout", "quota", "rate_limit", "placement"),
    Category.PLAN_DRIFT: ("non_empty_plan", "inconsistent_result", "import_mismatch"),
    Category.TIMEOUT: ("wait_state", "deadline", "test_timeout"),
    Category.SERVICE_ERROR: ("internal", "network"),
    Category.PERMISSION: ("denied", "not_enabled"),
    Category.CONFLICT: ("already_exists", "in_use"),
    Category.INVALID_CONFIG: ("bad_request", "not_found"),
    Category.ASSERTION: ("check",),
    Category.CRASH: ("panic", "oom"),
    Category.BUILD: ("compile", "dependency"),
    Category.UNKNOWN: ("none",),
}
_CAUSE_NAMES = {"oom": "out of memory", "non_empty_plan": "plan not empty", "check": "failed check"}


def cause_name(cause: str) -> str:
    return _CAUSE_NAMES.get(cause, cause.replace("_", " "))


def label_name(category: str, cause: str) -> str:
    """Such as "Capacity: rate limit"."""
    name = Category(category).label
    return name if category == Category.UNKNOWN else f"{name}: {cause_name(cause)}"
