"""Figures that are counted and not timed: instructions, system calls and memory."""

import os
import re
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import workloads as w
from rig import Launch, Rig, Workload
from tables import table, target

Item = TypeVar("Item")
Row = list[str]
PERCENT_LIMITS = dict.fromkeys(w.LIBCURL_GETS + w.PYTHON, 1) | dict.fromkeys(w.LIBCURL_OTHERS, 2)


class Instructions(NamedTuple):
    total: float
    in_shim: float


def in_parallel(row: Callable[[Item], Row], items: Iterable[Item]) -> Iterator[Row]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(row, items)


def count_instructions(rig: Rig, launch: Launch, name: str) -> Instructions:
    profile = rig.build / "profiles" / re.sub(r"\W+", "-", name)
    profile.parent.mkdir(exist_ok=True)
    valgrind = "valgrind -q --tool=callgrind --compress-strings=no --read-inline-info=no".split()
    command = [*valgrind, f"--callgrind-out-file={profile}", *launch.command]
    rig.run(Launch(command, launch.environment))
    total = in_shim = 0
    inside = of_callee = False
    for line in profile.read_text().splitlines():
        if line.startswith("ob="):
            inside = line.endswith("/libretrycap.so")
        elif re.match(r"[-+*\d]", line) and not of_callee:
            total += (cost := int(line.split()[1]))
            in_shim += cost * inside
        of_callee = line.startswith("calls=")
    return Instructions(total, in_shim)


def count_syscalls(rig: Rig, launch: Launch, which: str = "all") -> int:
    with tempfile.NamedTemporaryFile("r") as summary:
        rig.run(launch, ["strace", "-f", "-c", "-U", "calls", "-e", which, "-o", summary.name])
        return int(summary.read().split()[-2])


