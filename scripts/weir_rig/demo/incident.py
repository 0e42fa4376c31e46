"""The demo's story: a quota is set with Kafka's own tool, and a consumer that kept up falls behind."""

import logging
import threading

from weir_rig.demo.catalogue import THROTTLED_CLIENT
from weir_rig.errors import RigError
from weir_rig.java import DEFAULT_KAFKA, kafka_jars
from weir_rig.kafka.tools import tool_command
from weir_rig.processes import Workspace

# By then Weir has started, and has seen the group keep up.
DELAY_SECONDS = 25
# Below what its topic gets.
BYTES_PER_SECOND = 150


def set_quota(workspace: Workspace, bootstrap: str) -> None:
    tool = tool_command(kafka_jars(workspace, DEFAULT_KAFKA), "configs", DEFAULT_KAFKA)
    entity = ["--entity-type", "clients", "--entity-name", THROTTLED_CLIENT]
    quota = ["--add-config", f"consumer_byte_rate={BYTES_PER_SECOND}"]
    try:
        workspace.run("quota", [*tool, "--bootstrap-server", bootstrap, "--alter", *entity, *quota])
    except RigError as error:
        logging.warning("The demo could not set its quota: %s", error)


def schedule(workspace: Workspace, bootstrap: str) -> None:
    timer = threading.Timer(DELAY_SECONDS, set_quota, (workspace, bootstrap))
    timer.daemon = True
    timer.start()
