"""A real Apicurio Registry, with its storage in memory."""

import re
import subprocess
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.errors import RigError
from weir_rig.java import DEFAULT_KAFKA, QUICK_START, libraries, run_maven
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name
from weir_rig.waiting import answers

VERSION = "3.3.3"
# Those of version 3 write Confluent's framing, and these write Apicurio's own.
SERIALIZERS = [
    f"io.apicurio:apicurio-registry-serdes-{kind}-serde:2.6.13.Final" for kind in ("avro", "protobuf")
]
WRITER = Path(__file__).parents[1] / "codecs" / "ApicurioWriter.java"


def recent_java() -> str:
    for program in ["java", *map(str, Path("/usr/lib/jvm").glob("*/bin/java"))]:
        said = subprocess.run([program, "-version"], capture_output=True, text=True, check=False).stderr
        if (version := re.search(r'version "(\d+)', said)) and int(version[1]) >= 21:
            return program
    raise RigError("Apicurio needs Java 21 or newer, on the path or in /usr/lib/jvm")


def apicurio_service(workspace: Workspace) -> Service:
    def download(directory: Path) -> None:
        run_maven(
            workspace,
            "unpack",
            directory,
            f"-Dartifact=io.apicurio:apicurio-registry-app:{VERSION}:tar.gz:all",
        )

    jar, port = next(cached("jars", f"apicurio-{VERSION}", download).rglob("quarkus-run.jar")), claim_port()
    settings = {
        "http.host": HOST,
        "http.port": port,
        "management.host": HOST,
        "management.port": claim_port(),
    }
    options = [f"-Dquarkus.{name}={value}" for name, value in settings.items()]
    command = [
        recent_java(),
        *QUICK_START,
        f"-Djava.io.tmpdir={workspace.directory}",
        *options,
        "-jar",
        str(jar),
    ]
    apis = f"http://{HOST}:{port}/apis"
    workspace.start("apicurio", command).wait_until(
        "readiness", lambda: answers(f"{apis}/ccompat/v7/subjects")
    )

    def write_with_its_serializers(bootstrap: str, prefix: str) -> None:
        client = f"org.apache.kafka:kafka-clients:{DEFAULT_KAFKA}"
        jars = libraries(workspace, "apicurio-serializers", [client, *SERIALIZERS])
        workspace.run(
            "writer",
            ["java", *QUICK_START, "-cp", f"{jars}/*", str(WRITER), bootstrap, f"{apis}/registry/v2", prefix],
        )

    return Service({"url": f"{apis}/ccompat/v7"}, by_name(write_with_its_serializers))
