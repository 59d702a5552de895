"""Which kind of resource a message is about, for splitting a signature by it."""

from triage.classify.facts import resource_type, subject_of_wait
from triage.models import Message

_SEARCHED = 20_000


def resource_of(message: Message) -> str:
    """A Terraform type if the text has one, else the provider's own words. Empty if it names none."""
    return (
        message.facts.get("resource")
        or resource_type(message.excerpt)
        or resource_type(message.text[:_SEARCHED])
        or subject_of_wait(message.excerpt)
    )
