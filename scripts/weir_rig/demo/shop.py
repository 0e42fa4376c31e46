"""The shop's customers and goods, and the events that they cause."""

import json
import random
import struct
import uuid
import zlib
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timezone

FIRST_NAMES = [
    "Amara",
    "Björn",
    "Chloé",
    "Dmitri",
    "Elena",
    "Farid",
    "Grace",
    "Haruto",
    "Inês",
    "Jonas",
    "Zoë",
]
LAST_NAMES = ["Okafor", "Lindqvist", "Moreau", "Novák", "Rossi", "Haddad", "Murphy", "Tanaka", "Müller"]
CITIES = [
    ("Berlin", "DE"),
    ("Lyon", "FR"),
    ("Dublin", "IE"),
    ("Porto", "PT"),
    ("Malmö", "SE"),
    ("Kraków", "PL"),
]
WAREHOUSES = ["rotterdam", "leipzig", "zaragoza"]
CUSTOMERS = 400

# SKU, name and price in cents.
PRODUCTS = [
    ("KET-0142", "Gooseneck kettle", 6490),
    ("GRN-0877", "Hand grinder", 8950),
    ("MUG-0031", "Stoneware mug", 1400),
    ("FLT-0205", "Paper filters, 100", 595),
    ("BNS-1108", "Yirgacheffe beans, 250 g", 1275),
    ("BNS-1121", "Huila beans, 1 kg", 3420),
    ("SCL-0560", "Brewing scale", 4999),
    ("PRS-0310", "French press", 2995),
    ("TEA-2204", "Sencha 煎茶, 100 g", 1150),
    ("JUG-0418", "Milk jug", 1690),
    ("TMP-0093", "Tamper, 58 mm", 2450),
    ("ESP-9001", "Lever espresso machine", 124900),
]

# Beyond 2^53, where a reader that parses numbers as doubles loses digits.
ORDER_ID_BASE = 7_300_000_000_000_000_001
# When each was placed, and its id.
RECENT_ORDERS: deque[tuple[int, int]] = deque(maxlen=1000)
# One session makes most of the clicks, which skews its partition.
CRAWLER_SHARE = 0.6


@dataclass
class Event:
    key: str
    value: bytes | None
    headers: list[tuple[str, str | bytes | None]] = field(default_factory=list)


def as_json(**fields: object) -> bytes:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()


