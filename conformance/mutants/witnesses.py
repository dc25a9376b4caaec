"""Searches for the frozen vectors that would kill mutants of the portable maths."""

import subprocess
import tempfile
from pathlib import Path

from building import HERE, Tree
from mutations import Mutant

PROBES = [HERE / "witness/probes.c", HERE / "witness/edges.c"]


def build_probes(tree: Tree, repaired: bool) -> Path:
    options = ["-DREPAIRED"] if repaired else []
    return tree.link("probes", [tree.compile(source, "-O2", *options) for source in PROBES])


def print_witnesses(finder: Path, mutants: list[Mutant], ranges: str, seconds: float) -> None:
    for mutant in mutants:
        print(f"# {mutant.name}", flush=True)
        repaired = "dlrand_repair" in mutant.name
        with tempfile.TemporaryDirectory() as folder:
            original = build_probes(Tree(Path(folder, "original")), repaired)
            altered = build_probes(Tree(Path(folder, "altered"), mutant), repaired)
            name = "sqrt" if repaired else mutant.path.stem.partition("_")[0]
            subprocess.run([finder, original, altered, ranges, str(seconds), name], check=True)
