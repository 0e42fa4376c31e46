"""The demo's Connect cluster: connectors that are well, one with dead letters, one failed and one paused."""

import itertools
import json
import logging
import random
import threading
import time
from functools import partial
from http import HTTPStatus
from pathlib import Path

from weir_rig.connect.worker import Worker, WorkerOptions
from weir_rig.demo import shop
from weir_rig.errors import NotYet, RigError
from weir_rig.gate import Request
from weir_rig.processes import Workspace
from weir_rig.waiting import eventually, wait_until

NAME = "pipelines"
PAUSED = "inventory-export"
PRICES = "supplier-prices"
PRICES_AT_FIRST = 120
SECONDS_BETWEEN_PRICES = 5
PRICES_FOR_EACH_BAD_ONE = 20

Config = dict[str, str]

AS_JSON = {
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.schemas.enable": "false",
}
DEAD_LETTERS = {
    "errors.tolerance": "all",
    "errors.deadletterqueue.topic.name": f"{PRICES}.dlq",
    "errors.deadletterqueue.topic.replication.factor": "1",
    "errors.deadletterqueue.context.headers.enable": "true",
}
# Made up. A file sink ignores them, so they are only there for Weir to hide.
DATABASE_LOGIN = {
    "connection.url": "jdbc:postgresql://warehouse.example.org/stock?user=export&password=made-up-url-secret",
    "connection.user": "export",
    "connection.password": "made-up-warehouse-secret",
}


def connectors(files: Path) -> dict[str, Config]:
    def sink(topic: str) -> Config:
        kind = "org.apache.kafka.connect.file.FileStreamSinkConnector"
        return {"connector.class": kind, "topics": topic, "file": str(files / f"{topic}.out")}

    return {
        "supplier-price-feed": {
            "connector.class": "org.apache.kafka.connect.file.FileStreamSourceConnector",
            "file": str(files / PRICES),
            "topic": PRICES,
        },
        "supplier-price-import": sink(PRICES) | AS_JSON | DEAD_LETTERS,
        "order-archive": sink("orders"),
        # Its task fails at the same record that the group fraud-check is stuck on.
        "card-authorisation-export": sink("card-authorisations") | AS_JSON,
        PAUSED: sink("inventory-updates") | DATABASE_LOGIN,
    }


def price_line(number: int) -> bytes:
    """Now and then the supplier's system writes CSV instead of JSON."""
    sku, _, cents = random.choice(shop.PRODUCTS)
    cost = round(cents * random.uniform(0.5, 0.6)) / 100
    if number % PRICES_FOR_EACH_BAD_ONE == 0:
        return f"{sku};{cost};EUR\n".encode()
    return shop.as_json(sku=sku, cost=cost, currency="EUR") + b"\n"


class Pipelines:
    def __init__(self, workspace: Workspace, bootstrap: str) -> None:
        """Returns at once. The connectors appear when the worker is up."""
        self._worker = Worker(workspace, WorkerOptions(bootstrap, group=NAME, file_provider=True))
        self.url = self._worker.url
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        with (self._worker.files / PRICES).open("ab", buffering=0) as prices:
            lines = map(price_line, itertools.count(1))
            prices.writelines(itertools.islice(lines, PRICES_AT_FIRST))
            try:
                self._create_connectors()
            except RigError as error:
                logging.warning("The demo goes on without all its connectors: %s", error)
            for line in lines:
                time.sleep(SECONDS_BETWEEN_PRICES)
                prices.write(line)

    def _create_connectors(self) -> None:
        self._worker.wait_until_serving()
        for name, config in connectors(self._worker.files).items():
            self._send(Request("PUT", f"/connectors/{name}/config", json.dumps(config).encode()))
        # So that its group has commits, and a lag that grows from them.
        offsets = Request("GET", f"/connectors/{PAUSED}/offsets")
        wait_until(f"{PAUSED} to commit", lambda: bool(json.loads(self._send(offsets))["offsets"]))
        self._send(Request("PUT", f"/connectors/{PAUSED}/pause"))

    def _send(self, request: Request) -> bytes:
        return eventually(f"{request.method} {request.path}", partial(self._try, request))

    def _try(self, request: Request) -> bytes:
        response = self._worker.ask(request)
        # The worker refuses for a moment whenever it rebalances.
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise NotYet(response.body.decode(errors="replace"))
        return response.body
