"""The endpoints from which a container and an EC2 instance get the credentials of their role."""

import json
import secrets
import time
from http import HTTPStatus

from weir_rig.msk.account import Account, Identity, session_arn, timestamp
from weir_rig.msk.web import Request, Response

CONTAINER_PATH = "/v1/credentials"
CONTAINER_TOKEN = "made-up-container-token"

INSTANCE_ROLE = "weir-instance"
TOKEN_PATH = "/latest/api/token"
ROLES_PATH = "/latest/meta-data/iam/security-credentials/"
TOKEN_HEADER = "X-aws-ec2-metadata-token"
LIFETIME_HEADER = "X-aws-ec2-metadata-token-ttl-seconds"
LONGEST_TOKEN_SECONDS = 6 * 3600


def fields_of(identity: Identity) -> dict[str, str | None]:
    return {
        "AccessKeyId": identity.access_key_id,
        "SecretAccessKey": identity.secret_access_key,
        "Token": identity.session_token,
        "Expiration": identity.expiration,
    }


class ContainerEndpoint:
    def __init__(self, account: Account) -> None:
        self._account = account

    def answer(self, request: Request) -> Response:
        if (request.method, request.target) != ("GET", CONTAINER_PATH):
            return Response(HTTPStatus.NOT_FOUND)
        if request.headers.get("Authorization") != CONTAINER_TOKEN:
            return Response(HTTPStatus.UNAUTHORIZED, "The authorization token is missing or wrong")
        identity = self._account.issue("container", session_arn("weir-container", "task"))
        return Response(HTTPStatus.OK, json.dumps(fields_of(identity)), "application/json")


class InstanceMetadata:
    """Version 2 only, so every question needs a token."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._expiries: dict[str, float] = {}

    def answer(self, request: Request) -> Response:
        if request.target == TOKEN_PATH:
            return self._grant_token(request)
        if time.time() >= self._expiries.get(request.headers.get(TOKEN_HEADER, ""), 0):
            return Response(HTTPStatus.UNAUTHORIZED)
        if request.method != "GET":
            return Response(HTTPStatus.METHOD_NOT_ALLOWED)
        if request.target == ROLES_PATH:
            return Response(HTTPStatus.OK, INSTANCE_ROLE)
        if request.target != ROLES_PATH + INSTANCE_ROLE:
            return Response(HTTPStatus.NOT_FOUND)
        identity = self._account.issue("instance", session_arn(INSTANCE_ROLE, "i-0123456789abcdef0"))
        status = {"Code": "Success", "LastUpdated": timestamp(time.time()), "Type": "AWS-HMAC"}
        return Response(HTTPStatus.OK, json.dumps(status | fields_of(identity), indent=2))

    def _grant_token(self, request: Request) -> Response:
        if request.method != "PUT":
            return Response(HTTPStatus.METHOD_NOT_ALLOWED)
        seconds = request.headers.get(LIFETIME_HEADER, "")
        if not seconds.isdecimal() or not 0 < int(seconds) <= LONGEST_TOKEN_SECONDS:
            return Response(HTTPStatus.BAD_REQUEST)
        token = secrets.token_urlsafe()
        self._expiries[token] = time.time() + int(seconds)
        return Response(HTTPStatus.OK, token, headers={LIFETIME_HEADER: seconds})
