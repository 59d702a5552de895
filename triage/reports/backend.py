"""Where mail goes when there is no mail server."""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone


class EmlBackend(BaseEmailBackend):
    """Writes each message as a file that a mail program can open."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        folder = Path(settings.EMAIL_FILE_PATH)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # mail holds secret links
        for message in email_messages:
            partial = folder / f"{timezone.now():%Y%m%d-%H%M%S}-{uuid4().hex[:8]}.part"
            partial.write_bytes(message.message().as_bytes(linesep="\r\n"))
            partial.rename(partial.with_suffix(".eml"))
        return len(email_messages)


def mail_folder() -> Path | None:
    """None if mail is really sent."""
    return Path(settings.EMAIL_FILE_PATH) if isinstance(get_connection(), EmlBackend) else None
