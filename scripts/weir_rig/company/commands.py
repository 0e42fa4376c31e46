"""The commands of scripts/rig that run a company's servers."""

import argparse
from collections.abc import Callable

from weir_rig.serving import Server


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    pass


def server_for(given: argparse.Namespace) -> Server | None:
    return None
