"""The demo's topics and groups. To add one, add a line here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from weir_rig.demo import logistics, shop

MINUTE_MS = 60_000
HISTORY_MINUTES = 60


@dataclass(frozen=True)
class Topic:
    name: str
    partitions: int
    event: Callable[[int], shop.Event]
    per_second: float
    codec: str = "none"
    transactional_id: str | None = None
    # How long each transaction stays open. A topic that sets this has no history.
    transaction_minutes: int = 0
    config: dict[str, str] = field(default_factory=dict)
    # The topic to which a few of its records are copied as failed.
    dead_letters: str | None = None


@dataclass(frozen=True)
class RunningGroup:
    name: str
    topics: list[str]
    members: int = 1
    protocol: str = "classic"
    static: bool = False
    minutes_behind: int = 0
    # For each member. Below the topics' rate, the group falls behind.
    records_per_second: float = 1000
    # Without joining, it picks its own partitions as Flink does: commits move, but there is no member.
    joins: bool = True


@dataclass(frozen=True)
class PoisonedGroup:
    name: str
    topic: str
    partition: int
    poison: Callable[[], shop.Event]
    minutes_ago: int


@dataclass(frozen=True)
class HangingTransaction:
    transactional_id: str
    topic: str
    partition: int
    minutes_ago: int


@dataclass(frozen=True)
class StoppedGroup:
    name: str
    topic: str
    minutes_behind: int
    only_partitions: list[int] | None = None


@dataclass(frozen=True)
class ShareGroup:
    name: str
    topic: str


# Retention and compaction work on closed segments only.
SHORT_SEGMENTS = {"segment.ms": str(5 * MINUTE_MS)}
COMPACTED = SHORT_SEGMENTS | {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0.1"}
SHORT_LIVED = SHORT_SEGMENTS | {"retention.ms": str(30 * MINUTE_MS)}
LONG_LIVED = {"retention.ms": str(30 * 24 * 60 * MINUTE_MS)}

TOPICS = [
    Topic("orders", 6, shop.placed_order, per_second=2, codec="lz4", dead_letters="orders.dlq"),
    Topic("payments", 3, shop.payment, per_second=1, transactional_id="payment-gateway-1"),
    Topic("customer-profiles", 3, shop.customer_profile, per_second=0.3, config=COMPACTED),
    Topic("inventory-updates", 4, shop.inventory_update, per_second=1, codec="snappy"),
    Topic("clickstream", 8, shop.click, per_second=8, codec="zstd", config=SHORT_LIVED),
    Topic("shipment-labels", 2, shop.shipment_label, per_second=0.3),
    Topic("shipments", 3, logistics.shipment, per_second=0.5),
    Topic("deliveries", 2, logistics.delivery, per_second=0.2),
    Topic("card-authorisations", 3, shop.card_authorisation, per_second=1),
    Topic("product-changes", 1, shop.product_change, per_second=2),
    Topic("refunds", 1, shop.refund, per_second=0.05),
    Topic(
        "settlements",
        1,
        shop.settlement,
        per_second=0.1,
        transactional_id="settlement-batch-1",
        transaction_minutes=8,
    ),
]

RUNNING_GROUPS = [
    RunningGroup("order-fulfilment", ["orders"], members=2, static=True),
    RunningGroup("payment-ledger", ["payments"], protocol="consumer"),
    RunningGroup("recommendations", ["clickstream", "customer-profiles"], members=2, protocol="consumer"),
    RunningGroup("fraud-scoring", ["orders", "payments"], minutes_behind=10, records_per_second=1.5),
    RunningGroup("session-analytics", ["clickstream"], members=4, records_per_second=3),
    RunningGroup("flink-stock-levels", ["inventory-updates"], joins=False),
    RunningGroup("search-indexer", ["product-changes"]),
]

# The member that `incident.py` slows down.
THROTTLED_CLIENT = "search-indexer-1"

STOPPED_GROUPS = [
    StoppedGroup("email-receipts", "orders", minutes_behind=25),
    # Further back than the topic's retention.
    StoppedGroup("clickstream-archiver", "clickstream", minutes_behind=50),
    # The other partitions hold records but no commit, so its lag is an estimate.
    StoppedGroup("warehouse-sync", "inventory-updates", minutes_behind=15, only_partitions=[0, 1]),
]

SHARE_GROUPS = [ShareGroup("label-printers", "shipment-labels")]

POISONED_GROUPS = [
    PoisonedGroup("fraud-check", "card-authorisations", 1, shop.gateway_error_page, minutes_ago=12),
]

# Older than the brokers' longest transaction timeout, which is what makes tools look at it.
HANGING_TRANSACTIONS = [HangingTransaction("refund-service-1", "refunds", 0, minutes_ago=40)]
