"""A report as a message to one reader."""

from email.header import Header
from email.utils import formatdate
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string

from triage.reports.content.sections import link
from triage.reports.models import Mail, Report


def compose(mail: Mail, report: Report) -> EmailMultiAlternatives:
    host = (urlsplit(settings.TRIAGE_URL).hostname or "localhost").encode("idna").decode()
    headers = {
        "Message-ID": f"<{mail.message_id}@{f'[{host}]' if ':' in host else host}>",
        "Date": formatdate(usegmt=True),
        "Auto-Submitted": "auto-generated",  # so that out-of-office replies stay home
    }
    if mail.subscription:
        headers["List-Unsubscribe"] = f"<{mail.subscription.unsubscribe_url}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    context = {
        "report": report,
        "subscription": mail.subscription,
        "reports_url": link(mail.project, "reports:index"),
    }
    text = render_to_string("reports/mail/message.txt", context)
    message = EmailMultiAlternatives(_literal(report.subject), text, to=[mail.address], headers=headers)
    message.attach_alternative(render_to_string("reports/mail/message.html", context), "text/html")
    return message


def _literal(subject: str) -> str:
    """A name that looks like an encoded word would be decoded by the reader, unless it is encoded itself."""
    return Header(subject, "utf-8").encode(linesep="") if "=?" in subject else subject
