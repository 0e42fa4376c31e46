"""Local servers in place of the services that a guide's reader has, and checks that no command can make."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, build_opener

import yaml

from deployment_check.checking import expect_equal, report
from guides_check.markdown import Block
from guides_check.steps import Step
from guides_check.terminal import Terminal
from weir_rig.errors import NotYet
from weir_rig.kafka.cluster import Cluster
from weir_rig.kafka.settings import ClusterOptions
from weir_rig.oidc import oidc_command
from weir_rig.processes import Workspace
from weir_rig.security.accounts import WEIR
from weir_rig.waiting import eventually

# Where the guides start a Weir beside the demo's.
SECOND_WEIR = "http://127.0.0.1:8081"
TIMEOUT_SECONDS = 30


def get_json(opener: OpenerDirector, url: str) -> dict[str, Any]:
    try:
        with opener.open(url, timeout=TIMEOUT_SECONDS) as response:
            body: dict[str, Any] = json.load(response)
    except OSError as error:
        raise NotYet(str(error)) from error
    return body


class StandIns:
    def __init__(self, workspace: Workspace, demo_bootstrap: str) -> None:
        self._workspace = workspace
        self._demo_bootstrap = demo_bootstrap

    @contextmanager
    def around(self, page: str, terminal: Terminal) -> Iterator[None]:
        """Gives the terminal what the page expects of its reader, and checks the outcome afterwards."""
        terminal.environment["KAFKA_BOOTSTRAP"] = self._demo_bootstrap
        if page == "rbac-and-sso":
            with identity_provider(self._workspace, terminal):
                yield
            return
        if page == "managed-kafka":
            self._offer_managed_services(terminal)
        yield
        if page == "deploy":
            self._load_chart_config(terminal)

    @cached_property
    def _secured_kafka(self) -> dict[str, Any]:
        cluster = Cluster(self._workspace, ClusterOptions(secured=True, msk=True))
        cluster.launch()
        assert cluster.security
        cluster.security.enrol_users(cluster.bootstrap)
        return cluster.description()

    def _offer_managed_services(self, terminal: Terminal) -> None:
        msk, secured = self._secured_kafka["msk"], self._secured_kafka["secured"]
        terminal.environment |= {
            # Amazon's and Confluent's certificates come from an authority that the system trusts.
            "SSL_CERT_FILE": msk["ca"],
            "MSK_BOOTSTRAP": msk["bootstrap"],
            "AWS_REGION": msk["region"],
            "AWS_ACCESS_KEY_ID": msk["access_key_id"],
            "AWS_SECRET_ACCESS_KEY": msk["secret_access_key"],
            "AWS_ENDPOINT_URL": msk["sts_url"],
            "CONFLUENT_BOOTSTRAP": secured["listeners"]["sasl_ssl"],
            "API_KEY": WEIR.name,
            "API_SECRET": WEIR.password,
            "STRIMZI_BOOTSTRAP": secured["listeners"]["sasl_ssl"],
        }
        shutil.copy(secured["files"]["ca_pem"], terminal.directory / "strimzi-ca.crt")
        (terminal.directory / "strimzi-password").write_text(WEIR.password)

    def _load_chart_config(self, terminal: Terminal) -> None:
        """Helm does not look inside `config`, so Weir reads it, with a local broker and Secret."""
        secured = self._secured_kafka["secured"]
        secret = terminal.directory / "secrets/kafka"
        secret.mkdir(parents=True)
        shutil.copy(secured["files"]["ca_pem"], secret / "ca.crt")
        (secret / "password").write_text(WEIR.password)
        values = (terminal.directory / "values.yaml").read_text()
        config = yaml.safe_load(values.replace("/run/secrets", str(secret.parent)))["config"]
        for cluster in config["clusters"]:
            cluster["bootstrap"] = secured["listeners"]["sasl_ssl"]
        (terminal.directory / "chart.yaml").write_text(yaml.safe_dump(config))
        place = "the config in the values.yaml of docs/guides/deploy.md"
        serve = "WEIR_ADMIN_TOKEN=$WEIR_TOKEN weir serve --config chart.yaml --listen 127.0.0.1:8082"
        terminal.follow(Step(Block(place, "sh", serve), keeps_running=True, shows=["Weir is listening"]))
        terminal.follow(Step(Block(place, "sh", "weir clusters wait --url http://127.0.0.1:8082")))
        report("Weir reads a cluster with the config in values.yaml")


@contextmanager
def identity_provider(workspace: Workspace, terminal: Terminal) -> Iterator[None]:
    person = {"username": "ada", "password": "made-up-password"}
    command = [*oidc_command(workspace), f"{SECOND_WEIR}/api/v1/auth/oidc/callback"]
    # The provider stops when its input closes.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as provider:
        assert provider.stdin and provider.stdout
        ready = json.loads(provider.stdout.readline())
        account = {"op": "set_account", "groups": ["fulfilment-oncall"], **person}
        print(json.dumps(account), file=provider.stdin, flush=True)
        expect_equal("the provider's answer", json.loads(provider.stdout.readline()), {"ok": None})
        for key in "issuer", "client_id", "client_secret":
            terminal.environment[f"OIDC_{key.upper()}"] = ready[key]
        yield
        expect_sign_in(person)


def expect_sign_in(person: dict[str, str]) -> None:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with browser.open(f"{SECOND_WEIR}/api/v1/auth/oidc/start", timeout=TIMEOUT_SECONDS) as form:
        browser.open(form.url, urlencode(person).encode(), timeout=TIMEOUT_SECONDS).close()
    url = f"{SECOND_WEIR}/api/v1/clusters/demo/groups"
    groups = eventually("the groups of the person who signed in", lambda: get_json(browser, url))
    names = sorted(group["name"] for group in groups["items"])
    expect_equal("what the person who signed in sees", names, ["email-receipts", "order-fulfilment"])
    report("A person signs in through the provider, and sees only the team's groups")
