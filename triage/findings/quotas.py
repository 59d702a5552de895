"""What to do about a quota, given its numbers."""

from typing import Any

BINARY_UNITS = (("Ti", 2**40), ("Gi", 2**30), ("Mi", 2**20))


def quota_advice(facts: dict[str, Any], quota: str) -> str:
    """Clearing out helps only if the request would fit in an empty quota."""
    limit, usage, requested = (facts.get(key) for key in ("limit", "usage", "requested"))
    # Clouds round and lag, so the numbers do not always add up to more than the limit.
    needed = (usage or 0) + (requested or 0)
    enough = f" to at least {amount(needed)}" if limit is not None and requested and needed > limit else ""
    if limit == 0:
        return (
            f"With a limit of 0 there is nothing to clear out. Raise {quota}{enough}, or use something else."
        )
    if limit and requested and requested > limit:
        return (
            f"One request for {amount(requested)} is over the whole limit of {amount(limit)}, "
            f"so clearing out will not help. Raise {quota}{enough}, or ask for less."
        )
    advice = f"Raise {quota}{enough}, or clear out what uses it up."
    if limit is None:
        return advice
    in_use = "" if usage is None else f", and {amount(usage)} {'was' if usage == 1 else 'were'} in use"
    return f"The limit is {amount(limit)}{in_use}. {advice}"


def amount(number: float) -> str:
    """Kubernetes counts memory and storage in bytes, and people write those as it does."""
    for unit, size in BINARY_UNITS:
        if number and number % size == 0:
            return f"{number // size:,.0f}{unit}"
    return f"{number:,f}".rstrip("0").rstrip(".")
