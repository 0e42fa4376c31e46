"""Checks the chart's manifests, and then uses a Weir that runs from them."""

import json
import re
import secrets
from pathlib import Path

from deployment_check import manifests, refusals
from deployment_check.checking import expect, expect_equal, output_of, report
from deployment_check.helm import Tree, pod_of, render
from deployment_check.kubelet import Kubelet, Pod
from deployment_check.web import bearer
from weir_rig.ports import HOST, claim_address
from weir_rig.postgres import Postgres
from weir_rig.processes import Workspace

PASSWORD = "a password for this check"


def cluster_without_brokers(password: str) -> Tree:
    sasl = {"mechanism": "SCRAM-SHA-512", "username": "weir", "password": password}
    return {"bootstrap": [claim_address()], "sasl": sasl}


def sign_in_first(pod: Pod, public_url: str, base: str) -> dict[str, str]:
    """As the chart's notes say. Gives the session's header."""
    said = pod.execute("weir", "recover-admin")
    token = "".join(re.findall(rf"{re.escape(public_url)}/recover#(\S+)", said))
    expect(token, f"the sign-in link is not under {public_url}: {said}")
    answer = pod.client.ask(f"{base}/api/v1/auth/setup", post={"token": token, "password": PASSWORD})
    session, *attributes = answer.headers["Set-Cookie"].split("; ")
    expect({"Secure", f"Path={base}/"} <= set(attributes), f"the cookie has {attributes}")
    return {"Cookie": session}


def scrape(kubelet: Kubelet, pod: Pod) -> str:
    (endpoint,) = kubelet.manifests["ServiceMonitor"]["spec"]["endpoints"]
    kubelet.expect_route(endpoint["port"])
    expect_equal("the scheme of a scrape", endpoint["scheme"], "https" if pod.client.authority else "http")
    pod.client.ask(endpoint["path"], status=401)
    token = endpoint["authorization"]["credentials"]
    metrics = pod.client.ask(endpoint["path"], bearer(kubelet.secrets[token["name"]][token["key"]])).body
    expect(b"weir_http_requests_total" in metrics, f"{endpoint['path']} gives no metrics")
    return metrics.decode()


def store_secrets(kubelet: Kubelet, pod: Pod, base: str) -> None:
    """Makes the token for Prometheus, and registers a cluster whose password Weir must encrypt."""
    admin = bearer(kubelet.secrets["weir"]["admin-token"])
    grant = {"permissions": ["metrics:read"], "clusters": ["*"], "topics": ["*"], "groups": ["*"]}
    made = pod.client.ask(f"{base}/api/v1/tokens", admin, post={"name": "prometheus", **grant}, status=201)
    kubelet.secrets["prometheus"] = {"metrics-token": json.loads(made.body)["secret"]}
    cluster = {"name": "registered", "connection": cluster_without_brokers(PASSWORD)}
    pod.client.ask(f"{base}/api/v1/clusters", admin, post=cluster, status=201)


def expect_state(pod: Pod, base: str, session: dict[str, str]) -> None:
    answer = pod.client.ask(f"{base}/api/v1/clusters/registered/connection", session)
    notices = [notice["code"] for notice in json.loads(answer.body)["notices"]]
    expect("secrets_unreadable" not in notices, "this pod can't decrypt what another has stored")


def run_with_volume(workspace: Workspace, binary: Path) -> None:
    cluster = {"name": "production", **cluster_without_brokers("${file:/run/secrets/kafka/password}")}
    rendered = render("volume", {"config": {"clusters": [cluster]}})
    existing = {"weir": {"admin-token": secrets.token_hex(24)}, "kafka": {"password": PASSWORD}}
    kubelet = Kubelet(workspace, binary, rendered, existing)
    (rule,) = rendered["Ingress"]["spec"]["rules"]
    (route,) = rule["http"]["paths"]
    kubelet.expect_route(route["backend"]["service"]["port"]["name"])
    base = route["path"]

    pod = kubelet.start_pod()
    pod.client.load_app(base)
    session = sign_in_first(pod, f"https://{rule['host']}{base}", base)
    stream = pod.client.ask(f"{base}/api/v1/signals", session)
    expect_equal("the event stream's X-Accel-Buffering", stream.headers["X-Accel-Buffering"], "no")
    store_secrets(kubelet, pod, base)
    expect('weir_cluster_up{cluster="production"}' in scrape(kubelet, pod), "weir.yaml's cluster is missing")
    pod.execute("weir", "database", "backup", "/tmp/backup.db")
    pod.server.stop()

    pod = kubelet.start_pod()
    expect_state(pod, base, session)
    expect((pod.volumes["data"] / "secret.key").exists(), "the secret key is not on the volume")
    for file in pod.volumes["data"].iterdir():
        expect(file.stat().st_mode & 0o077 == 0, f"others can read {file.name}")
    pod.server.stop()
    report(f"With a volume: probes, the app under {base}, sign-in, metrics, a backup, and a second pod")


def make_certificate(workspace: Workspace) -> tuple[Path, Path]:
    certificate, key = workspace.directory / "tls.crt", workspace.directory / "tls.key"
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", "/CN=weir", "-addext", f"subjectAltName=IP:{HOST}"]
    output_of([*request, *names, "-out", str(certificate), "-keyout", str(key)])
    return certificate, key


def run_with_postgres(workspace: Workspace, binary: Path) -> None:
    postgres = Postgres(workspace, logical=False)
    certificate, key = make_certificate(workspace)
    existing = {
        "weir": {"admin-token": secrets.token_hex(24), "secret-key": secrets.token_hex(24)},
        "database": {"uri": postgres.create_database()["url"]},
        "weir-tls": {"tls.crt": certificate.read_text(), "tls.key": key.read_text()},
    }
    kubelet = Kubelet(workspace, binary, render("postgres"), existing)
    replicas = kubelet.manifests["Deployment"]["spec"]["replicas"]
    first, second = (kubelet.start_pod(certificate) for _ in range(replicas))

    session = sign_in_first(first, f"https://127.0.0.1:{first.client.port}/weir", "/weir")
    store_secrets(kubelet, first, "/weir")
    for pod in first, second:
        pod.client.load_app("/weir")
        expect_state(pod, "/weir", session)
        scrape(kubelet, pod)
        kept = [name for name in ("weir.db", "secret.key") if (pod.volumes["data"] / name).exists()]
        expect(not kept, f"{kept} would go with the pod")
    first.server.stop()
    expect_state(second, "/weir", session)

    postgres.kill()
    (container,) = pod_of(kubelet.manifests)["containers"]
    second.client.ask(container["readinessProbe"]["httpGet"]["path"], status=503)
    second.client.ask(container["livenessProbe"]["httpGet"]["path"])
    second.server.stop()
    report("With PostgreSQL and HTTPS: two replicas share their state, and are not ready in an outage")


def check(workspace: Workspace, binary: Path) -> None:
    version = output_of([str(binary), "--version"]).split()[1]
    labels = render("least")["Deployment"]["metadata"]["labels"]
    expect_equal("the chart's appVersion", labels["app.kubernetes.io/version"], version)
    manifests.check()
    refusals.check()
    run_with_volume(workspace, binary)
    run_with_postgres(workspace, binary)
