"""MIT's key distribution centre, for a realm that lives in the workspace."""

import secrets
from pathlib import Path

from weir_rig.kafka.wire import endpoint
from weir_rig.nginx import accepts_connections
from weir_rig.ports import claim_address
from weir_rig.processes import Child, Workspace, finish
from weir_rig.programs import find_server

REALM = "WEIR.TEST"
# By default a ticket would still work for five minutes after its end.
CLOCK_SKEW_SECONDS = 2
LONGEST_RENEWAL = "7d"

# The KDC and the broker read this too. Nothing in it leads to DNS.
CLIENT_SETTINGS = """\
[libdefaults]
    default_realm = {realm}
    clockskew = {clock_skew}
    dns_canonicalize_hostname = false
    dns_lookup_kdc = false
    dns_lookup_realm = false
    qualify_shortname = ""
    rdns = false
    udp_preference_limit = 1

[realms]
    {realm} = {{
        kdc = {address}
    }}
"""
SERVER_SETTINGS = """\
[kdcdefaults]
    kdc_listen = {address}
    kdc_tcp_listen = {address}

[realms]
    {realm} = {{
        database_name = {directory}/principals
        key_stash_file = {directory}/stash
        max_life = 10h
        max_renewable_life = {renewal}
    }}

[logging]
    default = STDERR
"""


class KeyDistributionCentre:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        address = claim_address()
        self.krb5_conf = workspace.write(
            "krb5.conf", CLIENT_SETTINGS.format(realm=REALM, address=address, clock_skew=CLOCK_SKEW_SECONDS)
        )
        self._kdc_conf = workspace.write(
            "kdc.conf",
            SERVER_SETTINGS.format(
                realm=REALM, address=address, directory=workspace.directory, renewal=LONGEST_RENEWAL
            ),
        )
        finish(self._start("kdb5_util", "create", "-s", "-P", secrets.token_hex()))
        self._start("krb5kdc", "-n").wait_until(
            "its port to open", lambda: accepts_connections(endpoint(address)[1])
        )

    def add_principal(self, principal: str, *options: str) -> None:
        finish(self._start("kadmin.local", "addprinc", "-randkey", *options, principal))

    def draw_key(self, principal: str, keytab: Path) -> None:
        """Gives the principal a new random key, which is then all that the keytab holds."""
        keytab.unlink(missing_ok=True)
        finish(self._start("kadmin.local", "ktadd", "-k", str(keytab), principal))

    def fetch_ticket(self, principal: str, keytab: Path, cache: Path) -> None:
        files = ("-k", "-t", str(keytab), "-c", f"FILE:{cache}")
        finish(self._start("kinit", "-r", LONGEST_RENEWAL, *files, principal))

    def _start(self, name: str, *arguments: str) -> Child:
        settings = (f"KRB5_CONFIG={self.krb5_conf}", f"KRB5_KDC_PROFILE={self._kdc_conf}")
        return self._workspace.start(name, ["env", *settings, find_server(name), *arguments])
