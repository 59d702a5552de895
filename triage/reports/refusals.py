"""What a failure to send means, and when to try again."""

from datetime import timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from typing import NamedTuple

from triage.models.jobs import backoff

FIRST_WAIT = timedelta(minutes=1)
MOST_ATTEMPTS = 78  # about three days
# The server's answers that say the address itself is wrong.
BAD_ADDRESS_CODES = (501, 550, 551, 553)


class Refusal(NamedTuple):
    reason: str
    wait: timedelta | None  # None if it is not tried again


def judge(error: Exception, attempts: int) -> Refusal:
    """Only a bad address is final at once. A wrong password or a full disk can be put right."""
    wait = backoff(attempts, FIRST_WAIT) if attempts < MOST_ATTEMPTS else None
    if isinstance(error, SMTPRecipientsRefused):
        code, answer = next(iter(error.recipients.values()))
        reason = f"The mail server refused the address: {_answer(code, answer)}"
        return Refusal(reason, None if code in BAD_ADDRESS_CODES else wait)
    if isinstance(error, SMTPResponseException):
        return Refusal(f"The mail server refused: {_answer(error.smtp_code, error.smtp_error)}", wait)
    if isinstance(error, OSError):
        return Refusal(f"The mail could not be handed over: {error}", wait)
    return Refusal(f"The mail could not be made: {error!r}", wait)


def _answer(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
