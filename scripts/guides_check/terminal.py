"""Does what a reader does: saves a guide's files, and pastes its commands into one shell."""

import re
import shlex
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from guides_check.steps import Step
from weir_rig.errors import NotYet, RigError
from weir_rig.processes import Child, Workspace
from weir_rig.waiting import eventually

BASH = ["bash", "-e", "-u", "-o", "pipefail", "-c"]
ASSIGNED = re.compile(r"\b([A-Za-z_]\w*)=")
# Longer than any wait that a guide asks for.
TIMEOUT_SECONDS = 300


@dataclass
class Terminal:
    workspace: Workspace
    directory: Path
    environment: dict[str, str]
    # Each block has a shell of its own, so these declarations carry its variables to the next.
    declarations: str = ""
    servers: list[Child] = field(default_factory=list)

    def follow(self, step: Step) -> None:
        try:
            if step.file:
                (self.directory / step.file).write_text(step.block.text)
            elif step.keeps_running:
                self._start(step)
            elif step.eventually:
                eventually("the block to pass", lambda: self._run(step))
            elif step.is_run:
                self._run(step)
        except (NotYet, RigError, subprocess.TimeoutExpired) as error:
            raise RigError(f"{step.block.place}:\n{step.block.text}\n{error}") from error

    def close(self) -> None:
        while self.servers:
            self.servers.pop().stop(signal.SIGTERM)

    def _command(self, script: str) -> list[str]:
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        isolated = ["env", "--ignore-environment", f"--chdir={self.directory}", *variables]
        return [*isolated, *BASH, self.declarations + script]

    def _run(self, step: Step) -> None:
        saved = self.workspace.write("declarations", "")
        names = " ".join(ASSIGNED.findall(step.block.text)) or "PATH"
        save = f"declare -p {names} >{shlex.quote(str(saved))} 2>/dev/null || true"
        result = subprocess.run(
            self._command(f"trap {shlex.quote(save)} EXIT\n{step.block.text}"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        if result.returncode != step.exit_code:
            raise NotYet(f"It exited with {result.returncode}, not {step.exit_code}:\n{result.stdout}")
        if missing := step.missing_from(result.stdout):
            raise NotYet(f"Its output lacks the line {missing!r}:\n{result.stdout}")
        self.declarations += saved.read_text()

    def _start(self, step: Step) -> None:
        server = self.workspace.start("server", self._command(step.block.text))
        self.servers.append(server)
        server.wait_until(
            "the output that the guide shows",
            lambda: not step.missing_from(server.log.read_text(errors="replace")),
        )
