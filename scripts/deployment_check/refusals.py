"""The values that the chart must refuse."""

from deployment_check.checking import report
from deployment_check.helm import Tree, expect_refusal

# A set of values, a change to it, and words of the refusal.
REFUSALS: list[tuple[str, Tree, str]] = [
    ("least", {"replicaCount": 2}, "replicaCount"),
    ("least", {"persistence": {"existingclaim": "mine"}}, "existingclaim"),
    ("least", {"postgres": {"secrets": "database"}}, "secrets"),
    ("least", {"image": {"repository": ""}}, "Set image.repository"),
    ("least", {"replicas": 2}, "need one PostgreSQL"),
    ("least", {"postgres": {"secret": "database"}}, "Set secretKey.secret"),
    ("least", {"persistence": {"enabled": False}}, "would go with the pod"),
    ("least", {"config": {"database_url": "postgres://weir@db/weir"}}, "Use postgres.secret"),
    ("least", {"config": {"data_dir": "/tmp"}}, "Use persistence"),
    ("least", {"config": {"public_url": "https://example.org/weir"}}, "must be the base path"),
    ("least", {"env": [{"name": "WEIR_BASE_PATH", "value": "/weir"}]}, "Use config.base_path"),
    ("least", {"files": {"weir.yaml": ""}}, "Use config"),
    ("least", {"serviceAccount": {"create": False, "annotations": {"a": "b"}}}, "would go nowhere"),
    ("least", {"serviceMonitor": {"enabled": True}}, "Set serviceMonitor.token.secret"),
    ("volume", {"ingress": {"host": ""}}, "Set ingress.host"),
    ("volume", {"ingress": {"trustedProxies": []}}, "Set ingress.trustedProxies"),
    ("volume", {"ingress": {"path": "/weir(/|$)(.*)"}}, "path"),
    ("volume", {"config": {"base_path": "/other"}}, "Use ingress.path"),
    ("volume", {"tls": {"secret": "weir-tls"}}, "Set serviceMonitor.tlsConfig"),
    ("postgres", {"secretKey": {"secret": ""}}, "Set secretKey.secret"),
    ("postgres", {"persistence": {"enabled": True}}, "can't share a volume"),
    ("postgres", {"persistence": {"existingClaim": "mine"}}, "would not be mounted"),
    ("postgres", {"config": {"sources": [{"name": "orders", "topic": "orders"}]}}, "backend: clickhouse"),
]


def check() -> None:
    for value_set, changes, words in REFUSALS:
        expect_refusal(value_set, changes, words)
    report(f"{len(REFUSALS)} mistakes in the values are refused, each for its own reason")
