"""Everything that --msk adds to a node."""

from weir_rig.kafka.settings import Listener
from weir_rig.msk import account, container, front, sts, web
from weir_rig.msk.judge import Judge
from weir_rig.msk.witnesses import Witnesses
from weir_rig.ports import HOST, claim_address, claim_port
from weir_rig.processes import Workspace
from weir_rig.security.certificates import CLIENT_FILES, SERVER_NAME, certificates, server_context
from weir_rig.security.listeners import REAUTH_MS
from weir_rig.serving import Operations, by_name


class Msk:
    def __init__(self, workspace: Workspace) -> None:
        port = claim_port()
        # The broker advertises the front, so that no client finds a way round it.
        self._listener = Listener("PLAINTEXT", claim_address(), advertised=f"{SERVER_NAME}:{port}")
        self.listeners = {"MSK": self._listener}
        self._authority = certificates(workspace) / CLIENT_FILES["ca_pem"]
        self._witnesses = Witnesses(workspace, self._listener.advertised, self._authority)
        issuer = account.Account()
        self._judge = Judge(issuer)
        front.listen(f"{HOST}:{port}", self._listener.address, server_context(workspace), self._judge)
        self._urls = {
            "sts_url": web.serve(sts.TokenService(issuer).answer),
            "container_url": web.serve(container.ContainerEndpoint(issuer).answer) + container.CONTAINER_PATH,
        }

    def description(self) -> dict[str, object]:
        return {
            "bootstrap": self._listener.advertised,
            "ca": str(self._authority),
            "region": account.REGION,
            "access_key_id": account.WEIR.access_key_id,
            "secret_access_key": account.WEIR.secret_access_key,
            **self._urls,
            "container_token": container.CONTAINER_TOKEN,
            "web_identity_token": sts.WEB_IDENTITY_TOKEN,
            "role_arn": account.ROLE_ARN,
            "brief_role_arn": account.BRIEF_ROLE_ARN,
            "denied_role_arn": account.DENIED_ROLE_ARN,
            "witness_access_key_id": account.WITNESS.access_key_id,
            "reauth_ms": REAUTH_MS,
        }

    def operations(self) -> Operations:
        return by_name(self._judge.msk_logins, self._witnesses.msk_witnesses)
