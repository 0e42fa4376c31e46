"""Finds the servers that the system's packages install."""

import shutil

from weir_rig.errors import RigError


def find_server(name: str) -> str:
    # Debian's are in a directory that only root has on its path.
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    raise RigError(f"{name} is not installed")
