"""A webhook on loopback, and short ways to send to it."""

from django.core.management import call_command

from tests.loopback import Reply, StandIn

VARIABLE = "STAND_IN_HOOK"
SECRET = "s3cret-hook-token"


class Webhook(StandIn):
    def __init__(self):
        super().__init__()
        self.messages = []
        self.apprise_url = f"{self.url.replace('http', 'json')}/hooks/{SECRET}"

    def answer(self, request):
        self.messages.append(request.json())
        return Reply("ok")

    def news(self):
        """The titles of what `send_alerts` sends now."""
        before = len(self.messages)
        call_command("send_alerts", verbosity=0)
        return [message["title"] for message in self.messages[before:]]

    @property
    def text(self):
        return self.messages[-1]["message"]
