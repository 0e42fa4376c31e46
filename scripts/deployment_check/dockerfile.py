"""Reads deploy/Dockerfile, and refuses whatever these checks could not carry out faithfully."""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from deployment_check.checking import DEPLOY, expect
from weir_rig.errors import RigError


@dataclass
class Settings:
    """What holds at one point of a stage, and at its end for the image."""

    directory: str = "/"
    environment: dict[str, str] = field(default_factory=dict)
    user: int = 0
    group: int = 0
    volumes: list[str] = field(default_factory=list)
    ports: list[int] = field(default_factory=list)
    entrypoint: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)

    def apply(self, instruction: str, text: str) -> None:
        expect("$" not in text, f"this check does not expand variables: {instruction} {text}")
        match instruction:
            case "WORKDIR":
                self.directory = str(PurePosixPath(self.directory, text))
            case "ENV":
                self.environment.update(dict(pair.split("=", 1) for pair in shlex.split(text)))
            case "USER":
                self.user, self.group = map(int, text.split(":"))
            case "VOLUME":
                self.volumes += text.split()
            case "EXPOSE":
                self.ports += map(int, text.split())
            case "ENTRYPOINT":
                self.entrypoint = json.loads(text)
            case "CMD":
                self.arguments = json.loads(text)
            case _:
                raise RigError(f"this check does not know the instruction {instruction}")


@dataclass
class Stage:
    base: str
    name: str
    steps: list[tuple[str, str]] = field(default_factory=list)

    def settings(self) -> Settings:
        settings = Settings()
        for instruction, text in self.steps:
            if instruction not in ("RUN", "COPY"):
                settings.apply(instruction, text)
        return settings


def read_stages() -> list[Stage]:
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    code = "\n".join(line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    stages: list[Stage] = []
    for line in code.replace("\\\n", "").splitlines():
        match line.split():
            case ["FROM", base]:
                stages.append(Stage(base, str(len(stages))))
            case ["FROM", base, "AS", name]:
                stages.append(Stage(base, name))
            case [instruction, *_] if stages:
                stages[-1].steps.append((instruction, line.removeprefix(instruction).strip()))
            case _:
                raise RigError(f"this check does not know the line: {line}")
    for stage in stages:
        stage.settings()
    return stages
