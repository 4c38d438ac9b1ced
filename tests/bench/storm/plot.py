"""Draws runs side by side as SVG. The page's theme is unknown, so the background is left clear and
every colour has enough contrast with both white and near-black."""

import math
from collections.abc import Iterator

from scenario import CAPACITY, LENGTH_S, OUTAGE_S, Run

INK = "#747d87"
WIDTH, HEIGHT = 890, 480
LEFT, PANEL_WIDTH, PANEL_GAP, PANEL_HEIGHT = 50, 385, 45, 150

Kind = tuple[str, str, int]  # title, colour, top
LOAD = ("Offered load: requests a second", "#d2601a", 90)
USEFUL = ("Useful throughput: jobs done a second", "#1f87c9", 300)


def text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def rule(left: float, y: float, style: str) -> str:
    return f'<path d="M{left} {y:.1f}h{PANEL_WIDTH}" stroke="{INK}" {style}/>'


def axis_step(highest: int) -> int:
    steps = (digit * 10**power for power in range(1, 6) for digit in (1, 2, 5))
    return int(next(step for step in steps if highest <= 5 * step))


def panel(left: int, kind: Kind, values: list[int], highest: int) -> Iterator[str]:
    title, colour, top = kind
    step = axis_step(highest)
    ceiling = step * math.ceil(highest / step)

    def x(second: float) -> float:
        return left + PANEL_WIDTH * second / LENGTH_S

    def y(value: float) -> float:
        return top + PANEL_HEIGHT * (1 - value / ceiling)

    yield text(left, top - 12, title, f'fill="{colour}" font-weight="bold"')
    begin, end = map(x, OUTAGE_S)
    yield f'<path d="M{begin} {top}H{end}v{PANEL_HEIGHT}H{begin}z" opacity=".15"/>'
    yield text((begin + end) / 2, top + 15, "outage", 'text-anchor="middle"')
    for value in range(0, ceiling + 1, step):
        yield rule(left, y(value), f'opacity="{0.25 if value else 1}"')
        yield text(left - 7, y(value) + 4, value, 'text-anchor="end"')
    for second in range(0, LENGTH_S + 1, 10):
        yield text(x(second), y(0) + 18, f"{second} s", 'text-anchor="middle"')
    yield rule(left, y(CAPACITY), 'stroke-dasharray="5 4"')
    yield text(left + 3, y(CAPACITY) - 5, "capacity")
    points = " ".join(f"{x(s + 0.5):.1f},{y(value):.1f}" for s, value in enumerate(values))
    yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'


def draw(runs: dict[str, tuple[str, Run]]) -> str:
    """Each title has a caption and a run. The runs share their scales."""
    most_load = max(CAPACITY, *(max(run.offered()) for _, run in runs.values()))
    most_useful = max(CAPACITY, *(max(run.useful()) for _, run in runs.values())) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'font-family="sans-serif" font-size="13" fill="{INK}" stroke-linejoin="round">',
        "<title>Offered load and useful throughput through an outage</title>",
    ]
    for column, (title, (caption, run)) in enumerate(runs.items()):
        left = LEFT + column * (PANEL_WIDTH + PANEL_GAP)
        parts += [
            text(left, 24, title, 'font-size="18" font-weight="bold"'),
            text(left, 46, caption, 'font-size="14"'),
            *panel(left, LOAD, run.offered(), most_load),
            *panel(left, USEFUL, run.useful(), most_useful),
        ]
    return "\n".join([*parts, "</svg>\n"])
