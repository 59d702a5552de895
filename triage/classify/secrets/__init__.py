"""Hides keys, tokens and passwords in a log, and leaves its error codes and ids alone."""

from triage.classify.secrets.spans import MASK, hide, secret_spans

__all__ = ["MASK", "mask_name", "mask_secrets"]

_ROUNDS = 4
_LONGEST_CASE_WORD = 8


def mask_secrets(text: str) -> str:
    """Replaces each secret by `[masked]`. Masking twice changes nothing more."""
    # A match can hide another that overlaps it, until it is masked.
    for _ in range(_ROUNDS):
        before, text = text, hide(text, secret_spans(text))
        if text == before:
            break
    return text


def mask_name(name: str) -> str:
    """For a test or suite, where a short word is the name of a case, as in `TestLogin/token=expired`."""
    values = (name[start:end] for start, end in secret_spans(name))
    if all(value.isalpha() and len(value) <= _LONGEST_CASE_WORD for value in values):
        return name
    return mask_secrets(name)
