"""A real SMTP server on loopback."""

import re
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.servers import free_port


class Mailbox:
    def __init__(self):
        self.messages, self.recipients, self.refusal = [], [], None

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
        if self.refusal:
            return self.refusal
        self.recipients += envelope.rcpt_tos
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def link(self, index=-1):
        return re.search(r"http\S+", self.messages[index].get_content())[0]


@pytest.fixture
def mailbox(settings):
    """Mail goes to it by SMTP. Set `refusal` to a reply such as "451 Later" to refuse."""
    box, port = Mailbox(), free_port()
    settings.MEDLEY_SENDS_MAIL = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    controller = Controller(box, hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    yield box
    controller.stop()
