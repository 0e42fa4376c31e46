"""Shows that the front agrees with AWS's own clients on what a good login is."""

import os
import sys
from pathlib import Path

from weir_rig.java import DEFAULT_KAFKA, kafka_jars, msk_jars, properties
from weir_rig.kafka.tools import tool_command
from weir_rig.msk.account import REGION, WITNESS
from weir_rig.processes import Workspace, finish

PACKAGE = "software.amazon.msk.auth.iam"
JAVA_IAM = {
    "sasl.mechanism": "AWS_MSK_IAM",
    "sasl.jaas.config": f"{PACKAGE}.IAMLoginModule required;",
    "sasl.client.callback.handler.class": f"{PACKAGE}.IAMClientCallbackHandler",
}
JAVA_OAUTHBEARER = {
    "sasl.mechanism": "OAUTHBEARER",
    "sasl.jaas.config": "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;",
    "sasl.login.callback.handler.class": f"{PACKAGE}.IAMOAuthBearerLoginCallbackHandler",
}


def with_secret(secret: str, command: list[str]) -> list[str]:
    """Keeps the client from finding real credentials in the environment, in files or on an instance."""
    removals = [word for name in os.environ if name.startswith("AWS_") for word in ("-u", name)]
    variables = {
        "AWS_ACCESS_KEY_ID": WITNESS.access_key_id,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    return ["env", *removals, *(f"{name}={value}" for name, value in variables.items()), *command]


class Witnesses:
    def __init__(self, workspace: Workspace, bootstrap: str, authority: Path) -> None:
        self._workspace = workspace
        self._bootstrap = bootstrap
        self._authority = str(authority)

    def msk_witnesses(self) -> dict[str, bool]:
        """Fails unless each client is let in with the right secret, and denied with a wrong one."""
        commands = {
            "java_iam": self._java_command(JAVA_IAM),
            "java_oauthbearer": self._java_command(JAVA_OAUTHBEARER),
            "python": [sys.executable, "-m", "weir_rig.msk.python_client", self._bootstrap, self._authority],
        }
        for name, command in commands.items():
            finish(self._workspace.start(name, with_secret(WITNESS.secret_access_key, command)))
            impostor = self._workspace.start(name, with_secret("wrong-secret", command))
            if impostor.process.wait() == 0 or "]: Access denied" not in impostor.log.read_text():
                raise impostor.failure("was not denied with a wrong secret")
        return dict.fromkeys(commands, True)

    def _java_command(self, login: dict[str, str]) -> list[str]:
        tls = {
            "security.protocol": "SASL_SSL",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self._authority,
        }
        settings = self._workspace.write(f"{login['sasl.mechanism']}.properties", properties(tls | login))
        jars = kafka_jars(self._workspace, DEFAULT_KAFKA)
        tool = tool_command(jars, "topics", DEFAULT_KAFKA, msk_jars(self._workspace))
        return [*tool, "--bootstrap-server", self._bootstrap, "--command-config", str(settings), "--list"]
