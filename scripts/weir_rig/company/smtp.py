"""A mail server that keeps what it accepts, with a port for each way of securing SMTP."""

import logging
import ssl
import warnings

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

from weir_rig.company.mail import describe
from weir_rig.company.tls import SERVER_NAME, make_identity
from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name
from weir_rig.waiting import PATIENCE_SECONDS

USERNAME = "weir"
PASSWORD = "mail-secret"


class Mailbox:
    """aiosmtpd finds the `handle_` methods by their names."""

    def __init__(self) -> None:
        self._password = PASSWORD
        self._refusal = 0
        self._refused_recipient: str | None = None
        self._accepted: list[tuple[dict[str, object], bytes]] = []

    def messages(self) -> list[dict[str, object]]:
        return [delivery | describe(raw) for delivery, raw in self._accepted]

    def refuse(self, code: int, recipient: str | None = None) -> None:
        """Without a recipient, it refuses every one."""
        if code and code not in range(400, 600):
            raise RigError("code is from 400 to 599, or 0 to accept mail again")
        self._refusal = code
        self._refused_recipient = recipient

    def set_password(self, password: str) -> None:
        self._password = password

    def authenticate(
        self, server: SMTP, session: Session, envelope: Envelope, mechanism: str, given: LoginPassword
    ) -> AuthResult:
        if (given.login, given.password) == (USERNAME.encode(), self._password.encode()):
            return AuthResult(success=True, auth_data=USERNAME)
        # A failure that counts as handled gets no answer at all.
        return AuthResult(success=False, handled=False)

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if self._refusal and self._refused_recipient in (None, address):
            return f"{self._refusal} {'Try again later' if self._refusal < 500 else 'Mailbox unavailable'}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        delivery: dict[str, object] = {
            "from": envelope.mail_from,
            "to": envelope.rcpt_tos,
            "encrypted": bool(server.transport and server.transport.get_extra_info("ssl_object")),
            "login": session.auth_data,
        }
        self._accepted.append((delivery, envelope.original_content or b""))
        return "250 OK"


def listen(mailbox: Mailbox, implicit_tls: ssl.SSLContext | None = None, **rules: object) -> int:
    port = claim_port()
    Controller(
        mailbox,
        HOST,
        port,
        None,
        server_hostname=SERVER_NAME,
        ready_timeout=PATIENCE_SECONDS,
        ssl_context=implicit_tls,
        authenticator=mailbox.authenticate,
        **rules,
    ).start()
    return port


def smtp_service(workspace: Workspace) -> Service:
    # It logs every command, and a traceback for each client that distrusts its certificate.
    logging.getLogger("mail.log").setLevel(logging.CRITICAL)
    # Only STARTTLS counts as TLS to aiosmtpd, so it warns needlessly of the port that has TLS from the start.
    warnings.filterwarnings("ignore", "Requiring AUTH while not requiring TLS")
    identity, mailbox = make_identity(workspace), Mailbox()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.certificate, identity.key)
    return Service(
        {
            "starttls_port": listen(mailbox, tls_context=context, require_starttls=True, auth_required=True),
            "tls_port": listen(mailbox, context, auth_required=True, auth_require_tls=False),
            # It offers a login all the same, so that a client that gives its password away is found out.
            "plain_port": listen(mailbox, auth_require_tls=False),
            "ca": str(identity.authority),
            "username": USERNAME,
            "password": PASSWORD,
        },
        by_name(mailbox.messages, mailbox.refuse, mailbox.set_password),
    )
