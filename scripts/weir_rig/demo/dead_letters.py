"""The orders that fulfilment fails on, as Spring Kafka publishes them to a dead-letter topic."""

import random
import struct
from collections.abc import Iterator

from weir_rig.witness.writer import Record

FAILING_SHARE = 0.015
FAILURES = [
    ("java.net.SocketTimeoutException", "The address service did not answer in 3000 ms"),
    ("shop.orders.UnknownCouponException", "Order {order} has a coupon that has expired"),
    ("java.lang.NullPointerException", "The order has no warehouse"),
]


def dead_letters(written: list[Record], topic: str) -> Iterator[Record]:
    for record in written:
        if record.written_at is None or random.random() > FAILING_SHARE:
            continue
        partition, offset = record.written_at
        exception, message = random.choices(FAILURES, weights=[6, 3, 1])[0]
        errors: list[tuple[str, str | bytes | None]] = [
            ("kafka_dlt-original-topic", record.topic),
            ("kafka_dlt-original-partition", struct.pack(">i", partition)),
            ("kafka_dlt-original-offset", struct.pack(">q", offset)),
            ("kafka_dlt-original-consumer-group", "order-fulfilment"),
            ("kafka_dlt-exception-cause-fqcn", exception),
            ("kafka_dlt-exception-message", message.format(order=(record.key or b"").decode())),
        ]
        yield Record(topic, record.key, record.value, 0, record.headers + errors, record.timestamp)
