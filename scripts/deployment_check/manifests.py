"""What can be told from the rendered manifests without running them."""

import copy

import kubernetes_validate  # type: ignore[import-untyped]
import yaml

from deployment_check.checking import expect, expect_equal, output_of, report
from deployment_check.helm import CHART, VALUES, Tree, pod_of, render, value_files

# The oldest that Chart.yaml allows, and the newest that there are schemas for.
KUBERNETES_VERSIONS = ["1.25", "1.37"]
RESTRICTED_VOLUMES = {"configMap", "csi", "emptyDir", "persistentVolumeClaim", "projected", "secret"}


def fault_in_shape(manifest: Tree, version: str) -> str | None:
    try:
        kubernetes_validate.validate(manifest, version, strict=True)
    except kubernetes_validate.ValidationError as error:
        return f"{'.'.join(map(str, error.path))}: {error.message}"
    return None


def check_shapes(manifests: dict[str, Tree]) -> None:
    for kind, manifest in manifests.items():
        # That is a custom resource, whose schema is not Kubernetes' own.
        if kind != "ServiceMonitor":
            for version in KUBERNETES_VERSIONS:
                fault = fault_in_shape(manifest, version)
                expect(not fault, f"Kubernetes {version} would refuse the {kind}: {fault}")


def check_restrictions(pod: Tree) -> None:
    (container,) = pod["containers"]
    confined = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True}
    confined_further = {**confined, "capabilities": {"drop": ["ALL"]}}
    expect_equal("the container's security context", container["securityContext"], confined_further)
    expect_equal("runAsNonRoot", pod["securityContext"]["runAsNonRoot"], True)
    expect_equal("the seccomp profile", pod["securityContext"]["seccompProfile"], {"type": "RuntimeDefault"})
    expect_equal("enableServiceLinks", pod["enableServiceLinks"], False)
    expect(not any(name.startswith("host") for name in pod), "the pod shares something with its node")
    for volume in pod["volumes"]:
        expect(set(volume) - {"name"} <= RESTRICTED_VOLUMES, f"the volume {volume} is not allowed")
    expect(not any("subPath" in mount for mount in container["volumeMounts"]), "a mount has a subPath")


def check_references(manifests: dict[str, Tree]) -> None:
    deployment, service = manifests["Deployment"]["spec"], manifests["Service"]
    selections = [(deployment["selector"]["matchLabels"], deployment["template"])]
    selections.append((service["spec"]["selector"], deployment["template"]))
    if monitor := manifests.get("ServiceMonitor"):
        selections.append((monitor["spec"]["selector"]["matchLabels"], service))
    for selector, selected in selections:
        expect(selector.items() <= selected["metadata"]["labels"].items(), f"{selector} selects nothing")
    if account := manifests.get("ServiceAccount"):
        expect_equal(
            "the pod's account", pod_of(manifests)["serviceAccountName"], account["metadata"]["name"]
        )
    has_claim = any("persistentVolumeClaim" in volume for volume in pod_of(manifests)["volumes"])
    expect_equal("the strategy", deployment["strategy"]["type"], "Recreate" if has_claim else "RollingUpdate")
    if claim := manifests.get("PersistentVolumeClaim"):
        expect_equal(
            "the claim's policy", claim["metadata"]["annotations"]["helm.sh/resource-policy"], "keep"
        )


def check_values_arrive() -> None:
    manifests, values = render("everything"), yaml.safe_load((VALUES / "everything.yaml").read_text())
    files, pod = manifests["ConfigMap"]["data"], pod_of(manifests)
    config = yaml.safe_load(files.pop("weir.yaml"))
    expect_equal(
        "the given part of weir.yaml", {key: config[key] for key in values["config"]}, values["config"]
    )
    expect_equal("the set of other files", files, values["files"])
    annotations = manifests["ServiceAccount"]["metadata"]["annotations"]
    expect_equal("the account's annotations", annotations, values["serviceAccount"]["annotations"])
    expect("PersistentVolumeClaim" not in manifests, "the chart makes a claim beside the existing one")
    expect({"name": "data", "persistentVolumeClaim": {"claimName": "mine"}} in pod["volumes"], "it is unused")
    expect("runAsUser" not in pod["securityContext"], "the platform can't assign the user")


def check_restart_on_change() -> None:
    changes: list[Tree] = [{}, {"config": {"sample_interval": "5s"}}, {"files": {"ca.pem": "x"}}]
    templates = {str(render("least", change)["Deployment"]["spec"]["template"]) for change in changes}
    expect(len(templates) == len(changes), "a change to the configuration would not restart the pods")


def check() -> None:
    for file in value_files():
        output_of(["helm", "lint", "--strict", CHART, f"--values={file}"])
        manifests = render(file.stem)
        check_shapes(manifests)
        check_restrictions(pod_of(manifests))
        check_references(manifests)
    misspelt = copy.deepcopy(manifests)
    pod_of(misspelt)["containers"][0]["readynessProbe"] = {}
    for version in KUBERNETES_VERSIONS:
        expect(fault_in_shape(misspelt["Deployment"], version), "the schemas let a misspelt field through")
    check_values_arrive()
    check_restart_on_change()
    versions = " and ".join(KUBERNETES_VERSIONS)
    report(f"{len(value_files())} sets of values pass helm lint, and the schemas of Kubernetes {versions}")
