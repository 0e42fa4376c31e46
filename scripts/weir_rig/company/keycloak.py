"""A real Keycloak. It is built and given its realm once, and each run takes a copy of its database."""

import hashlib
import json
import logging
import shutil
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.company import keycloak_realm as realm
from weir_rig.company.keycloak_browser import Browser
from weir_rig.errors import RigError
from weir_rig.java import QUICK_START, run_maven
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.registry.apicurio import recent_java
from weir_rig.serving import Service, by_name
from weir_rig.waiting import answers

VERSION = "26.7.3"
THREAD_FACTORY = "io.quarkus.bootstrap.forkjoin.QuarkusForkJoinWorkerThreadFactory"
OPENED_PACKAGES = ("lang", "security", "util", "util.concurrent")


def command(workspace: Workspace, home: Path, *arguments: str) -> list[str]:
    """Keycloak's own script runs Java as its child, which would outlive a rig that is killed."""
    try:
        java = recent_java()
    except RigError as error:
        raise RigError("Keycloak needs Java 21 or newer, on the path or in /usr/lib/jvm") from error
    properties = {
        "java.io.tmpdir": workspace.directory,
        "java.util.concurrent.ForkJoinPool.common.threadFactory": THREAD_FACTORY,
        "java.util.logging.manager": "org.jboss.logmanager.LogManager",
        "jboss.server.config.dir": home / "conf",
        "kc.home.dir": home,
    }
    return [
        java,
        *QUICK_START,
        "-XX:-UsePerfData",
        *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
        *(f"-D{name}={value}" for name, value in properties.items()),
        "-cp",
        str(home / "lib/quarkus-run.jar"),
        "io.quarkus.bootstrap.runner.QuarkusEntryPoint",
        *arguments,
    ]


def built_distribution(workspace: Workspace) -> Path:
    contents, folder = json.dumps(realm.REALM), f"keycloak-{VERSION}"

    def build(directory: Path) -> None:
        artifact = f"-Dartifact=org.keycloak:keycloak-quarkus-dist:{VERSION}:tar.gz"
        run_maven(workspace, "unpack", directory, artifact)
        logging.info("Building Keycloak, which is done once")
        home, file = directory / folder, workspace.write("realm.json", contents)
        workspace.run("keycloak-build", command(workspace, home, "build", "--db=dev-file"))
        workspace.run("keycloak-import", command(workspace, home, "import", "--optimized", f"--file={file}"))

    digest = hashlib.sha256(contents.encode()).hexdigest()[:16]
    return cached("keycloak", f"{folder}-{digest}", build) / folder


def keycloak_service(workspace: Workspace) -> Service:
    built, home, port = built_distribution(workspace), workspace.directory / "keycloak", claim_port()
    # Keycloak writes in its home, and runs must not share a database. Only the jars are large.
    shutil.copytree(built, home, ignore=shutil.ignore_patterns("bin", "lib"))
    (home / "lib").symlink_to(built / "lib")
    address = f"{HOST}:{port}"
    settings = ["--http-enabled=true", f"--http-host={HOST}", f"--http-port={port}"]
    # A local cache opens no ports for a cluster.
    settings += [f"--hostname=http://{address}", "--cache=local"]
    server = workspace.start("keycloak", command(workspace, home, "start", "--optimized", *settings))
    issuer = f"http://{address}/realms/{realm.NAME}"
    server.wait_until("its realm", lambda: answers(f"{issuer}/.well-known/openid-configuration"))

    def sign_in(url: str) -> str:
        return Browser(address).sign_in(url, realm.USERNAME, realm.PASSWORD)

    return Service(
        {
            "issuer": issuer,
            "client_secret": realm.CLIENT_SECRET,
            "username": realm.USERNAME,
            "password": realm.PASSWORD,
        },
        by_name(sign_in),
    )
