"""Runs Weir as a container would: with its own read-only root, a user that is not root, and no privileges."""

import contextlib
import os
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from deployment_check.checking import CHECKOUT, expect, expect_equal
from deployment_check.web import Client
from weir_rig.errors import RigError
from weir_rig.processes import Child, Workspace

IS_ROOT = os.geteuid() == 0
SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
STOP_SECONDS = 30


def give_away(path: Path, user: int, group: int, mode: int) -> None:
    """Without root there is only one user, whom the sandbox shows under other ids."""
    if IS_ROOT:
        os.chown(path, user, group)
    path.chmod(mode)


def bind(source: Path | str, target: str, *, writable: bool = False) -> list[str]:
    """Left to itself, bubblewrap makes the folders above a mount for root alone."""
    return ["--dir", str(Path(target).parent), "--bind" if writable else "--ro-bind", str(source), target]


def host_root(binary: Path, place: str) -> list[str]:
    """This machine's programs and libraries, with Weir at the given place under /usr/local."""
    mounts = []
    for path in "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/ssl/certs":
        mounts += bind(path, path) if Path(path).exists() else []
    return [*mounts, "--tmpfs", "/usr/local", *bind(binary, place), "--remount-ro", "/usr/local"]


def debug_build_needs() -> list[str]:
    """A debug build reads its style sheets from the checkout, by way of its crate's folder."""
    folders = [str(CHECKOUT / name) for name in ("api/assets", "frontend/assets", "frontend/styles")]
    return [word for folder in folders for word in bind(folder, folder)]


@dataclass
class Sandbox:
    # As bubblewrap's arguments.
    mounts: list[str]
    user: int
    group: int
    environment: dict[str, str]
    directory: str = "/"
    more_groups: list[int] = field(default_factory=list)

    def command(self, words: list[str]) -> list[str]:
        line = ["bwrap", *self.mounts, "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/"]
        line += ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--chdir", self.directory, "--clearenv"]
        for name, value in {"PATH": SEARCH_PATH, **self.environment}.items():
            line += ["--setenv", name, value]
        if not IS_ROOT:
            return [*line, "--unshare-user", "--uid", str(self.user), "--gid", str(self.group), *words]
        groups = ",".join(map(str, [self.group, *self.more_groups]))
        line += ["setpriv", f"--reuid={self.user}", f"--regid={self.group}", f"--groups={groups}"]
        return [*line, "--bounding-set=-all", "--inh-caps=-all", "--pdeathsig=keep", *words]

    def serve(self, workspace: Workspace, words: list[str], client: Client) -> "Server":
        child = workspace.start("weir", self.command(words))
        child.wait_until("its port", client.is_listening)
        server = Server(child)
        server.expect_confinement()
        return server


class Server:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._process = process_under(child.process.pid)

    def expect_confinement(self) -> None:
        status = dict(line.split(":\t", 1) for line in (self._process / "status").read_text().splitlines())
        expect("0" not in status["Uid"].split(), "Weir runs as root")
        expect_equal("the set of Weir's capabilities", int(status["CapEff"], 16), 0)
        mounts = [line.split() for line in (self._process / "mountinfo").read_text().splitlines()]
        options_of_root = [mount[5] for mount in mounts if mount[4] == "/"][-1]
        expect("ro" in options_of_root.split(","), "Weir's root is writable")

    def stop(self) -> None:
        """As the first process of a container, Weir gets only the signals that it handles."""
        os.kill(int(self._process.name), signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.process.wait(STOP_SECONDS)
        if self._child.process.returncode != 0:
            raise self._child.failure("did not stop cleanly on SIGTERM")


def process_under(parent: int) -> Path:
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{parent}\n" in status.read_text():
                return status.parent
    raise RigError("the sandbox has no process")
