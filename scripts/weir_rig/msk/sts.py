"""The Security Token Service, as far as assuming a role goes."""

import re
import uuid
from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from weir_rig.msk.account import (
    BRIEF_LIFETIME_SECONDS,
    BRIEF_ROLE_ARN,
    LIFETIME_SECONDS,
    ROLE_ARN,
    Account,
    Refusal,
    session_arn,
)
from weir_rig.msk.signatures import check_authorization
from weir_rig.msk.web import Request, Response

VERSION = "2011-06-15"
WEB_IDENTITY_TOKEN = "made-up.web-identity.token"
WEB_IDENTITY = {
    "SubjectFromWebIdentityToken": "system:serviceaccount:default:weir",
    "Audience": "sts.amazonaws.com",
    "Provider": "issuer.test",
}
SHORTEST_SESSION_SECONDS = 900
PATTERNS = {
    "RoleArn": r".{20,2048}",
    "RoleSessionName": r"[\w+=,.@-]{2,64}",
    "ExternalId": r"[\w+=,.@:/-]{2,1224}",
    "DurationSeconds": r"\d{1,5}",
}
BAD_REQUESTS = ("IncompleteSignature", "InvalidAction", "InvalidIdentityToken", "ValidationError")

Tree = Mapping[str, "str | Tree"]


def elements(tree: Tree, indent: str) -> str:
    def content(value: str | Tree) -> str:
        return escape(value) if isinstance(value, str) else f"\n{elements(value, indent + '  ')}{indent}"

    return "".join(f"{indent}<{name}>{content(value)}</{name}>\n" for name, value in tree.items())


def document(status: int, root: str, tree: Tree) -> Response:
    text = f'<{root} xmlns="https://sts.amazonaws.com/doc/{VERSION}/">\n{elements(tree, "  ")}</{root}>\n'
    return Response(status, text, "text/xml")


def parameters_of(request: Request) -> dict[str, str]:
    is_form = request.headers.get_content_type() == "application/x-www-form-urlencoded"
    form = request.body.decode(errors="replace") if is_form else ""
    return dict(parse_qsl(f"{urlsplit(request.target).query}&{form}", keep_blank_values=True))


def validate(given: dict[str, str]) -> None:
    for name, value in ({"RoleArn": "", "RoleSessionName": ""} | given).items():
        if name in PATTERNS and not re.fullmatch(PATTERNS[name], value, re.ASCII):
            raise Refusal(
                "ValidationError",
                f"1 validation error detected: Value '{value}' at '{name[0].lower()}{name[1:]}' failed to "
                f"satisfy constraint: Member must satisfy regular expression pattern: {PATTERNS[name]}",
            )
    if not SHORTEST_SESSION_SECONDS <= duration_of(given) <= LIFETIME_SECONDS:
        raise Refusal("ValidationError", "The requested DurationSeconds is not allowed for this role.")


def duration_of(given: dict[str, str]) -> int:
    return int(given.get("DurationSeconds", LIFETIME_SECONDS))


class TokenService:
    def __init__(self, account: Account) -> None:
        self._account = account

    def answer(self, request: Request) -> Response:
        given, receipt = parameters_of(request), {"RequestId": str(uuid.uuid4())}
        try:
            result = self._perform(request, given)
        except Refusal as refusal:
            status = HTTPStatus.BAD_REQUEST if refusal.code in BAD_REQUESTS else HTTPStatus.FORBIDDEN
            error = {"Type": "Sender", "Code": refusal.code, "Message": str(refusal)}
            return document(status, "ErrorResponse", {"Error": error, **receipt})
        action = given["Action"]
        content = {f"{action}Result": result, "ResponseMetadata": receipt}
        return document(HTTPStatus.OK, f"{action}Response", content)

    def _perform(self, request: Request, given: dict[str, str]) -> Tree:
        action, version = given.get("Action"), given.get("Version")
        if (action, version) == ("AssumeRole", VERSION):
            caller = check_authorization(self._account, "sts", request)
            denial = (
                f"User: {caller.arn} is not authorized to perform: sts:AssumeRole "
                f"on resource: {given.get('RoleArn')}"
            )
            return self._start_session("assume_role", given, denial)
        if (action, version) == ("AssumeRoleWithWebIdentity", VERSION):
            # AWS's own clients send the token's file as it is, with any last newline.
            if given.get("WebIdentityToken", "").strip() != WEB_IDENTITY_TOKEN:
                raise Refusal("InvalidIdentityToken", "The ID Token provided is not a valid JWT.")
            denial = "Not authorized to perform sts:AssumeRoleWithWebIdentity"
            return {**WEB_IDENTITY, **self._start_session("web_identity", given, denial)}
        raise Refusal("InvalidAction", f"Could not find operation {action} for version {version}")

    def _start_session(self, source: str, given: dict[str, str], denial: str) -> Tree:
        validate(given)
        role, name = given["RoleArn"], given["RoleSessionName"]
        if role not in (ROLE_ARN, BRIEF_ROLE_ARN):
            raise Refusal("AccessDenied", denial)
        seconds = BRIEF_LIFETIME_SECONDS if role == BRIEF_ROLE_ARN else duration_of(given)
        arn = session_arn(role.rpartition("/")[2], name)
        identity = self._account.issue(source, arn, seconds, name, given.get("ExternalId"))
        return {
            "AssumedRoleUser": {"AssumedRoleId": f"MADEUPROLEID:{name}", "Arn": arn},
            "Credentials": {
                "AccessKeyId": identity.access_key_id,
                "SecretAccessKey": identity.secret_access_key,
                "SessionToken": str(identity.session_token),
                "Expiration": identity.expiration,
            },
        }
