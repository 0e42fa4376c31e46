"""The worker's jars, and those of the connectors that it can run."""

from pathlib import Path

from weir_rig.cache import cached
from weir_rig.java import LOGGER, libraries, resolve
from weir_rig.processes import Workspace

# The newest version for which the file connectors are published. They fail in a newer worker.
VERSION = "4.3.1"
DEBEZIUM = "3.7.1.Final"
PARTS = ("runtime", "file", "mirror", "basic-auth-extension")


def connect_jars(workspace: Workspace) -> Path:
    artifacts = [f"org.apache.kafka:connect-{part}:{VERSION}" for part in PARTS]
    return libraries(workspace, f"connect-{VERSION}", [*artifacts, LOGGER])


def debezium_plugins(workspace: Workspace) -> Path:
    """For plugin.path, which names a folder that has a folder for each plugin."""

    def download(directory: Path) -> None:
        connector = f"io.debezium:debezium-connector-postgres:{DEBEZIUM}"
        resolve(workspace, [connector], directory / "debezium-connector-postgres")

    return cached("jars", f"debezium-{DEBEZIUM}", download)
