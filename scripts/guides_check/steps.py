"""Reads what a guide tells its reader to do. `scripts/check-guides --help` explains the marks."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from deployment_check.checking import expect
from guides_check.markdown import Block, Line, parts_of
from weir_rig.errors import RigError

MARKS = re.compile(r"\s*<!-- check: (.*) -->")
NOT_RUN = "not run, because "
# What differs from one demo to the next: an ellipsis, or a number of two or more digits.
VARYING = re.compile(r"( ?… ?|\d[\d,.]*\d)")
ANY_NUMBER_BUT_ZERO = r"(?=[\d,.]*[1-9])\d[\d,.]*"


@dataclass
class Step:
    block: Block
    exit_code: int = 0
    eventually: bool = False
    keeps_running: bool = False
    setup: bool = False
    file: str | None = None
    why_not_run: str | None = None
    shows: list[str] = field(default_factory=list)

    @property
    def is_run(self) -> bool:
        return not self.file and not self.why_not_run

    def missing_from(self, output: str) -> str | None:
        """Gives the first line that the guide shows and the output lacks."""
        lines = iter(output.splitlines())
        for shown in self.shows:
            pattern = pattern_of(shown)
            if not any(pattern.search(" ".join(line.split())) for line in lines):
                return shown
        return None


def pattern_of(shown: str) -> re.Pattern[str]:
    pieces = VARYING.split(" ".join(shown.split()))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [".*" if "…" in piece else ANY_NUMBER_BUT_ZERO for piece in pieces[1::2]]
    return re.compile(rf"(?<!\S){''.join(pieces)}(?!\S)")


def marked(block: Block, marks: str) -> Step:
    step = Step(block)
    if marks.startswith(NOT_RUN):
        step.why_not_run = marks.removeprefix(NOT_RUN).strip()
        expect(step.why_not_run, f"{block.place}: the mark gives no reason")
        return step
    for mark in filter(None, marks.split(",")):
        match mark.split():
            case ["exits", code] if code.isdigit():
                step.exit_code = int(code)
            case ["eventually"]:
                step.eventually = True
            case ["keeps", "running"]:
                step.keeps_running = True
            case ["setup"]:
                step.setup = True
            case ["file", name]:
                step.file = name
            case _:
                raise RigError(f"{block.place}: {mark.strip()!r} is not a mark")
    expect(step.file or block.language == "sh", f"{block.place}: the block is neither run nor marked")
    return step


def steps_of(page: Path) -> list[Step]:
    steps: list[Step] = []
    marks = ""
    for part in parts_of(page):
        if isinstance(part, Line):
            expect(not marks, f"{part.place}: a code block must follow the mark on the line before")
            marks = found[1] if (found := MARKS.fullmatch(part.text)) else ""
            continue
        if part.language == "text" and not marks:
            has_command = steps and steps[-1].is_run and not steps[-1].shows
            expect(has_command, f"{part.place}: the output follows no block that is run")
            steps[-1].shows = [line for line in part.text.splitlines() if line.strip(" …")]
        else:
            steps.append(marked(part, marks))
        marks = ""
    for index, step in enumerate(steps):
        if step.file:
            is_used = any(later.is_run and step.file in later.block.text for later in steps[index:])
            expect(is_used, f"{step.block.place}: no command that is run uses {step.file}")
        if step.keeps_running:
            expect(step.shows, f"{step.block.place}: show what the server prints once it is ready")
    return steps
