"""A minimal Debian root, which stands in for Debian's slim image."""

import fcntl
import shutil
from pathlib import Path

from deployment_check.checking import attempt, report
from weir_rig.cache import cache_directory
from weir_rig.processes import Workspace


def mirror() -> list[str]:
    """The one that this machine's apt uses. Without one, debootstrap has a default."""
    return attempt(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).stdout.split()[:1]


def unpack_root(workspace: Workspace, release: str, destination: Path) -> None:
    cached = cache_directory("debian") / release
    with (cache_directory("locks") / "debian").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not cached.exists():
            report(f"making a root of Debian {release}, once")
            draft = cached.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            # Its mounts then end with it, even if it is interrupted.
            private = ["unshare", "--mount", "debootstrap", "--variant=minbase"]
            workspace.run("debootstrap", [*private, release, str(draft), *mirror()])
            for folder in "var/cache/apt/archives", "var/lib/apt/lists":
                shutil.rmtree(draft / folder)
                (draft / folder).mkdir()
            draft.rename(cached)
    workspace.run("cp", ["cp", "--archive", "--reflink=auto", str(cached), str(destination)])
