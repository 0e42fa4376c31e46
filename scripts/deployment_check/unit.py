"""Verifies the systemd unit, and starts Weir as the unit says."""

import secrets
import shlex
from pathlib import Path

from deployment_check.checking import DEPLOY, attempt, expect, expect_equal, report
from deployment_check.sandbox import Sandbox, bind, debug_build_needs, give_away, host_root
from deployment_check.web import Client, bearer
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace

UNIT = DEPLOY / "weir.service"
# One of those that DynamicUser= hands out.
USER = 61234


def read_unit() -> dict[str, str]:
    lines = UNIT.read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))


def verify(binary: Path, program: str) -> None:
    in_place = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", str(Path(program).parent)]
    result = attempt([*in_place, "--ro-bind", str(binary), program, "systemd-analyze", "verify", str(UNIT)])
    # An unknown setting is only a warning. Warnings about the machine's other units don't count.
    said = result.stdout + result.stderr
    expect(result.returncode == 0 and UNIT.name not in said, f"systemd-analyze says:\n{said}")
    report("systemd-analyze has nothing to say")


def check(workspace: Workspace, binary: Path) -> None:
    unit = read_unit()
    command = shlex.split(unit["ExecStart"])
    verify(binary, command[0])

    state = workspace.directory / "state"
    state.mkdir()
    give_away(state, USER, USER, int(unit["StateDirectoryMode"], 8))
    client, token = Client(claim_port()), secrets.token_hex(24)
    config = workspace.write("weir.yaml", f"listen: {HOST}:{client.port}\n")
    mounts = [*host_root(binary, command[0]), *debug_build_needs(), "--perms", "1777", "--tmpfs", "/tmp"]
    mounts += bind(state, f"/var/lib/{unit['StateDirectory']}", writable=True)
    mounts += bind(config, "/etc/weir/weir.yaml")
    sandbox = Sandbox(mounts, USER, USER, {"WEIR_ADMIN_TOKEN": token})

    server = sandbox.serve(workspace, command, client)
    client.ask("/readyz")
    client.ask("/metrics", bearer(token))
    server.stop()
    report("ExecStart serves from the state directory, with a read-only root, and stops on SIGTERM")

    config.write_text("no_such_key: 1\n")
    status = attempt(sandbox.command(command)).returncode
    expect_equal("the status after a mistake in weir.yaml", str(status), unit["RestartPreventExitStatus"])
    report("A mistake in weir.yaml gives the status that prevents a restart")
