"""A region is the lines between two marker comments in a file, which the script owns."""

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from tables import TableError

WIDTH = 100


class Region(NamedTuple):
    path: str
    name: str
    lines: Iterable[str]


def fill(text: str, region: Region) -> str:
    """The region's lines get the indentation of its markers."""
    name = re.escape(region.name)
    found = re.search(
        rf"^( *)\S+ BEGIN GENERATED {name}\b.*\n((?s:.*?))^.* END GENERATED", text, re.M
    )
    if not found:
        raise TableError(f"{region.path} has no markers for the region {region.name}")
    body = textwrap.indent("".join(f"{line}\n" for line in region.lines), found[1])
    return text[: found.start(2)] + body + text[found.end(2) :]


def wrap(text: str, first: str = "", rest: str | None = None, width: int = WIDTH) -> list[str]:
    """Breaks at spaces, but not at a no-break space, which then becomes a plain one."""
    lines = textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=first if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\xa0", " ") for line in lines]


def call(start: str, arguments: Iterable[str], end: str) -> list[str]:
    """A call or declaration, with its arguments lined up after `start`."""
    whole = [each.replace(" ", "\xa0") for each in arguments]
    return wrap(", ".join(whole) + end.replace(" ", "\xa0"), start, " " * len(start))
