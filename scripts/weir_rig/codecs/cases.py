"""What the two kinds of schema have in common here."""

from dataclasses import dataclass

TEXTS = ["", "a", "7", "null", "Zoë", "😀", 'a"b\\c/\n\x00', "2026-01-31", "AAAA", "NaN", "x" * 200]
INTS = [0, 1, -1, 63, 64, -65, 2**31 - 1, -(2**31)]
LONGS = [*INTS, 2**53 + 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.5, 0.1, -16777216.0, 3.4e38, 1e-40]
DOUBLES = [*FLOATS, 1234567.891, 0.30000000000000004, 1.7976931348623157e308, 5e-324, 1e21]


@dataclass
class Case:
    schema: str
    # Protobuf's full name.
    message: str | None
    # What follows the schema's id, in base64.
    datum: str
    # In the JSON form that the witness itself writes.
    json: str
