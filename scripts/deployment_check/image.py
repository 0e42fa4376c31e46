"""Carries out the Dockerfile's instructions, and starts Weir in the result."""

import os
import re
import shutil
from pathlib import Path

from deployment_check.checking import attempt, expect, expect_equal, output_of, report
from deployment_check.context import copy_context
from deployment_check.debian import unpack_root
from deployment_check.dockerfile import Settings, Stage, read_stages
from deployment_check.sandbox import SEARCH_PATH, Sandbox, bind, debug_build_needs
from deployment_check.web import Client
from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace

RELEASE_BUILD = "cargo build --locked --release"
KERBEROS_LIBRARY = "libgssapi_krb5.so.2"


def inside(root: Path, settings: Settings, path: str = ".") -> Path:
    return root / os.path.normpath(Path(settings.directory, path)).lstrip("/")


def has_kerberos(root: Path) -> bool:
    return any((root / "usr/lib").rglob(KERBEROS_LIBRARY))


class Build:
    def __init__(self, workspace: Workspace, binary: Path | None) -> None:
        self._workspace = workspace
        self._binary = binary
        self._roots: dict[str, Path] = {}

    def begin(self, stage: Stage) -> Path:
        root = self._roots[stage.name] = self._workspace.directory / f"stage-{stage.name}"
        if rust := re.fullmatch(r"rust:([\d.]+)-\w+", stage.base):
            version = output_of(["rustc", "--version"]).split()[1]
            report(f"FROM {stage.base}: this machine stands in, with Rust {version}")
            if not f"{version}.".startswith(f"{rust[1]}."):
                report(f"warning: so nothing here shows that Rust {rust[1]} will do")
            root.mkdir()
        elif debian := re.fullmatch(r"debian:(\w+)-slim", stage.base):
            report(f"FROM {stage.base}: debootstrap's minimal root stands in")
            unpack_root(self._workspace, debian[1], root)
        else:
            raise RigError(f"this check has nothing to stand in for {stage.base}")
        return root

    def carry_out(self, stage: Stage, steps: list[tuple[str, str]], settings: Settings) -> None:
        root = self._roots[stage.name]
        for instruction, text in steps:
            report(f"{instruction} {' '.join(text.split())}")
            if instruction == "COPY":
                self._copy(root, settings, text)
            elif instruction == "RUN":
                expect(settings.user == 0 and text[0] not in "-[", "this check runs only a shell, as root")
                run = self._run_on_host if stage.base.startswith("rust:") else self._run_in_root
                run(root, settings, text)
            else:
                settings.apply(instruction, text)
                inside(root, settings).mkdir(parents=True, exist_ok=True)

    def _copy(self, root: Path, settings: Settings, text: str) -> None:
        match text.split():
            case [".", target]:
                folder = inside(root, settings, target)
                if folder.exists():
                    folder.rmdir()
                copy_context(folder)
            case [origin, source, target] if origin.startswith("--from="):
                file = inside(self._roots[origin.removeprefix("--from=")], Settings(), source)
                expect(file.is_file(), f"that stage left no {source}")
                place = inside(root, settings, target + file.name if target.endswith("/") else target)
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, place)
            case _:
                raise RigError(f"this check does not know COPY {text}")

    def _run_on_host(self, root: Path, settings: Settings, text: str) -> None:
        folder = inside(root, settings)
        if self._binary and text == RELEASE_BUILD:
            report("  replaced by `cargo metadata` in the context, and WEIR_BINARY")
            host = output_of(["rustc", "--print", "host-tuple"]).strip()
            text = f"cargo metadata --locked --offline --format-version 1 --filter-platform {host} >/dev/null"
            (folder / "target/release").mkdir(parents=True)
            (folder / "target/release/weir").symlink_to(self._binary)
        variables = [f"{name}={value}" for name, value in settings.environment.items()]
        shell = ["env", "--unset=CARGO_TARGET_DIR", f"--chdir={folder}", *variables, "sh", "-c", text]
        self._workspace.run("RUN", shell)

    def _run_in_root(self, root: Path, settings: Settings, text: str) -> None:
        line = ["bwrap", "--bind", str(root), "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"]
        for path in "/etc/hosts", "/etc/resolv.conf":
            line += ["--ro-bind-try", path, path]
        line += ["--die-with-parent", "--chdir", settings.directory, "--clearenv"]
        proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
        for name, value in {"PATH": SEARCH_PATH, **proxies, **settings.environment}.items():
            line += ["--setenv", name, value]
        self._workspace.run("RUN", [*line, "sh", "-c", text])


