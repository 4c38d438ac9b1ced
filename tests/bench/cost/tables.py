"""Figures, and the Markdown that they are printed in."""

import os
import platform
import re
import statistics
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {' '.join(platform.libc_ver())}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def paragraph(text: str) -> None:
    print(textwrap.fill(" ".join(text.split()), 100, break_on_hyphens=False), end="\n\n")


def table(title: str, method: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    paragraph(method)
    print("| " + " | ".join(columns) + " |\n|" + "---|" * len(columns))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def target(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else '**missed**'}"


def spread(samples: Sequence[float], unit: float = 1, digits: int = 1) -> str:
    """The median, and half the distance between the quartiles."""
    low, median, high = statistics.quantiles(samples, n=4, method="inclusive")
    return f"{median / unit:,.{digits}f} ± {(high - low) / 2 / unit:,.{digits}f}"
