"""Hands a message to Apprise."""

import re
from urllib.parse import unquote

from triage.alerts.messages import Message
from triage.lib.errors import FinalError, TemporaryError
from triage.lib.wording import clipped

KINDS = {"red": "failure", "yellow": "warning", "green": "success"}
PATIENCE_SECONDS = 60
SHORTEST_SECRET, LONGEST_ERROR = 6, 500
NOT_A_URL = (
    "Apprise does not know this kind of URL. For a plain webhook write jsons:// in place of https://, "
    "and for Mattermost write mmosts://HOST/TOKEN."
)


def send(url: str, message: Message) -> None:
    """No error repeats any part of the URL that could be its secret."""
    from apprise import Apprise, AppriseAsset  # it would slow every start

    # With no images, so that nobody's chat loads anything from a third party.
    asset = AppriseAsset(app_id="Flake Triage", app_desc="Flake Triage", image_url_mask="", image_url_logo="")
    service = Apprise(asset=asset)
    if not service.add(url.strip()):
        raise FinalError(NOT_A_URL)
    kind = KINDS.get(message.colour, "info")
    result = service.notify(message.body, message.title, kind, "markdown", timeout=PATIENCE_SECONDS)
    if not result:
        reason = " ".join(entry.message for entry in result.logs()) or "The destination did not take it."
        for piece in re.findall(rf"[\w%-]{{{SHORTEST_SECRET},}}", url.partition("://")[2]):
            reason = reason.replace(piece, "…").replace(unquote(piece), "…")
        raise TemporaryError(clipped(reason, LONGEST_ERROR))
