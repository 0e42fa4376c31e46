"""A throw-away OpenLDAP server, and its own tools for changing what it holds."""

import base64
import os
import signal
import subprocess

from weir_rig.company.tls import make_identity
from weir_rig.errors import RigError
from weir_rig.nginx import accepts_connections
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.programs import find_server

SUFFIX = "dc=example,dc=org"
ADMINISTRATOR = f"cn=admin,{SUFFIX}"
ADMINISTRATOR_PASSWORD = "admin-secret"
NO_SUCH_OBJECT = 32

SETTINGS = """
# A name with an empty password then binds, as anonymous, which a careless client takes for a sign-in.
allow bind_anon_dn
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile "{identity.certificate}"
TLSCertificateKeyFile "{identity.key}"

database mdb
suffix {suffix}
rootdn {administrator}
rootpw {password}
directory "{data}"
dbnosync
access to attrs=userPassword by anonymous auth
access to * by users read by anonymous auth
overlay memberof
"""

# A line of LDIF: a name and its value.
Line = tuple[str, str]


class Slapd:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.port, self.tls_port = claim_port(), claim_port()
        self.identity = make_identity(workspace)
        data = workspace.directory / "data"
        data.mkdir()
        settings = SETTINGS.format(
            identity=self.identity,
            suffix=SUFFIX,
            administrator=ADMINISTRATOR,
            password=ADMINISTRATOR_PASSWORD,
            data=data,
        )
        self._settings = workspace.write("slapd.conf", settings)
        self._launch()

    def start(self) -> None:
        if not self._server.running:
            self._launch()

    def stop(self) -> None:
        self._server.stop(signal.SIGTERM)

    def _launch(self) -> None:
        listeners = f"ldap://{HOST}:{self.port} ldaps://{HOST}:{self.tls_port}"
        # Any debug level keeps it in the foreground, and this one still logs why it would not start.
        command = [find_server("slapd"), "-d", "none", "-f", str(self._settings), "-h", listeners]
        self._server = self._workspace.start("slapd", command)
        self._server.wait_until(
            "connections", lambda: all(map(accepts_connections, (self.port, self.tls_port)))
        )

    def change(self, dn: str, kind: str, *lines: Line) -> None:
        record = [encoded(("dn", dn)), f"changetype: {kind}", *map(encoded, lines)]
        self._tool("ldapmodify", given="\n".join(record) + "\n")

    def replace(self, dn: str, attribute: str, values: list[str]) -> None:
        self.change(dn, "modify", ("replace", attribute), *((attribute, value) for value in values))

    def find(self, dn: str) -> str | None:
        """The entry's name as the server spells it, which is what its clients will be told."""
        query = ["-LLL", "-o", "ldif-wrap=no", "-s", "base", "-b", dn, "1.1"]
        if not (found := self._tool("ldapsearch", *query, tolerated=NO_SUCH_OBJECT)):
            return None
        label, _, value = found.splitlines()[0].partition(" ")
        return base64.b64decode(value).decode() if label == "dn::" else value

    def _tool(self, program: str, *arguments: str, given: str = "", tolerated: int = 0) -> str:
        login = ["-x", "-H", f"ldap://{HOST}:{self.port}", "-D", ADMINISTRATOR, "-w", ADMINISTRATOR_PASSWORD]
        # The user's own ldaprc must have no say.
        environment = os.environ | {"LDAPNOINIT": "1"}
        result = subprocess.run(
            [program, *login, *arguments], input=given, capture_output=True, text=True, env=environment
        )
        if result.returncode not in (0, tolerated):
            raise RigError(f"{program} failed: {result.stderr.strip()}")
        return result.stdout


def encoded(line: Line) -> str:
    """In base64, a value may hold anything."""
    name, value = line
    return f"{name}:: {base64.b64encode(value.encode()).decode()}"
