"""A real SMTP server on loopback, which can be told to refuse."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.programs import free_port


def parse(raw):
    return message_from_bytes(raw, policy=policy.default)


def part(message, kind):
    return message.get_body([kind]).get_content()


class MailServer:
    def __init__(self, **options):
        """The options are aiosmtpd's, for TLS and passwords."""
        self._options = options
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.messages = []
        self.refused_addresses = {}  # the answer to each
        self.answer = "250 OK"
        self.goodbye = "221 Bye"
        self._controller = None

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60, **self._options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
        self._controller = None

    @property
    def recipients(self):
        return sorted(message["To"] for message in self.messages)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused_addresses:
            return self.refused_addresses[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.messages.append(parse(envelope.content))
        return self.answer

    async def handle_QUIT(self, server, session, envelope):
        return self.goodbye
