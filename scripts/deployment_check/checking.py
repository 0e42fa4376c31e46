"""What every check needs: where things are, and how to pass or fail."""

import subprocess
from pathlib import Path

from weir_rig.errors import RigError

CHECKOUT = Path(__file__).resolve().parents[2]
DEPLOY = CHECKOUT / "deploy"


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise RigError(otherwise)


def expect_equal(what: str, found: object, wanted: object) -> None:
    expect(found == wanted, f"{what} is {found!r}, and should be {wanted!r}")


def report(fact: str) -> None:
    print(f"  {fact}", flush=True)


def attempt(command: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


def output_of(command: list[str], stdin: str = "") -> str:
    result = attempt(command, stdin)
    expect(result.returncode == 0, f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout
