"""A realm with Keycloak's defaults, and the least that must be added to sign in to it."""

NAME = "company"
CLIENT_SECRET = "keycloak-secret"
USERNAME = "alice"
PASSWORD = "alice-secret"
OTHER_AUDIENCE = "another-application"


def mapper(kind: str, settings: dict[str, str]) -> dict[str, object]:
    tokens = {"id.token.claim": "true", "access.token.claim": "true"}
    return {"name": kind, "protocol": "openid-connect", "protocolMapper": kind, "config": settings | tokens}


def client(name: str, *mappers: dict[str, object]) -> dict[str, object]:
    return {
        "clientId": name,
        "secret": CLIENT_SECRET,
        "redirectUris": ["http://127.0.0.1:*"],
        "protocolMappers": mappers,
    }


GROUPS = mapper(
    "oidc-group-membership-mapper",
    {"claim.name": "groups", "full.path": "false", "userinfo.token.claim": "true"},
)
AUDIENCE = mapper("oidc-audience-mapper", {"included.custom.audience": OTHER_AUDIENCE})

REALM = {
    "realm": NAME,
    "enabled": True,
    "groups": [{"name": "ops"}],
    "users": [
        {
            "username": USERNAME,
            "enabled": True,
            # Keycloak stops a sign-in to ask for any of these three that is missing.
            "email": "alice@example.org",
            "firstName": "Alice",
            "lastName": "Example",
            "emailVerified": True,
            "groups": ["ops"],
            # The console gives every new user these, but an import does not.
            "realmRoles": [f"default-roles-{NAME}"],
            "credentials": [{"type": "password", "value": PASSWORD}],
        }
    ],
    "clients": [client("weir", GROUPS), client("weir-two-audiences", GROUPS, AUDIENCE), client("weir-stock")],
}
