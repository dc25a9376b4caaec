"""Draws dlrand_bench's ratios to MKL as a bar chart: chart.py RESULTS.json CHART.svg."""

import argparse
import json
import math
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP, ROW, HEADING = 760, 270, 60, 64, 22, 30
AHEAD, BEHIND, INK, FAINT = "#2563eb", "#d97706", "#1f2937", "#6b7280"
SMALL_CALL = "uniform float32, 16 a call"


@dataclass(frozen=True)
class Bar:
    label: str
    ratio: float
    lower: float
    upper: float


def read_groups(rows: list[dict[str, Any]]) -> dict[str, list[Bar]]:
    """The bars under each heading."""
    groups: dict[str, list[Bar]] = {}
    for row in rows:
        is_drawn = row["section"] == "philox" or row["name"] == SMALL_CALL
        if is_drawn and row["against"] == "MKL Philox":
            bar = Bar(row["name"], row["ratio"], *row["quartiles"])
            groups.setdefault("Against MKL's Philox", []).append(bar)
        elif row["section"] == "generators" and row["name"] != "bits uint32":
            label = f"{row['name']}, {row['against'].removeprefix('MKL ')}"
            bar = Bar(label, row["ratio"], *row["quartiles"])
            groups.setdefault("Against MKL's other generators", []).append(bar)
    return groups


def text(x: float, y: float, words: str, style: str = "", colour: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def draw_bar(bar: Bar, top: float, scale: float) -> list[str]:
    colour = AHEAD if bar.ratio >= 1 else BEHIND
    middle = top + ROW / 2
    return [
        text(LEFT - 8, middle + 4, bar.label, 'text-anchor="end"'),
        f'<rect x="{LEFT}" y="{top + 3}" width="{bar.ratio * scale:.1f}" height="{ROW - 6}" '
        f'fill="{colour}"/>',
        line(LEFT + bar.lower * scale, middle, LEFT + bar.upper * scale, middle, INK),
        text(LEFT + max(bar.upper, 1) * scale + 6, middle + 4, f"{bar.ratio:.2f}\u00d7"),
    ]


def draw(results: dict[str, Any], groups: dict[str, list[Bar]]) -> str:
    most = math.ceil(max(bar.upper for bars in groups.values() for bar in bars))
    scale = (WIDTH - LEFT - RIGHT) / most
    title = "dlrand's speed as a multiple of MKL's, on one thread"
    setting = f"{results['device']}, {results['compiler']}, MKL {results['mkl'].split(',')[0]}."
    parts = [
        text(16, 26, title, 'font-size="16" font-weight="bold"'),
        text(
            16, 46, f"{setting} 256 Ki elements unless stated; lines span the quartiles.", "", FAINT
        ),
    ]
    top = TOP - 8
    for heading, bars in groups.items():
        parts.append(text(16, top + HEADING - 8, heading, 'font-weight="bold"'))
        top += HEADING
        for bar in bars:
            parts += draw_bar(bar, top, scale)
            top += ROW
    parts.append(line(LEFT + scale, TOP + HEADING - 12, LEFT + scale, top + 4, INK))
    for tick in range(most + 1):
        parts.append(
            text(LEFT + tick * scale, top + 20, f"{tick}\u00d7", 'text-anchor="middle"', FAINT)
        )
    height = top + 34
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" role="img">',
            f"<title>{escape(title)}</title>",
            f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#ffffff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_text(encoding="utf-8"))
    groups = read_groups(results["rows"])
    if not groups:
        raise SystemExit(f"{arguments.results} has no ratio to MKL, so there is nothing to draw.")
    arguments.chart.write_text(draw(results, groups), encoding="utf-8")


if __name__ == "__main__":
    main()
