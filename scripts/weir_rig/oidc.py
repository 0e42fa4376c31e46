"""Runs the browser tests' OpenID provider by itself. It speaks the line protocol on its own."""

import hashlib
from pathlib import Path

from weir_rig.cache import cached
from weir_rig.processes import Workspace

BROWSER_TESTS = Path(__file__).resolve().parents[2] / "tests/browser"
PACKAGES = BROWSER_TESTS / "node_modules"
TSC_OPTIONS = "--ignoreConfig --noCheck --target es2023 --module nodenext --rewriteRelativeImportExtensions"


def oidc_command(workspace: Workspace) -> list[str]:
    sources = sorted(BROWSER_TESTS.glob("support/oidc*.ts"))

    def translate(directory: Path) -> None:
        # Node 20 does not run TypeScript.
        tsc = [str(PACKAGES / ".bin/tsc"), *TSC_OPTIONS.split(), "--outDir", str(directory)]
        workspace.run("tsc", [*tsc, *map(str, sources)])
        (directory / "package.json").write_text('{"type": "module"}')
        (directory / "node_modules").symlink_to(PACKAGES)

    identity = hashlib.sha256(b"".join([bytes(PACKAGES), *(source.read_bytes() for source in sources)]))
    return ["node", str(cached("oidc", identity.hexdigest()[:16], translate) / "oidc-main.js")]
