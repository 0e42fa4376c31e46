"""Makes a broker seem to lack some APIs, as brokers that only resemble Kafka do."""

from dataclasses import dataclass, field

from weir_rig.kafka.wire import Reply, array, varint

FIRST_FLEXIBLE_VERSION = 3
UNSUPPORTED_VERSION = 35
# An API key, and its lowest and highest version.
ENTRY_BYTES = 6


@dataclass(frozen=True)
class HiddenApis:
    keys: frozenset[int] = frozenset()
    requested: set[int] = field(default_factory=set)

    def censor(self, reply: bytes, version: int) -> bytes:
        """Takes the keys out of a reply to ApiVersions."""
        if not self.keys:
            return reply
        # The correlation id and the error code. This reply's header never has tags.
        start, body = reply[:6], Reply(reply[6:])
        # A broker refuses a version that is too new in the layout of version 0.
        refused = int.from_bytes(start[4:], "big") == UNSUPPORTED_VERSION
        if refused or version < FIRST_FLEXIBLE_VERSION:
            listing = array(self._shown([body.take(ENTRY_BYTES) for _ in body.elements()]))
        else:
            shown = self._shown([body.take(ENTRY_BYTES) + body.tags() for _ in range(body.varint() - 1)])
            listing = varint(len(shown) + 1) + b"".join(shown)
        return start + listing + body.rest()

    def _shown(self, entries: list[bytes]) -> list[bytes]:
        return [entry for entry in entries if int.from_bytes(entry[:2], "big") not in self.keys]