def iso(millis: int) -> str:
    moment = datetime.fromtimestamp(millis / 1000, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def order_id(millis: int) -> int:
    return ORDER_ID_BASE + millis * 1000 + random.randrange(1000)


def earlier_order(millis: int) -> int:
    """The last order that was placed by then, so that it can be followed from topic to topic."""
    placed = (identifier for at, identifier in reversed(RECENT_ORDERS) if at <= millis)
    return next(placed, None) or order_id(millis)


def any_customer() -> str:
    return f"cus-{1000 + random.randrange(CUSTOMERS)}"


def traced(source: str) -> list[tuple[str, str | bytes | None]]:
    trace = f"00-{random.randbytes(16).hex()}-{random.randbytes(8).hex()}-01"
    return [("content-type", "application/json"), ("source", source), ("traceparent", trace)]


def order(millis: int) -> Event:
    identifier, customer = order_id(millis), any_customer()
    lines = [
        (*product, random.choice([1, 1, 1, 2, 3]))
        for product in random.sample(PRODUCTS, random.randint(1, 3))
    ]
    city, country = random.Random(customer).choice(CITIES)
    value = as_json(
        order_id=identifier,
        customer_id=customer,
        placed_at=iso(millis),
        total=sum(cents * count for _, _, cents, count in lines) / 100,
        currency="EUR",
        items=[
            {"sku": sku, "name": name, "quantity": count, "price": cents / 100}
            for sku, name, cents, count in lines
        ],
        ship_to={"city": city, "country": country},
        gift=random.random() < 0.1,
        coupon=random.choice([None, None, None, "WELCOME10"]),
    )
    return Event(str(identifier), value, traced(random.choice(["web", "web", "ios", "android"])))


def placed_order(millis: int) -> Event:
    event = order(millis)
    RECENT_ORDERS.append((millis, int(event.key)))
    return event


def payment(millis: int) -> Event:
    identifier = earlier_order(millis - 2000)
    country = random.choice(CITIES)[1]
    value = as_json(
        payment_id=str(uuid.uuid4()),
        order_id=identifier,
        amount=random.choice(PRODUCTS)[2] * random.randint(1, 3) / 100,
        currency="EUR",
        method=random.choice(["card", "card", "sepa", "wallet"]),
        country=country,
        status="failed" if random.random() < (0.25 if country == "PL" else 0.04) else "captured",
        captured_at=iso(millis),
    )
    return Event(str(identifier), value, traced("payment-gateway"))


def card_authorisation(millis: int) -> Event:
    customer = any_customer()
    value = as_json(
        order_id=earlier_order(millis - 1000),
        customer_id=customer,
        amount=random.choice(PRODUCTS)[2] / 100,
        currency="EUR",
        card_country=random.Random(customer).choice(CITIES)[1],
        requested_at=iso(millis),
    )
    return Event(customer, value, traced("checkout"))


def gateway_error_page() -> Event:
    """What a careless producer passes on in place of an authorisation."""
    page = b"<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"
    return Event(any_customer(), page, traced("checkout"))


def refund(millis: int) -> Event:
    identifier = order_id(millis - 3 * 86_400_000)
    value = as_json(
        order_id=identifier,
        amount=random.choice(PRODUCTS)[2] / 100,
        currency="EUR",
        reason=random.choice(["damaged", "changed-mind", "changed-mind", "never-arrived"]),
        refunded_at=iso(millis),
    )
    return Event(str(identifier), value, traced("refund-service"))


def settlement(millis: int) -> Event:
    acquirer = random.choice(["nordbank", "cardline", "sepa-direct"])
    value = as_json(
        acquirer=acquirer, amount=random.randrange(5_000, 400_000) / 100, currency="EUR", at=iso(millis)
    )
    return Event(acquirer, value)


def customer_profile(millis: int) -> Event:
    customer = any_customer()
    if random.random() < 0.08:
        return Event(customer, None, [("reason", "account-closed")])
    person = random.Random(customer)
    city, country = person.choice(CITIES)
    value = as_json(
        customer_id=customer,
        name=f"{person.choice(FIRST_NAMES)} {person.choice(LAST_NAMES)}",
        email=f"{customer}@example.com",
        city=city,
        country=country,
        loyalty_points=random.randrange(5000),
        updated_at=iso(millis),
    )
    return Event(customer, value)


def inventory_update(millis: int) -> Event:
    sku, warehouse = random.choice(PRODUCTS)[0], random.choice(WAREHOUSES)
    change = random.choice([-1, -1, -1, -2, -3, 24])
    return Event(f"{warehouse}/{sku}", as_json(sku=sku, warehouse=warehouse, change=change, at=iso(millis)))


def product_change(millis: int) -> Event:
    sku = random.choice(PRODUCTS)[0]
    field = random.choice(["price", "title", "description", "photos", "availability"])
    return Event(sku, as_json(sku=sku, field=field, at=iso(millis)))


def click(millis: int) -> Event:
    session = f"ses-{zlib.crc32(f'{millis // 300_000}/{random.randrange(60)}'.encode()):08x}"
    if random.random() < CRAWLER_SHARE:
        session = "ses-crawler"
    product = f"/products/{random.choice(PRODUCTS)[0].lower()}"
    value = as_json(
        session=session,
        action=random.choice(["view", "view", "view", "scroll", "click"]),
        path=random.choice(["/", "/search", "/basket", product, product, product]),
        load_ms=round(random.lognormvariate(5, 0.5)),
        at=iso(millis),
    )
    return Event(session, value)


def shipment_label(millis: int) -> Event:
    identifier = earlier_order(millis - 60_000)
    grams = random.randrange(200, 9000)
    value = b"\x89LBL\x01" + struct.pack(">QQH", identifier, millis, grams) + random.randbytes(48)
    return Event(str(identifier), value, [("content-type", "application/octet-stream")])