def container(root: Path, settings: Settings, port: int, needs: list[str]) -> Sandbox:
    listen = settings.environment["WEIR_LISTEN"]
    expect_equal("the list of exposed addresses", [f"0.0.0.0:{it}" for it in settings.ports], [listen])
    environment = {**settings.environment, "WEIR_LISTEN": f"{HOST}:{port}"}
    mounts = ["--bind", str(root), "/", *needs]
    return Sandbox(mounts, settings.user, settings.group, environment, settings.directory)


def start_bare(workspace: Workspace, root: Path, settings: Settings, needs: list[str]) -> None:
    expect(not has_kerberos(root), f"the bare root has {KERBEROS_LIBRARY}, so starting there proves nothing")
    client = Client(claim_port())
    sandbox = container(root, settings, client.port, needs)
    for volume in settings.volumes:
        sandbox.mounts += ["--perms", "0777", "--tmpfs", volume]
    server = sandbox.serve(workspace, settings.entrypoint + settings.arguments, client)
    client.ask("/readyz")
    server.stop()
    report(f"  Weir starts here, before any package is added, and without {KERBEROS_LIBRARY}")


def start_finished(workspace: Workspace, root: Path, settings: Settings, needs: list[str]) -> None:
    client = Client(claim_port())
    sandbox = container(root, settings, client.port, needs)
    for number, volume in enumerate(settings.volumes):
        # A new volume starts as a copy of the image's folder, with its owner and mode.
        copy = str(workspace.directory / f"volume-{number}")
        workspace.run("cp", ["cp", "--archive", str(inside(root, settings, volume)), copy])
        sandbox.mounts += bind(copy, volume, writable=True)
    server = sandbox.serve(workspace, settings.entrypoint + settings.arguments, client)
    client.ask("/readyz")
    client.load_app("/")
    expect("/recover#" in output_of(sandbox.command(["weir", "recover-admin"])), "there is no sign-in link")
    server.stop()
    report(f"Weir serves as user {settings.user}, with a read-only root, and stops on SIGTERM")

    # The loader only warns when it can't load such a library, or one that it needs.
    sandbox.environment["LD_PRELOAD"] = KERBEROS_LIBRARY
    loaded = attempt(sandbox.command(["weir", "--version"]))
    expect(loaded.returncode == 0 and not loaded.stderr, f"Kerberos can't be loaded: {loaded.stderr}")
    expect((root / "etc/ssl/certs/ca-certificates.crt").is_file(), "the image trusts no authority")
    report(f"The image has the public authorities, and {KERBEROS_LIBRARY} loads")


def check(workspace: Workspace, binary: Path | None) -> None:
    *earlier, final = read_stages()
    build = Build(workspace, binary)
    for stage in earlier:
        build.begin(stage)
        build.carry_out(stage, stage.steps, Settings())

    needs = debug_build_needs() if binary else []
    root, settings = build.begin(final), Settings()
    first_run = [instruction for instruction, _ in final.steps].index("RUN")
    build.carry_out(final, final.steps[:first_run], settings)
    # A copy, because mounting leaves folders behind that the image's own steps must make.
    bare = workspace.directory / "bare"
    workspace.run("cp", ["cp", "--archive", "--link", str(root), str(bare)])
    start_bare(workspace, bare, final.settings(), needs)
    build.carry_out(final, final.steps[first_run:], settings)
    start_finished(workspace, root, settings, needs)
