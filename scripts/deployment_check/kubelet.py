"""Starts pods from rendered manifests, as far as a kubelet's work bears on Weir."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from deployment_check.checking import expect, expect_equal, output_of
from deployment_check.dockerfile import read_stages
from deployment_check.helm import Tree, pod_of
from deployment_check.sandbox import Sandbox, Server, bind, debug_build_needs, give_away, host_root
from deployment_check.web import Client
from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace

# The texts of a Secret or a ConfigMap, by their keys.
Files = dict[str, str]


@dataclass
class Pod:
    sandbox: Sandbox
    server: Server
    client: Client
    # Where each volume is on this machine, by its name.
    volumes: dict[str, Path]

    def execute(self, *words: str) -> str:
        return output_of(self.sandbox.command(list(words)))


class Kubelet:
    def __init__(
        self, workspace: Workspace, binary: Path, manifests: dict[str, Tree], secrets: dict[str, Files]
    ) -> None:
        self.manifests = manifests
        self.secrets = secrets
        self._workspace = workspace
        self._binary = binary
        self._spec = pod_of(manifests)
        self._claims: dict[str, Path] = {}
        (self._container,) = self._spec["containers"]

    def start_pod(self, authority: Path | None = None) -> Pod:
        """Returns once its probes pass. With an authority, it must serve HTTPS."""
        image, security = read_stages()[-1].settings(), self._spec["securityContext"]
        volumes = {volume["name"]: self._make_volume(volume) for volume in self._spec["volumes"]}
        mounts = host_root(self._binary, "/usr/local/bin/weir")
        for mount in self._container["volumeMounts"]:
            mounts += bind(volumes[mount["name"]], mount["mountPath"], writable=not mount.get("readOnly"))

        environment = image.environment | {it["name"]: self._value_of(it) for it in self._container["env"]}
        (port,) = self._container["ports"]
        expect_equal("the pod's address", environment["WEIR_LISTEN"], f"0.0.0.0:{port['containerPort']}")
        # The one departure from the manifests: these pods share the machine's network.
        client = Client(claim_port(), authority)
        environment["WEIR_LISTEN"] = f"{HOST}:{client.port}"

        user, group = security["runAsUser"], security["runAsGroup"]
        mounts += debug_build_needs()
        sandbox = Sandbox(mounts, user, group, environment, image.directory, [security["fsGroup"]])
        command = self._container.get("command", image.entrypoint) + self._container["args"]
        server = sandbox.serve(self._workspace, command, client)
        for name in "startupProbe", "livenessProbe", "readinessProbe":
            probe = self._container[name]["httpGet"]
            expect_equal(f"the port of the {name}", probe["port"], port["name"])
            expect_equal(f"the scheme of the {name}", probe["scheme"], "HTTPS" if authority else "HTTP")
            # Any other path under the base path answers 200 too, with the app's page.
            kind = client.ask(probe["path"]).headers.get_content_type()
            expect(kind != "text/html", f"the {name} asks for a page of the app")
        return Pod(sandbox, server, client, volumes)

    def expect_route(self, service_port: str) -> None:
        targets = {port["name"]: port["targetPort"] for port in self.manifests["Service"]["spec"]["ports"]}
        expect_equal(
            f"the target of {service_port}", targets.get(service_port), self._container["ports"][0]["name"]
        )

    def _value_of(self, variable: Tree) -> str:
        if "value" in variable:
            return str(variable["value"])
        reference = variable["valueFrom"]["secretKeyRef"]
        return self.secrets[reference["name"]][reference["key"]]

    def _make_volume(self, volume: Tree) -> Path:
        match volume:
            case {"emptyDir": _}:
                return self._folder(0o2777)
            case {"persistentVolumeClaim": {"claimName": name}}:
                expect_equal("the claim", name, self.manifests["PersistentVolumeClaim"]["metadata"]["name"])
                if name not in self._claims:
                    self._claims[name] = self._folder(0o2775)
                return self._claims[name]
            case {"configMap": {"name": name}}:
                expect_equal("the ConfigMap", name, self.manifests["ConfigMap"]["metadata"]["name"])
                return self._project(self.manifests["ConfigMap"]["data"])
            case {"secret": {"secretName": name}}:
                return self._project(self.secrets[name])
            case {"projected": {"sources": sources}}:
                files: Files = {}
                for secret in (source["secret"] for source in sources):
                    files |= {
                        item["path"]: self.secrets[secret["name"]][item["key"]] for item in secret["items"]
                    }
                return self._project(files)
        raise RigError(f"this check does not know the volume {volume}")

    def _folder(self, mode: int) -> Path:
        """A volume belongs to root, and the pod gets at it only through its fsGroup."""
        folder = Path(tempfile.mkdtemp(dir=self._workspace.directory))
        give_away(folder, 0, self._spec["securityContext"]["fsGroup"], mode)
        return folder

    def _project(self, files: Files) -> Path:
        """Each name is a link through ..data, which a kubelet swaps to change them all at once."""
        folder = self._folder(0o2755)
        (folder / "..first").mkdir()
        (folder / "..data").symlink_to("..first")
        for name, text in files.items():
            (folder / "..first" / name).write_text(text)
            (folder / name).symlink_to(f"..data/{name}")
        return folder
