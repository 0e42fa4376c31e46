"""Everything that --kerberos adds to a node."""

import shutil
import tempfile
from pathlib import Path

from weir_rig.errors import RigError
from weir_rig.processes import Workspace
from weir_rig.security.certificates import SERVER_NAME
from weir_rig.security.kdc import CLOCK_SKEW_SECONDS, REALM, KeyDistributionCentre
from weir_rig.security.listeners import REAUTH_MS
from weir_rig.security.setup import named_listener
from weir_rig.serving import Operations, by_name

SERVICE = "kafka"
BROKER, LASTING, BRIEF = (f"{name}@{REALM}" for name in (f"{SERVICE}/{SERVER_NAME}", "alice", "brief"))
BRIEF_TICKET_SECONDS = 6

# Active Directory and FreeIPA ask this of every user.
USER_OPTIONS = ("+requires_preauth",)
BRIEF_OPTIONS = (*USER_OPTIONS, "-maxlife", f"{BRIEF_TICKET_SECONDS}s", "-maxrenewlife", "1h")


def in_realm(name: str) -> str:
    return name if "@" in name else f"{name}@{REALM}"


def copy_atomically(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        Path(shutil.copy(source, scratch)).replace(target)


class Kerberos:
    """An operation takes a principal with or without its realm."""

    def __init__(self, workspace: Workspace) -> None:
        self._directory = workspace.directory
        self._centre = KeyDistributionCentre(workspace)
        # Tests get copies of these, and may do to them what they like.
        self._keytabs: dict[str, Path] = {}
        self._listener = named_listener("SASL_PLAINTEXT")
        self._enrol(BROKER)
        self._enrol(LASTING, *USER_OPTIONS)
        self._enrol(BRIEF, *BRIEF_OPTIONS)
        self.listeners = {"KERBEROS": self._listener}
        self.java_option = f"-Djava.security.krb5.conf={self._centre.krb5_conf}"

    @property
    def settings(self) -> dict[str, str]:
        login = (
            "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true "
            f'keyTab="{self._keytabs[BROKER]}" principal="{BROKER}";'
        )
        return {
            "sasl.kerberos.service.name": SERVICE,
            "listener.name.kerberos.sasl.enabled.mechanisms": "GSSAPI",
            "listener.name.kerberos.gssapi.sasl.jaas.config": login,
            "listener.name.kerberos.gssapi.connections.max.reauth.ms": str(REAUTH_MS),
        }

    def description(self) -> dict[str, object]:
        return {
            "bootstrap": self._listener.advertised,
            "krb5_conf": str(self._centre.krb5_conf),
            "realm": REALM,
            "principal": LASTING,
            "keytab": shutil.copy(self._keytabs[LASTING], str(self._directory / "alice.keytab")),
            "brief_principal": BRIEF,
            "brief_keytab": shutil.copy(self._keytabs[BRIEF], str(self._directory / "brief.keytab")),
            "brief_ticket_seconds": BRIEF_TICKET_SECONDS,
            "clock_skew_seconds": CLOCK_SKEW_SECONDS,
            "reauth_ms": REAUTH_MS,
        }

    def operations(self) -> Operations:
        return by_name(self.kinit, self.new_principal, self.rekey)

    def kinit(self, principal: str, cache: str) -> None:
        """Puts a renewable ticket into the file `cache`."""
        self._centre.fetch_ticket(in_realm(principal), self._keytab_of(principal), Path(cache).absolute())

    def new_principal(self, name: str, keytab: str) -> str:
        """Its tickets are brief."""
        self._enrol(in_realm(name), *BRIEF_OPTIONS)
        copy_atomically(self._keytab_of(name), Path(keytab))
        return in_realm(name)

    def rekey(self, principal: str, keytab: str) -> None:
        """The old key gets no more tickets, but those that it got stay valid and renewable."""
        self._centre.draw_key(in_realm(principal), self._keytab_of(principal))
        copy_atomically(self._keytab_of(principal), Path(keytab))

    def _enrol(self, principal: str, *options: str) -> None:
        self._centre.add_principal(principal, *options)
        self._keytabs[principal] = self._directory / f"original-{len(self._keytabs)}.keytab"
        self._centre.draw_key(principal, self._keytabs[principal])

    def _keytab_of(self, principal: str) -> Path:
        if in_realm(principal) not in self._keytabs:
            raise RigError(f"there is no principal {principal!r}")
        return self._keytabs[in_realm(principal)]
