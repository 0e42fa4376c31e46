"""Confluent's error codes. The first three digits of each are the HTTP status."""

from enum import IntEnum

from weir_rig.errors import RigError


class Code(IntEnum):
    MALFORMED = 400
    NO_ROUTE = 404
    NO_SUBJECT = 40401
    NO_VERSION = 40402
    NO_SCHEMA = 40403
    SUBJECT_SOFTLY_DELETED = 40404
    SUBJECT_NOT_SOFTLY_DELETED = 40405
    VERSION_SOFTLY_DELETED = 40406
    VERSION_NOT_SOFTLY_DELETED = 40407
    NO_OWN_LEVEL = 40408
    NO_OWN_MODE = 40409
    # The newest registries give 40901.
    INCOMPATIBLE = 409
    INVALID_SCHEMA = 42201
    INVALID_VERSION = 42202
    INVALID_LEVEL = 42203
    INVALID_MODE = 42204
    NOT_PERMITTED = 42205
    REFERENCED = 42206

    @property
    def status(self) -> int:
        return int(str(self.value)[:3])


class Refusal(RigError):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


def no_subject(subject: str) -> Refusal:
    return Refusal(Code.NO_SUBJECT, f"Subject '{subject}' not found.")
