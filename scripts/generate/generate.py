"""Writes what repeats abi/ops.toml and abi/generators.toml, between markers in committed files."""

import argparse
import sys

import for_c
import for_docs
import for_elixir
import for_python
import tomllib
from regions import fill
from tables import ROOT, TableError, read_tables


def find_changes() -> dict[str, str]:
    """The new text of each file that is stale."""
    tables = read_tables()
    texts: dict[str, str] = {}
    for writer in for_c, for_python, for_elixir, for_docs:
        for region in writer.regions(tables):
            text = texts.get(region.path) or (ROOT / region.path).read_text()
            texts[region.path] = fill(text, region)
    return {path: text for path, text in texts.items() if text != (ROOT / path).read_text()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    check = parser.parse_args().check
    try:
        changes = find_changes()
    except TableError as error:
        sys.exit(str(error))
    except tomllib.TOMLDecodeError as error:
        sys.exit(f"abi/ops.toml or abi/generators.toml is not TOML: {error}")
    if check and changes:
        sys.exit(f"Stale: {', '.join(changes)}. Run ./dev generate.")
    for path, text in changes.items():
        (ROOT / path).write_text(text)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
