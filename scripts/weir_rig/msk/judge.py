"""Decides each login, and remembers it."""

from dataclasses import asdict, dataclass

from weir_rig.msk.account import REGION, Account, Refusal
from weir_rig.msk.claims import IAM, OAUTHBEARER, Claim, read_claim
from weir_rig.msk.signatures import access_key_id_in, check_presigned
from weir_rig.security.certificates import SERVER_NAME

SERVICE = "kafka-cluster"
ACTION = f"{SERVICE}:Connect"
HOSTS = {IAM: SERVER_NAME, OAUTHBEARER: f"kafka.{REGION}.amazonaws.com"}


@dataclass
class Login:
    """What is known of a key that was never issued, or of a malformed message, stays None."""

    mechanism: str
    access_key_id: str | None = None
    source: str | None = None
    session_name: str | None = None
    external_id: str | None = None
    principal: str | None = None
    accepted: bool = False
    # MSK does not tell the client this, but whoever reads a failed test needs it.
    reason: str | None = None


class Judge:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._logins: list[Login] = []

    def msk_logins(self) -> list[dict[str, object]]:
        return [asdict(login) for login in self._logins]

    def decide(self, mechanism: str, message: bytes, earlier_principal: str | None) -> Login:
        login = Login(mechanism)
        try:
            claim = read_claim(mechanism, message)
            self._identify(login, claim)
            self._check(mechanism, claim, earlier_principal)
            login.accepted = True
        except (Refusal, ValueError) as error:
            login.reason = str(error)
        self._logins.append(login)
        return login

    def _identify(self, login: Login, claim: Claim) -> None:
        login.access_key_id = access_key_id_in(claim.query.get("X-Amz-Credential", ""))
        if identity := self._account.find(login.access_key_id):
            login.source, login.principal = identity.source, identity.arn
            login.session_name, login.external_id = identity.session_name, identity.external_id

    def _check(self, mechanism: str, claim: Claim, earlier_principal: str | None) -> None:
        if claim.host != HOSTS[mechanism]:
            raise Refusal("AccessDenied", f"The host is {claim.host!r}, not {HOSTS[mechanism]!r}.")
        if claim.query.get("Action") != ACTION:
            raise Refusal("AccessDenied", f"The action is not {ACTION}.")
        identity = check_presigned(self._account, SERVICE, claim.host, claim.query)
        # A role's session name is part of its principal, so a client must keep to one.
        if earlier_principal not in (None, identity.arn):
            message = f"Cannot change principals during re-authentication from {earlier_principal}"
            raise Refusal("AccessDenied", message)
