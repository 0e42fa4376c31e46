"""Logs in with a token from AWS's signer. Its arguments are the bootstrap address and the CA's file."""

import os
import sys

from aws_msk_iam_sasl_signer import MSKAuthTokenProvider  # type: ignore[import-untyped]
from confluent_kafka import KafkaError
from confluent_kafka.admin import AdminClient

from weir_rig.msk.account import REGION
from weir_rig.waiting import wait_until

POLL_SECONDS = 0.1


def fetch_token(_settings: str) -> tuple[str, float]:
    token, expiry_ms = MSKAuthTokenProvider.generate_auth_token(REGION)
    return token, expiry_ms / 1000


def main(bootstrap: str, authority: str) -> None:
    errors: list[KafkaError] = []
    settings = {
        "bootstrap.servers": bootstrap,
        "broker.address.family": "v4",
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": authority,
        "sasl.mechanism": "OAUTHBEARER",
    }
    client = AdminClient({**settings}, oauth_cb=fetch_token, error_cb=errors.append)
    # A refusal goes to the callback, while the request would wait for another try.
    answer = client.describe_cluster()

    def has_verdict() -> bool:
        client.poll(POLL_SECONDS)
        return answer.done() or bool(errors)

    wait_until("the verdict on a login", has_verdict)
    failure = errors[0] if errors else answer.exception()
    print(failure or "Logged in", flush=True)
    # An ordinary exit would wait for the request that a refusal leaves open.
    os._exit(1 if failure else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
