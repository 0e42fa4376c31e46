"""The secured listeners, and their part of server.properties."""

from pathlib import Path

from weir_rig.security.accounts import LIMITED, WEIR
from weir_rig.security.certificates import BROKER_STORE, CLIENT_FILES, STORE_PASSWORD
from weir_rig.security.issuer import AUDIENCE, ISSUER

PROTOCOLS = {
    "SSL": "SSL",
    "MTLS": "SSL",
    "SASL_PLAINTEXT": "SASL_PLAINTEXT",
    "SASL_SSL": "SASL_SSL",
    "REAUTH": "SASL_SSL",
}
REAUTH_MS = 3000

PACKAGE = "org.apache.kafka.common.security"
PLAIN_USERS = " ".join(f'user_{name}="{password}"' for name, password in (WEIR, LIMITED))
LOGIN_MODULES = {
    "PLAIN": f"{PACKAGE}.plain.PlainLoginModule required {PLAIN_USERS};",
    "SCRAM-SHA-256": f"{PACKAGE}.scram.ScramLoginModule required;",
    "SCRAM-SHA-512": f"{PACKAGE}.scram.ScramLoginModule required;",
    "OAUTHBEARER": f"{PACKAGE}.oauthbearer.OAuthBearerLoginModule required;",
}

SASL = {
    "sasl.enabled.mechanisms": ",".join(LOGIN_MODULES),
    **{f"{mechanism.lower()}.sasl.jaas.config": module for mechanism, module in LOGIN_MODULES.items()},
    "oauthbearer.sasl.server.callback.handler.class": (
        f"{PACKAGE}.oauthbearer.OAuthBearerValidatorCallbackHandler"
    ),
}
SHORT_SESSIONS = {
    f"{mechanism.lower()}.connections.max.reauth.ms": str(REAUTH_MS) for mechanism in LOGIN_MODULES
}


def secured_settings(directory: Path, keys_url: str) -> dict[str, str]:
    tls = {
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": str(directory / BROKER_STORE),
        "ssl.keystore.password": STORE_PASSWORD,
    }
    client_certificates = {
        "ssl.client.auth": "required",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": str(directory / CLIENT_FILES["ca_pem"]),
    }
    by_listener = {
        "SSL": tls,
        "MTLS": tls | client_certificates,
        "SASL_PLAINTEXT": SASL,
        "SASL_SSL": tls | SASL,
        "REAUTH": tls | SASL | SHORT_SESSIONS,
    }
    return {
        **{
            f"listener.name.{listener.lower()}.{key}": value
            for listener, settings in by_listener.items()
            for key, value in settings.items()
        },
        # A certificate stands for the user in its common name, so one ACL covers every way to sign in.
        "ssl.principal.mapping.rules": "RULE:^CN=([^,]*).*$/$1/,DEFAULT",
        "sasl.oauthbearer.jwks.endpoint.url": keys_url,
        "sasl.oauthbearer.expected.audience": AUDIENCE,
        "sasl.oauthbearer.expected.issuer": ISSUER,
        # By default a token would still work for half a minute after its end.
        "sasl.oauthbearer.clock.skew.seconds": "0",
        # These two matter only with an authorizer.
        "super.users": f"User:ANONYMOUS;User:{WEIR.name}",
        "allow.everyone.if.no.acl.found": "false",
    }
