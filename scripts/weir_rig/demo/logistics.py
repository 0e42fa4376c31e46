"""The shop's topics in Avro.

The schema of shipments gained a field half an hour before the demo began. That of deliveries refers to an
address, which others share, so its subject has a stricter compatibility level than the rest.
"""

import io
import json
import random
import struct
import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import NamedTuple

from weir_rig.demo import shop
from weir_rig.registry.schema import Json
from weir_rig.registry.service import Registry

UPGRADED_AT_MS = (time.time() - 30 * 60) * 1000


class Version(NamedTuple):
    subject: str
    schema: Json
    # Each is the first version of a subject that is named after its record.
    uses: tuple["Version", ...] = ()


def record(name: str, fields: list[Json]) -> Json:
    return {"type": "record", "name": name, "namespace": "shop", "fields": fields}


ORDER_ID = {"name": "order_id", "type": "long"}
MILLIS = {"type": "long", "logicalType": "timestamp-millis"}
SHIPMENT_FIELDS: list[Json] = [
    ORDER_ID,
    {"name": "carrier", "type": {"type": "enum", "name": "Carrier", "symbols": ["DHL", "DPD", "POSTNL"]}},
    {"name": "warehouse", "type": "string"},
    {"name": "postage", "type": {"type": "bytes", "logicalType": "decimal", "precision": 8, "scale": 2}},
    {"name": "shipped_at", "type": MILLIS},
]
DUE_ON = {"name": "due_on", "type": ["null", {"type": "int", "logicalType": "date"}], "default": None}
ADDRESS_FIELDS = [{"name": "city", "type": "string"}, {"name": "country", "type": "string"}]
DELIVERY_FIELDS: list[Json] = [
    ORDER_ID,
    {"name": "address", "type": "shop.Address"},
    {"name": "delivered_at", "type": MILLIS},
    {"name": "left_with_neighbour", "type": "boolean", "default": False},
]

OLD_SHIPMENT = Version("shipments-value", record("Shipment", SHIPMENT_FIELDS))
NEW_SHIPMENT = Version("shipments-value", record("Shipment", [*SHIPMENT_FIELDS, DUE_ON]))
ADDRESS = Version("shop.Address", record("Address", ADDRESS_FIELDS))
DELIVERY = Version("deliveries-value", record("Delivery", DELIVERY_FIELDS), uses=(ADDRESS,))
VERSIONS = [OLD_SHIPMENT, NEW_SHIPMENT, ADDRESS, DELIVERY]


def register(registry: Registry) -> None:
    """The registry must be empty, so that each version's id is its place in the list, from 1."""
    for version in VERSIONS:
        references = [{"name": each.subject, "subject": each.subject, "version": 1} for each in version.uses]
        registry.register(version.subject, json.dumps(version.schema), references=references)
    registry.rules.levels.set(ADDRESS.subject, "FULL_TRANSITIVE")


def encoded(version: Version, fields: Json) -> shop.Event:
    # Only the demo should wait for this import.
    from fastavro import parse_schema, schemaless_writer

    names: Json = {}
    parsed = [parse_schema(each.schema, names) for each in (*version.uses, version)]
    datum = io.BytesIO()
    schemaless_writer(datum, parsed[-1], fields)
    header = struct.pack(">bi", 0, VERSIONS.index(version) + 1)
    return shop.Event(str(fields["order_id"]), header + datum.getvalue())


def shipment(millis: int) -> shop.Event:
    shipped_at = datetime.fromtimestamp(millis / 1000, timezone.utc)
    fields = {
        "order_id": shop.earlier_order(millis - 90_000),
        "carrier": random.choice(["DHL", "DHL", "DPD", "POSTNL"]),
        "warehouse": random.choice(shop.WAREHOUSES),
        "postage": Decimal(random.randrange(390, 1900, 10)).scaleb(-2),
        "shipped_at": shipped_at,
        "due_on": (shipped_at + timedelta(days=random.randint(1, 4))).date(),
    }
    return encoded(OLD_SHIPMENT if millis < UPGRADED_AT_MS else NEW_SHIPMENT, fields)


def delivery(millis: int) -> shop.Event:
    city, country = random.choice(shop.CITIES)
    fields = {
        "order_id": shop.order_id(millis - 2 * 24 * 60 * 60_000),
        "address": {"city": city, "country": country},
        "delivered_at": datetime.fromtimestamp(millis / 1000, timezone.utc),
        "left_with_neighbour": random.random() < 0.2,
    }
    return encoded(DELIVERY, fields)
