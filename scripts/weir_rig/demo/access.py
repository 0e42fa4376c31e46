"""The demo's ACLs. Nobody signs in as the shop's services, so theirs are only there to be looked at."""

from weir_rig.kafka.acls import entry
from weir_rig.witness.access import ANONYMOUS

# A resource's first entry ends "allow everyone" for it, and every real client of the demo is anonymous.
FULL_ACCESS = [
    entry(ANONYMOUS, "allow", "all", "cluster", "kafka-cluster"),
    *(entry(ANONYMOUS, "allow", "all", kind, "*") for kind in ("topic", "group", "transactional_id")),
]

SERVICES = [
    entry("User:checkout", "allow", "write", "topic", "orders", "prefixed"),
    entry("User:checkout", "allow", "read", "topic", "inventory-updates"),
    entry("User:checkout", "allow", "write", "topic", "card-authorisations"),
    entry("User:billing", "allow", "read", "topic", "orders"),
    entry("User:billing", "allow", "read", "topic", "payments"),
    entry("User:billing", "allow", "write", "topic", "payments"),
    entry("User:billing", "allow", "read", "group", "payment-ledger"),
    entry("User:billing", "allow", "write", "transactional_id", "payment-gateway-", "prefixed"),
    entry("User:fraud", "allow", "read", "topic", "card-authorisations"),
    entry("User:fraud", "allow", "read", "group", "fraud-", "prefixed"),
    entry("User:analytics", "allow", "read", "topic", "*"),
    # Overrides the entry above.
    entry("User:analytics", "deny", "read", "topic", "customer-profiles"),
    entry("User:analytics", "allow", "read", "group", "flink-", "prefixed"),
    entry("User:monitoring", "allow", "describe", "cluster", "kafka-cluster"),
]
