"""Checks the relative links of the docs, and their anchors as GitHub makes them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from deployment_check.checking import CHECKOUT, expect, report
from guides_check.markdown import Line, parts_of

CODE = re.compile(r"`[^`]*`")
# The end of an inline link or image, or a link's definition.
TARGET = re.compile(r"\]\(<?([^)>\s]+)|^\[[^\]]+\]:\s+(\S+)")
HEADING = re.compile(r"#{1,6} +(.*)")
LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")


def prose_of(page: Path) -> list[Line]:
    return [part for part in parts_of(page) if isinstance(part, Line)]


@cache
def anchors_of(page: Path) -> set[str]:
    titles = (LINK.sub(r"\1", found[1]) for line in prose_of(page) if (found := HEADING.fullmatch(line.text)))
    counts = Counter(re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-") for title in titles)
    return {f"{name}-{repeat}" if repeat else name for name in counts for repeat in range(counts[name])}


def relative_links(page: Path) -> Iterator[tuple[str, str]]:
    for line in prose_of(page):
        for inline, defined in TARGET.findall(CODE.sub("", line.text)):
            if not urlsplit(target := inline or defined).scheme:
                yield line.place, target


def fault_of(page: Path, target: str) -> str | None:
    path, _, anchor = unquote(target).partition("#")
    file = (page.parent / path).resolve() if path else page
    if not (file.is_relative_to(CHECKOUT) and file.exists()):
        return "there is no such file"
    if anchor and file.suffix == ".md" and anchor not in anchors_of(file):
        return "the page has no such heading"
    return None


def check() -> None:
    pages = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])
    links = [(page, place, target) for page in pages for place, target in relative_links(page)]
    faults = [f"{place}: {target}: {why}" for page, place, target in links if (why := fault_of(page, target))]
    expect(not faults, "\n".join(["these links are broken:", *faults]))
    report(f"{len(links)} links in {len(pages)} pages resolve")
