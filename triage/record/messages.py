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
from triage.reported.spool import spooled, text_of

STORED_AT_ONCE = 100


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


def draft_message(project: Project, digest: str, text: str) -> Message:
    """Masked and classified, but not saved."""
    masked = mask_secrets(storable(text))
    return Message(project=project, digest=digest, text=masked, **classified_fields(masked))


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
        self._texts = {digest_of(text_of(text)): text for text in sorted(texts)}
        missing = self._look_up()
        self._drafts: dict[str, Message] = {}
        for done, digest in enumerate(missing, start=1):
            self._drafts[digest] = self._draft(digest)
            progress("Classifying", done, len(missing))

    def store(self) -> None:
        require_lock(self._project.pk)
        missing = self._look_up()  # again, as some may have been stored or removed meanwhile
        for start in range(0, len(missing), STORED_AT_ONCE):
            digests = missing[start : start + STORED_AT_ONCE]
            drafts = [
                self._drafts.pop(each) if each in self._drafts else self._draft(each) for each in digests
            ]
            for draft in drafts:
                draft.text = text_of(draft.text)
            self.ids.update(
                (self._texts[each.digest], each.pk) for each in Message.objects.bulk_create(drafts)
            )

    def _draft(self, digest: str) -> Message:
        reported = self._texts[digest]
        draft = draft_message(self._project, digest, text := text_of(reported))
        draft.text = reported if draft.text == text else spooled(draft.text)
        return draft

    def _look_up(self) -> list[str]:
        """Sets `ids` to the texts that are stored, and returns the digests of the others."""
        stored = Message._base_manager.filter(project=self._project)  # with those of earlier steps
        self.ids = {
            self._texts[digest]: pk
            for digests in in_batches(self._texts)
            for digest, pk in stored.filter(digest__in=digests).values_list("digest", "pk")
        }
        return [digest for digest, text in self._texts.items() if text not in self.ids]
