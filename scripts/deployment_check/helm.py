"""Renders the chart."""

import json
from pathlib import Path
from typing import Any

import yaml

from deployment_check.checking import DEPLOY, attempt, expect, output_of

CHART = str(DEPLOY / "helm/weir")
VALUES = Path(__file__).parent / "values"
# Values, or a part of a manifest.
Tree = dict[str, Any]


def value_files() -> list[Path]:
    return sorted(VALUES.glob("*.yaml"))


def template(value_set: str) -> list[str]:
    """The command takes more values on its standard input."""
    file = VALUES / f"{value_set}.yaml"
    return ["helm", "template", "weir", CHART, "--namespace=kafka", f"--values={file}", "--values=-"]


def render(value_set: str, changes: Tree | None = None) -> dict[str, Tree]:
    """Gives the manifests by their kind, since the chart has at most one of each."""
    rendered = output_of(template(value_set), json.dumps(changes or {}))
    return {manifest["kind"]: manifest for manifest in yaml.safe_load_all(rendered) if manifest}


def expect_refusal(value_set: str, changes: Tree, words: str) -> None:
    result = attempt(template(value_set), json.dumps(changes))
    expect(result.returncode, f"the chart accepts {changes} on top of {value_set}.yaml")
    expect(words in result.stderr, f"the refusal of {changes} does not say {words!r}: {result.stderr}")


def pod_of(manifests: dict[str, Tree]) -> Tree:
    pod: Tree = manifests["Deployment"]["spec"]["template"]["spec"]
    return pod
