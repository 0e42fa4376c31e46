"""The users that a secured node starts with."""

from typing import NamedTuple


class Account(NamedTuple):
    name: str
    password: str


WEIR = Account("weir", "weir-kafka-secret")
LIMITED = Account("limited", "limited-kafka-secret")
# Kafka's SCRAM takes only ASCII in a name. It also skips SASLprep, which would rewrite the password's ½.
AWKWARD = Account('o\'dd, "na=me" \\=2C', 'pä ss,wo=rd "it\'s" \\n;½ 水')

ACCOUNTS = {"weir": WEIR, "limited": LIMITED, "awkward": AWKWARD}
