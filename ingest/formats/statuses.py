"""The words that tables and JSON use for how a test ended."""

from triage.classify.secrets import mask_secrets
from triage.reported import Status

_WORDS = {
    Status.PASSED: ("passed", "pass", "ok", "success"),
    Status.FAILED: ("failed", "fail", "failure", "error", "muted", "muted failure"),
    Status.SKIPPED: ("skipped", "skip", "ignored", "unknown"),  # TeamCity calls a skipped test unknown
    Status.INTERRUPTED: ("interrupted",),
}
STATUS_OF_WORD = {word: status for status, words in _WORDS.items() for word in words}


def read_status(word: str) -> Status:
    try:
        return STATUS_OF_WORD[word.strip().lower()]
    except KeyError:
        raise ValueError(f"the status {mask_secrets(word)[:60]!r} is not passed, failed or skipped") from None
