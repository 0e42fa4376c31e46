"""Child processes and temporary files that never outlive the rig."""

import contextlib
import ctypes
import os
import pwd
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from weir_rig.errors import RigError
from weir_rig.waiting import wait_until

PR_SET_PDEATHSIG = 1
LOG_TAIL_LINES = 40
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def raise_open_file_limit() -> None:
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if ceiling == resource.RLIM_INFINITY else ceiling
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


@dataclass
class Child:
    name: str
    process: subprocess.Popen[bytes]
    log: Path
    kill_signal: signal.Signals
    frozen: bool = False

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def failure(self, reason: str) -> RigError:
        tail = self.log.read_text(errors="replace").splitlines()[-LOG_TAIL_LINES:]
        return RigError("\n".join([f"{self.name}: {reason}. Its log ends:", *tail]))

    def wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        """Waits for something that this process brings about, and shows its log if it does not."""
        try:
            wait_until(what, lambda: not self.running or holds())
        except RigError as error:
            raise self.failure(str(error)) from error
        if not self.running:
            raise self.failure(f"exited with status {self.process.returncode}")

    def send(self, number: signal.Signals) -> None:
        if self.running:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)

    def freeze(self) -> None:
        if self.running and not self.frozen:
            self.send(signal.SIGSTOP)
            os.waitpid(self.process.pid, os.WUNTRACED)
            self.frozen = True

    def thaw(self) -> None:
        self.send(signal.SIGCONT)
        self.frozen = False

    def stop(self, number: signal.Signals) -> None:
        self.send(number)
        try:
            self.process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            self.send(signal.SIGKILL)
            self.process.wait()

    def kill(self) -> None:
        self.stop(self.kill_signal)


class Workspace:
    """A temporary directory and the processes that work in it."""

    def __init__(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="weir-rig-"))
        self._children: list[Child] = []
        self._lock = threading.Lock()
        self._closed = False

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_text(text)
        return path

    def start(
        self,
        name: str,
        command: list[str],
        *,
        user: pwd.struct_passwd | None = None,
        kill_signal: signal.Signals = signal.SIGKILL,
    ) -> Child:
        """Linux kills the child when the calling thread ends, so call this from one that lasts."""

        def die_with_parent() -> None:
            if _prctl:
                _prctl(PR_SET_PDEATHSIG, int(kill_signal))

        with self._lock:
            if self._closed:
                raise RigError("the rig is stopping")
            log = self.directory / f"{len(self._children)}-{name}.log"
            with log.open("wb") as output:
                process = subprocess.Popen(
                    command,
                    cwd=self.directory,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                    preexec_fn=die_with_parent,
                    user=user.pw_uid if user else None,
                    group=user.pw_gid if user else None,
                    extra_groups=[] if user else None,
                )
            self._children.append(Child(name, process, log, kill_signal))
            return self._children[-1]

    def run(self, name: str, command: list[str], *, user: pwd.struct_passwd | None = None) -> None:
        finish(self.start(name, command, user=user))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for child in reversed(self._children):
            child.kill()
        shutil.rmtree(self.directory, ignore_errors=True)


def finish(child: Child) -> None:
    if status := child.process.wait():
        raise child.failure(f"exited with status {status}")
