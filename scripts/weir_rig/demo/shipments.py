"""The shop's one topic in Avro. Its schema gained a field half an hour before the demo began."""

import io
import json
import random
import struct
import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from weir_rig.demo import shop
from weir_rig.registry.service import Registry

SUBJECT = "shipments-value"
UPGRADED_AT_MS = (time.time() - 30 * 60) * 1000

FIELDS: list[dict[str, Any]] = [
    {"name": "order_id", "type": "long"},
    {"name": "carrier", "type": {"type": "enum", "name": "Carrier", "symbols": ["DHL", "DPD", "POSTNL"]}},
    {"name": "warehouse", "type": "string"},
    {"name": "postage", "type": {"type": "bytes", "logicalType": "decimal", "precision": 8, "scale": 2}},
    {"name": "shipped_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
]
DUE_ON = {"name": "due_on", "type": ["null", {"type": "int", "logicalType": "date"}], "default": None}
VERSIONS: list[dict[str, Any]] = [
    {"type": "record", "name": "Shipment", "namespace": "shop", "fields": fields}
    for fields in (FIELDS, [*FIELDS, DUE_ON])
]


def register(registry: Registry) -> None:
    """The registry must be empty, so that each version's id is its number."""
    for version in VERSIONS:
        registry.register(SUBJECT, json.dumps(version))


def shipment(millis: int) -> shop.Event:
    # Only the demo should wait for this import.
    from fastavro import schemaless_writer

    identifier, version = shop.order_id(millis - 90_000), 1 if millis < UPGRADED_AT_MS else 2
    shipped_at = datetime.fromtimestamp(millis / 1000, timezone.utc)
    fields = {
        "order_id": identifier,
        "carrier": random.choice(["DHL", "DHL", "DPD", "POSTNL"]),
        "warehouse": random.choice(shop.WAREHOUSES),
        "postage": Decimal(random.randrange(390, 1900, 10)).scaleb(-2),
        "shipped_at": shipped_at,
        "due_on": (shipped_at + timedelta(days=random.randint(1, 4))).date(),
    }
    datum = io.BytesIO()
    schemaless_writer(datum, VERSIONS[version - 1], fields)
    return shop.Event(str(identifier), struct.pack(">bi", 0, version) + datum.getvalue())
