"""A company's directory of people and groups."""

import re

from weir_rig.company.slapd import SUFFIX, Line, Slapd
from weir_rig.company.tls import SERVER_NAME
from weir_rig.errors import RigError
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name

USER_BASE = f"ou=people,{SUFFIX}"
GROUP_BASE = f"ou=groups,{SUFFIX}"
SERVICE_PASSWORD = "directory-secret"
# By RFC 4514, section 2.4.
NEEDS_ESCAPE = re.compile(r'[\0"+,;<=>\\]|\A[ #]| \Z')


def child_of(parent: str, attribute: str, value: str) -> str:
    escaped = NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):02X}", value)
    return f"{attribute}={escaped},{parent}"


class Directory:
    def __init__(self, server: Slapd) -> None:
        self._server = server
        server.change(SUFFIX, "add", ("objectClass", "domain"), ("dc", "example"))
        self._unit(SUFFIX, "people")
        self._unit(SUFFIX, "groups")
        self.service_account = self._add(
            SUFFIX, "person", ("cn", "weir"), ("sn", "weir"), ("userPassword", SERVICE_PASSWORD)
        )

    def add_user(self, uid: str, password: str, name: str | None = None, ou: str | None = None) -> str:
        parent = self._unit(USER_BASE, ou) if ou else USER_BASE
        names = [(attribute, name or uid) for attribute in ("cn", "sn", "displayName")]
        return self._add(parent, "inetOrgPerson", ("uid", uid), *names, ("userPassword", password))

    def remove_user(self, dn: str) -> None:
        self._server.change(dn, "delete")

    def set_password(self, dn: str, password: str) -> None:
        self._server.replace(dn, "userPassword", [password])

    def set_group(self, cn: str, members: list[str]) -> str:
        """A groupOfNames must have a member, so one with none is deleted."""
        wanted = child_of(GROUP_BASE, "cn", cn)
        if dn := self._server.find(wanted):
            if members:
                self._server.replace(dn, "member", members)
            else:
                self._server.change(dn, "delete")
            return dn
        if not members:
            return wanted
        return self._add(GROUP_BASE, "groupOfNames", ("cn", cn), *(("member", member) for member in members))

    def _unit(self, parent: str, name: str) -> str:
        existing = self._server.find(child_of(parent, "ou", name))
        return existing or self._add(parent, "organizationalUnit", ("ou", name))

    def _add(self, parent: str, kind: str, naming: Line, *others: Line) -> str:
        dn = child_of(parent, *naming)
        self._server.change(dn, "add", ("objectClass", kind), naming, *others)
        if added := self._server.find(dn):
            return added
        raise RigError(f"{naming[1]} was added, but cannot be found")


def ldap_service(workspace: Workspace) -> Service:
    server = Slapd(workspace)
    directory = Directory(server)
    return Service(
        {
            "url": f"ldap://{SERVER_NAME}:{server.port}",
            "ldaps_url": f"ldaps://{SERVER_NAME}:{server.tls_port}",
            "ca": str(server.identity.authority),
            "bind_dn": directory.service_account,
            "bind_password": SERVICE_PASSWORD,
            "user_base": USER_BASE,
            "group_base": GROUP_BASE,
        },
        by_name(
            directory.add_user,
            directory.set_group,
            directory.remove_user,
            directory.set_password,
            server.stop,
            server.start,
        ),
    )
