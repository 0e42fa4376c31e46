"""Takes the debug build's path, and then the parts to check."""

import contextlib
import os
import signal
import sys
import time
from pathlib import Path

from deployment_check import chart, image, unit
from deployment_check.checking import expect
from weir_rig.errors import RigError
from weir_rig.processes import Workspace


def check(part: str, debug_build: Path) -> None:
    given = Path(name).resolve() if (name := os.environ.get("WEIR_BINARY")) else None
    binary = given or debug_build
    if given or part != "image":
        expect(binary.is_file(), f"there is no {binary}. Build it, or set WEIR_BINARY")
    with contextlib.closing(Workspace()) as workspace:
        if part == "image":
            image.check(workspace, given)
        else:
            {"chart": chart.check, "unit": unit.check}[part](workspace, binary)


def main() -> None:
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    os.umask(0o022)
    debug_build, *parts = sys.argv[1:]
    for part in parts:
        began = time.monotonic()
        print(f"The {part}", flush=True)
        try:
            check(part, Path(debug_build))
        except RigError as error:
            sys.exit(f"error: {error}")
        print(f"  passed in {time.monotonic() - began:.0f} s", flush=True)


main()
