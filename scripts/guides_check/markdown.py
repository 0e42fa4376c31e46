"""Splits a Markdown file into prose and fenced code blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

from deployment_check.checking import CHECKOUT, expect

FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*(\S*).*")


@dataclass(frozen=True)
class Line:
    place: str
    text: str


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str


def parts_of(page: Path) -> list[Line | Block]:
    parts: list[Line | Block] = []
    lines = enumerate(page.read_text().splitlines(), start=1)
    for number, text in lines:
        place = f"{page.relative_to(CHECKOUT)}:{number}"
        if not (opening := FENCE.fullmatch(text)):
            parts.append(Line(place, text))
            continue
        indent = text[: opening.start(1)]
        body = ""
        for _, inner in lines:
            if inner.strip() == opening[1]:
                break
            body += inner.removeprefix(indent) + "\n"
        else:
            expect(False, f"{place}: the code block is not closed")
        parts.append(Block(place, opening[2], body))
    return parts
