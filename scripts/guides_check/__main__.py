"""Takes the binary's path. Without one, it checks only what needs no server."""

import contextlib
import os
import re
import signal
import sys
import time
from pathlib import Path

from deployment_check.checking import CHECKOUT, report
from guides_check import links
from guides_check.stand_ins import StandIns
from guides_check.steps import Step, steps_of
from guides_check.terminal import Terminal
from weir_rig.errors import RigError
from weir_rig.processes import Workspace

TUTORIAL = CHECKOUT / "docs/getting-started.md"
GUIDES = CHECKOUT / "docs/guides"
# These wait for the demo's groups to get into trouble, so the others run meanwhile. The guide ends the
# trouble that the tutorial shows.
LAST = [TUTORIAL, GUIDES / "consumer-is-behind.md"]
INHERITED = ["PATH", "JAVA_HOME", "LANG", "LC_ALL", "TMPDIR", "WEIR_CACHE_DIR"]
# Shorter than the demo's own, so that Weir judges the groups sooner.
HURRY = {"WEIR_SAMPLE_INTERVAL": "2s", "WEIR_STATUS_WINDOW": "30s"}


def new_directory(workspace: Workspace, name: str) -> Path:
    directory = workspace.directory / name
    directory.mkdir()
    (directory / "deploy").symlink_to(CHECKOUT / "deploy")
    return directory


def start_demo(workspace: Workspace, binary: Path, setup: list[Step]) -> Terminal:
    """Works in a likeness of the checkout, so that the real one's weir-data is left alone."""
    checkout = new_directory(workspace, "checkout")
    (checkout / "scripts").symlink_to(CHECKOUT / "scripts")
    (checkout / "target/demo").mkdir(parents=True)
    (checkout / "target/demo/weir").symlink_to(binary)
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | HURRY
    environment |= {"HOME": str(checkout), "WEIR_BINARY": str(binary), "AWS_EC2_METADATA_DISABLED": "true"}
    terminal = Terminal(workspace, checkout, environment)
    for step in setup:
        terminal.follow(step)
    return terminal


def bootstrap_of(demo: Terminal) -> str:
    if found := re.search(r"Kafka \S+ is up on (\S+)", demo.servers[0].log.read_text()):
        return found[1]
    raise RigError("the demo did not print its broker's address")


def follow_guides(workspace: Workspace, binary: Path, pages: dict[Path, list[Step]]) -> None:
    print("The demo", flush=True)
    began = time.monotonic()
    demo = start_demo(workspace, binary, [step for step in pages[TUTORIAL] if step.setup])
    report(f"started in {time.monotonic() - began:.0f} s")
    stand_ins = StandIns(workspace, bootstrap_of(demo))
    for page, steps in pages.items():
        print(page.relative_to(CHECKOUT), flush=True)
        began = time.monotonic()
        directory = new_directory(workspace, page.stem)
        terminal = Terminal(workspace, directory, dict(demo.environment), demo.declarations)
        with contextlib.closing(terminal), stand_ins.around(page.stem, terminal):
            for step in steps:
                if step.why_not_run:
                    report(f"{step.block.place} is not run, because {step.why_not_run}")
                elif not (step.setup and page == TUTORIAL):
                    terminal.follow(step)
        report(f"{sum(step.is_run for step in steps)} blocks passed in {time.monotonic() - began:.0f} s")
    demo.close()


def main() -> None:
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        print("The links", flush=True)
        links.check()
        order = [*sorted(set(GUIDES.glob("*.md")) - set(LAST)), *LAST]
        pages = {page: steps_of(page) for page in order}
        for binary in sys.argv[1:]:
            with contextlib.closing(Workspace()) as workspace:
                follow_guides(workspace, Path(binary).resolve(), pages)
    except RigError as error:
        sys.exit(f"error: {error}")


main()
