"""Reads survivors.txt, whose own comment gives its form."""

from collections.abc import Collection
from pathlib import Path

PATH = Path(__file__).with_name("survivors.txt")
KINDS = ("equivalent", "allowed", "out of reach")


def read_explanations(names: Collection[str]) -> dict[str, str]:
    """Gives each explained mutant's kind, by name. An entry that fits no mutant is an error."""
    kinds: dict[str, str] = {}
    for paragraph in PATH.read_text().split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith("#")]
        if not lines:
            continue
        kind, _, reason = lines[0].partition(": ")
        listed = [line.strip() for line in lines if line.startswith(" ")]
        if kind not in KINDS or not reason or not listed:
            raise SystemExit(f"{PATH.name} needs a kind, a reason and mutants at: {lines[0]}")
        for name in listed:
            if name not in names or name in kinds:
                raise SystemExit(f"{PATH.name} has a stale or repeated entry: {name}")
            kinds[name] = kind
    return kinds
