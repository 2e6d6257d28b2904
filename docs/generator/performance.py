"""Draws the chart of docs/performance.md from that page's first table.

Given a file from `pixweld-bench --save`, it first updates the table with those figures.
"""

import argparse
import json
import math
import re
import statistics
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[1]
# Matches a row of the table. The groups are its name, its description, the measured cells and its target.
ROW = re.compile(r"^\| `([\w-]+)` \| (.*?) \| ((?:[\w,.× ]+ \| ){7})([\d.]+)× \|$", re.MULTILINE)
MEAN = re.compile(r"(geometric mean against NPP is )[\d.]+×")

LABELS, BARS, MARGIN, HEADING, STEP = 110, 560, 60, 44, 22
BLUE, INK, GRID = "#2a6fbb", "#222", "#ddd"


def microseconds(time: float) -> str:
    return f"{time:.1f}" if time < 99.95 else f"{time:,.0f}"


def cells_of(result: dict[str, Any]) -> list[str]:
    time, copy, arithmetic, peer = (result[key] for key in ("time", "floor", "arithmetic", "peer"))
    return [
        *map(microseconds, (time, copy, arithmetic)),
        "memory" if copy >= arithmetic else "arithmetic",
        f"{time / max(copy, arithmetic):.2f}×",
        microseconds(peer),
        f"{peer / time:.2f}×",
    ]


def with_figures(page: str, results: dict[str, dict[str, Any]]) -> str:
    mean = statistics.geometric_mean(
        results[row[1]]["peer"] / results[row[1]]["time"] for row in ROW.finditer(page)
    )
    page = ROW.sub(
        lambda row: f"| `{row[1]}` | {row[2]} | {' | '.join(cells_of(results[row[1]]))} | {row[4]}× |", page
    )
    return MEAN.sub(rf"\g<1>{mean:.2f}×", page)


def chart(page: str) -> str:
    rows = [
        (name, float(cells.split(" | ")[-2][:-1]), float(target))
        for name, _, cells, target in ROW.findall(page)
    ]
    most = math.ceil(max(max(ratio, target) for _, ratio, target in rows))
    width, bottom = LABELS + BARS + MARGIN, HEADING + STEP * len(rows)

    def x_of(ratio: float) -> int:
        return LABELS + round(BARS * ratio / most)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}" '
        f'font-family="sans-serif" font-size="13" fill="{INK}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LABELS}" y="26" font-size="15">Times as fast as NPP. A black mark is the target.</text>',
    ]
    for tick in range(1, most + 1):
        parts.append(f'<path d="M{x_of(tick)} {HEADING - 4}V{bottom}" stroke="{GRID}"/>')
        parts.append(f'<text x="{x_of(tick)}" y="{bottom + 18}" text-anchor="middle">{tick}×</text>')
    for n, (name, ratio, target) in enumerate(rows):
        top = HEADING + STEP * n
        parts += [
            f'<text x="{LABELS - 8}" y="{top + 12}" text-anchor="end">{name}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{x_of(ratio) - LABELS}" height="15" fill="{BLUE}"/>',
            f'<path d="M{x_of(target)} {top - 2}v19" stroke="#000" stroke-width="2"/>',
            f'<text x="{x_of(max(ratio, target)) + 6}" y="{top + 12}">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default=DOCS, help="the folder to write to")
    options = parser.parse_args()
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    if options.results:
        page = with_figures(
            page, {result["name"]: result for result in json.loads(options.results.read_text())}
        )
        (options.output / "performance.md").write_text(page, encoding="utf-8")
    (options.output / "performance.svg").write_text(chart(page), encoding="utf-8")


if __name__ == "__main__":
    main()
