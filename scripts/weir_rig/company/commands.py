"""The commands of scripts/rig that run a company's servers."""

import argparse
from collections.abc import Callable

from weir_rig.company.keycloak import keycloak_service
from weir_rig.company.ldap import ldap_service
from weir_rig.company.pgbouncer import pgbouncer_service
from weir_rig.serving import Server


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    add("ldap", help="run OpenLDAP, with StartTLS and LDAPS")
    add("smtp", help="run a mail server that keeps what it is sent")
    add("pgbouncer", help="run PostgreSQL behind PgBouncer in transaction mode")
    add("keycloak", help="run Keycloak, which needs Java 21")
    mcp = add("mcp", help="run the official MCP client against a server on stdio")
    mcp.add_argument("server", nargs="+", metavar="WORD", help="the server's command line, after --")


def server_for(given: argparse.Namespace) -> Server | None:
    match given.command:
        case "ldap":
            return Server(ldap_service)
        case "pgbouncer":
            return Server(pgbouncer_service)
        case "keycloak":
            return Server(keycloak_service)
        # These two import packages that only the test requirements have.
        case "smtp":
            from weir_rig.company.smtp import smtp_service

            return Server(smtp_service)
        case "mcp":
            from weir_rig.company.mcp_client import mcp_service

            return Server(lambda _: mcp_service(given.server))
    return None
