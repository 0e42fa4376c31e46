"""Copies the build context: the checkout, without what .dockerignore names."""

import re
import shutil
from pathlib import Path

from deployment_check.checking import CHECKOUT, expect

WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def read_patterns() -> list[re.Pattern[str]]:
    patterns = []
    for line in map(str.strip, (CHECKOUT / ".dockerignore").read_text().splitlines()):
        if line and not line.startswith("#"):
            expect(not re.search(r"^!|[\[\\]", line), f"this check does not know the pattern {line}")
            pieces = re.split(r"(\*\*/|\*\*|\*|\?)", line.strip("/"))
            patterns.append(re.compile("".join(WILDCARDS.get(piece, re.escape(piece)) for piece in pieces)))
    return patterns


def copy_context(destination: Path) -> None:
    patterns = read_patterns()

    def ignored(folder: str, names: list[str]) -> list[str]:
        within = Path(folder).relative_to(CHECKOUT)
        return [name for name in names if any(it.fullmatch(str(within / name)) for it in patterns)]

    shutil.copytree(CHECKOUT, destination, symlinks=True, ignore=ignored)
