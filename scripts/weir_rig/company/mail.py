"""Reads a message as a mail program would."""

import email
import email.policy


def describe(raw: bytes) -> dict[str, object]:
    message = email.message_from_bytes(raw, policy=email.policy.default)
    headers: dict[str, list[str]] = {}
    for name, value in message.items():
        headers.setdefault(name.lower(), []).append(str(value))
    body = message.get_body(preferencelist=("plain",))
    # Decoding the body is what finds its defects, so this comes before they are listed.
    text = None if body is None else body.get_content().replace("\r\n", "\n")
    defects: list[str] = []
    for part in message.walk():
        defects += map(repr, part.defects)
        defects += (f"{name}: {defect!r}" for name, value in part.items() for defect in value.defects)
    return {
        "headers": headers,
        "text": text,
        "longest_line": max(map(len, raw.split(b"\r\n"))),
        "defects": defects,
    }