def lengths(load: Workload) -> tuple[int, int]:
    """Requests for each thread in the short run and in the long one."""
    extra = 100 if load.is_python or "/large" in load.words else 500
    return max(20 // load.threads, 2), max(20 // load.threads, 2) + max(extra // load.threads, 10)


def per_request(rig: Rig, load: Workload, capped: bool) -> Instructions:
    short, long = lengths(load)
    name = f"{load.name} {'retrycap' if capped else 'bare'}"
    few, many = (count_instructions(rig, rig.launch(load, n, capped), name) for n in (short, long))
    return Instructions(*((b - a) / ((long - short) * load.threads) for a, b in zip(few, many)))


def instruction_table(rig: Rig, title: str, method: str, loads: list[Workload]) -> None:
    baselines: dict[tuple[str, int], Instructions] = {}

    def row(load: Workload) -> Row:
        unwatched = load in (w.READ, w.WRITE)
        if not unwatched:
            rig.require_watched(load)
        if (key := (load.arguments, load.threads)) not in baselines:
            baselines[key] = per_request(rig, load, capped=False)
        bare, capped = baselines[key], per_request(rig, load, capped=True)
        added = capped.total - bare.total
        percent = 100 * max(added, capped.in_shim) / bare.total
        limit = PERCENT_LIMITS.get(load)
        goal = target(f"under {limit}%", percent < limit) if limit else ""
        figures = [f"{figure:,.0f}" for figure in (bare.total, added, capped.in_shim)]
        if unwatched:
            goal = target("under 25", added < 25)
        return [load.name, *figures, f"{percent:.2f}%" if limit else "", goal]

    columns = ["Request", "Bare", "Added", "Inside the library", "Share", "Target"]
    table(title, method, columns, in_parallel(row, loads))


def instructions(rig: Rig, rows: str) -> None:
    method = """User-space instructions per keep-alive request to nginx, `setopt` included:
        callgrind's count for a long run less that for a short one. "Added" compares whole
        processes, so it moves a little with heap layout and with how often libcurl has to wait; the
        count inside the library does not. The share is of the larger. An API POST has six headers,
        a URL of its own and a 512-byte body. The socket client does next to nothing itself, so it
        has no share."""
    loads = [*w.LIBCURL_GETS, *w.LIBCURL_OTHERS, *w.SOCKETS, w.READ, w.WRITE]
    instruction_table(rig, "Instructions", method, w.matching(rows, loads))


def python(rig: Rig, rows: str) -> None:
    method = "Per keep-alive request, by callgrind, as the difference of two run lengths."
    instruction_table(rig, "Instructions in Python", method, w.matching(rows, w.PYTHON))


def syscalls(rig: Rig, rows: str) -> None:
    def each(load: Workload, capped: bool, alone: bool) -> float:
        short, long = lengths(load)
        launches = (rig.launch(load, n, capped, alone=alone) for n in (short, long))
        which = "all" if alone else "!?poll,rt_sigaction"
        few, many = (count_syscalls(rig, launch, which) for launch in launches)
        return (many - few) / ((long - short) * load.threads)

    def row(load: Workload) -> Row:
        bare, capped = each(load, False, False), each(load, True, False)
        hooks = each(load, True, True) - each(load, False, True)
        goal = target("none", max(hooks, capped - bare) < 0.05)
        return [load.name, f"{bare:.2f}", f"{capped:.2f}", f"{round(hooks, 2) + 0:.2f}", goal]

    method = """Per request, by `strace -c`, as the difference of two run lengths. libcurl's `poll`
        and `rt_sigaction` calls vary with how soon a reply comes, so they are left out. The last
        count leaves nothing out: it is of the hooks alone, in front of stand-ins."""
    loads = [*w.LIBCURL_GETS, w.LIBCURL_OTHERS[1], w.EASY_API, w.SOCKET, w.TLS, w.RECONNECT]
    columns = ["Request", "Bare", "retrycap", "Hooks alone", "Target"]
    table("System calls", method, columns, in_parallel(row, w.matching(rows, loads)))


def start(rig: Rig, rows: str) -> None:
    def figures(load: Workload, capped: bool) -> tuple[float, int]:
        launch = Launch(["true"], rig.environment(capped, load.settings))
        if load.arguments:
            launch = rig.launch(load, 1, capped)
        name = f"start {load.name} {'retrycap' if capped else 'bare'}"
        return count_instructions(rig, launch, name).total, count_syscalls(rig, launch)

    def row(load: Workload) -> Row:
        (empty, empty_calls), (capped, calls) = figures(load, False), figures(load, True)
        ratio, added = capped / empty, calls - empty_calls
        plain = not load.arguments and not load.settings
        goal = target("1.25× and 8", ratio <= 1.25 and added <= 8) if plain else ""
        return [load.name, f"{empty:,.0f}", f"{capped:,.0f}", f"{ratio:.2f}×", f"{added:+}", goal]

    loads = [
        Workload("`true`", ""),
        Workload("`true`, shared budget, 100 sections", "", (*w.SHARED, "CONFIG=sections.ini")),
        Workload("one libcurl GET", "easy"),
        Workload("one libcurl GET, shared budget", "easy", w.SHARED),
    ]
    method = "A whole process, with an empty library preloaded and with retrycap."
    columns = ["Process", "Instructions, empty", "retrycap", "Ratio", "System calls", "Target"]
    table("Start-up", method, columns, in_parallel(row, w.matching(rows, loads)))


def memory(rig: Rig, rows: str) -> None:
    cases = {  # requests in all, and the limit in MiB
        Workload("healthy, one URL", "easy"): (1000, 1),
        Workload("healthy, 100,000 distinct URLs", "socket -d"): (100_000, 1),
        Workload("healthy, 64 threads", "easy -d", threads=64): (6400, 1),
        Workload("100,000 distinct failed calls", "easy -d -u /down -e 503"): (100_000, 2),
    }

    def resident_kib(load: Workload, requests: int, capped: bool) -> int:
        return int(rig.run(rig.launch(load, requests // load.threads, capped)).split()[2])

    def row(load: Workload) -> Row:
        requests, limit_mib = cases[load]
        # A bare client's memory does not grow with its requests.
        bare = statistics.median(resident_kib(load, min(requests, 6400), False) for _ in range(3))
        runs = 1 if requests > 6400 else 3
        added = statistics.median(resident_kib(load, requests, True) for _ in range(runs)) - bare
        goal = target(f"under {limit_mib} MiB", added < limit_mib * 1024)
        return [load.name, f"{bare:,.0f}", f"{added:,.0f}", goal]

    method = """Resident KiB at the end of a run, the library's own code included. Address
        randomisation moves it by about 100 KiB."""
    columns = ["Run", "Bare", "Added", "Target"]
    table("Memory", method, columns, in_parallel(row, w.matching(rows, cases)))
