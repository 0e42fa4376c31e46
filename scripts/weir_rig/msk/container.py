"""The endpoint from which a container gets the credentials of its role."""

import json
from http import HTTPStatus

from weir_rig.msk.account import Account, Identity, session_arn
from weir_rig.msk.web import Request, Response

CONTAINER_PATH = "/v1/credentials"
CONTAINER_TOKEN = "made-up-container-token"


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
