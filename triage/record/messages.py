"""Masks, classifies and stores each distinct text once."""

from collections.abc import Sequence
from typing import Any

from triage.classify import RULES_VERSION, classify, mask_secrets
from triage.lib.progress import Progress
from triage.models import Message, Project
from triage.models.bulk import in_batches
from triage.models.locks import require_lock
from triage.record.text import digest_of, storable
from triage.reported import ReportedAttempt, ReportedRun, Status


def classified_fields(text: str) -> dict[str, Any]:
    """A Message's derived fields."""
    found = classify(text)
    return {
        "category": found.category,
        "cause": found.cause,
        "rule": found.rule,
        "evidence": found.evidence,
        "excerpt": found.excerpt,
        "facts": found.facts,
        "signature_key": found.signature,
        "title": found.title,
        "title_parts": found.title_parts,
        "rules_version": RULES_VERSION,
    }


def has_message(attempt: ReportedAttempt) -> bool:
    """A failure always gets a Message, even an empty one, because its category is stored there."""
    return attempt.status is Status.FAILED or (bool(attempt.message) and attempt.status is not Status.PASSED)


def drop_log(message: Message, kept_text: str) -> None:
    """The digest changes too, so that the same log is stored whole if CI reports it again."""
    require_lock(message.project_id)
    message.text, message.digest, message.log_dropped = kept_text, digest_of("dropped", str(message.pk)), True
    message.save(update_fields=["text", "digest", "log_dropped"])


class MessageBatch:
    """The texts of one delivery. After `store`, `ids` gives the Message of each."""

    def __init__(self, project: Project, parts: Sequence[ReportedRun], progress: Progress) -> None:
        texts = {attempt.message for part in parts for attempt in part.attempts if has_message(attempt)}
        texts.update(failure.message for part in parts for failure in part.failures)
        self.ids: dict[str, int] = {}
        self._project = project
        self._missing = {digest_of(text): text for text in sorted(texts)}
        self._look_up_missing()
        self._drafts: dict[str, Message] = {}
        for done, (digest, text) in enumerate(self._missing.items(), start=1):
            masked = mask_secrets(storable(text))
            self._drafts[digest] = Message(
                project=project, digest=digest, text=masked, **classified_fields(masked)
            )
            progress("Classifying", done, len(self._missing))

    def store(self) -> None:
        require_lock(self._project.pk)
        self._look_up_missing()  # another worker may have stored some meanwhile
        created = Message.objects.bulk_create(map(self._drafts.__getitem__, self._missing), batch_size=500)
        self.ids.update((self._missing[message.digest], message.pk) for message in created)

    def _look_up_missing(self) -> None:
        for digests in in_batches(self._missing):
            for digest, pk in self._project.messages.filter(digest__in=digests).values_list("digest", "pk"):
                self.ids[self._missing.pop(digest)] = pk
