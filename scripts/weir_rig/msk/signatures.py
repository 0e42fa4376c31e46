"""Judges a Signature Version 4 by having botocore, which is AWS's own code, make it again."""

import re
import time
from datetime import datetime, timezone

from botocore.auth import SigV4Auth, SigV4QueryAuth  # type: ignore[import-untyped]
from botocore.awsrequest import AWSRequest  # type: ignore[import-untyped]
from botocore.credentials import Credentials  # type: ignore[import-untyped]

from weir_rig.msk.account import REGION, Account, Identity, Refusal
from weir_rig.msk.web import Request

ALGORITHM = "AWS4-HMAC-SHA256"
AUTHORIZATION = re.compile(rf"{ALGORITHM} Credential=([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)")
CLOCK_SKEW_SECONDS = 300
LONGEST_VALIDITY_SECONDS = 7 * 24 * 3600


def access_key_id_in(credential: str) -> str:
    return credential.partition("/")[0]


def check_presigned(account: Account, service: str, host: str, query: dict[str, str]) -> Identity:
    """For `GET /`, with nothing but the host among the signed headers."""
    signed = {name: value for name, value in query.items() if name != "X-Amz-Signature"}
    if signed.get("X-Amz-Algorithm") != ALGORITHM or signed.get("X-Amz-SignedHeaders") != "host":
        raise Refusal("IncompleteSignature", "The algorithm or the list of signed headers is wrong.")
    seconds = signed.get("X-Amz-Expires", "")
    if not seconds.isdecimal() or not 0 < int(seconds) <= LONGEST_VALIDITY_SECONDS:
        raise Refusal("IncompleteSignature", "X-Amz-Expires must be from one second to one week.")
    credential = signed.get("X-Amz-Credential", "")
    identity = account.valid_identity(access_key_id_in(credential), signed.get("X-Amz-Security-Token"))
    request = AWSRequest("GET", f"https://{host}/", params=signed)
    request.context["timestamp"] = checked_date(signed.get("X-Amz-Date", ""), int(seconds))
    signer = SigV4QueryAuth(credentials_of(identity), service, REGION)
    compare(signer, request, credential, query.get("X-Amz-Signature", ""))
    return identity


def check_authorization(account: Account, service: str, given: Request) -> Identity:
    if "Authorization" not in given.headers:
        raise Refusal("MissingAuthenticationToken", "Request is missing Authentication Token")
    if not (parts := AUTHORIZATION.fullmatch(given.headers["Authorization"])):
        raise Refusal("IncompleteSignature", "The Authorization header is malformed.")
    credential, names, signature = parts.groups()
    headers = {name: given.headers.get(name, "") for name in names.split(";")}
    if "host" not in headers:
        raise Refusal("SignatureDoesNotMatch", "'Host' must be a 'SignedHeader' in the AWS Authorization.")
    identity = account.valid_identity(access_key_id_in(credential), given.headers.get("X-Amz-Security-Token"))
    request = AWSRequest(given.method, f"http://{headers['host']}{given.target}", headers, given.body)
    request.context["timestamp"] = checked_date(given.headers.get("X-Amz-Date", ""), CLOCK_SKEW_SECONDS)
    signer = SigV4Auth(credentials_of(identity), service, REGION)
    # The client chose these. botocore would leave some out, such as User-Agent.
    signer.headers_to_sign = lambda _: request.headers
    compare(signer, request, credential, signature)
    return identity


def credentials_of(identity: Identity) -> Credentials:
    return Credentials(identity.access_key_id, identity.secret_access_key, identity.session_token)


def checked_date(date: str, valid_seconds: int) -> str:
    try:
        signed_at = datetime.strptime(date, "%Y%m%dT%H%M%SZ").replace(tzinfo=timezone.utc).timestamp()
    except ValueError as error:
        raise Refusal("IncompleteSignature", "Date must be in ISO-8601 'basic format'.") from error
    if time.time() > signed_at + valid_seconds:
        raise Refusal("SignatureDoesNotMatch", f"Signature expired: {date} is too long ago.")
    if time.time() < signed_at - CLOCK_SKEW_SECONDS:
        raise Refusal("SignatureDoesNotMatch", f"Signature not yet current: {date} is in the future.")
    return date


def compare(signer: SigV4Auth, request: AWSRequest, credential: str, signature: str) -> None:
    if credential != signer.scope(request):
        message = f"Credential should be scoped to {signer.credential_scope(request)}."
        raise Refusal("SignatureDoesNotMatch", message)
    text = signer.string_to_sign(request, signer.canonical_request(request))
    if signature != signer.signature(text, request):
        message = "The request signature we calculated does not match the signature you provided."
        raise Refusal("SignatureDoesNotMatch", message)
