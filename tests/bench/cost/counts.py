"""Figures that are counted and not timed: instructions, system calls and memory."""

import os
import re
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import workloads as w
from rig import Launch, Rig, Workload
from tables import table, target

Item = TypeVar("Item")
Row = list[str]
REAL_CLIENTS = [*w.LIBCURL_GETS, *w.LIBCURL_OTHERS, *w.PYTHON]
# What the library calls for itself, and not on the program's behalf.
OWN_CALLS = re.compile(r"__(mem|str)|clock_gettime|curl_easy_getinfo|SSL_get_(ex_data|client)")
COLUMNS = ["Request", "Bare", "Added", "Outside `malloc`", "In the library", "Share", "Target"]


class Instructions(NamedTuple):
    total: float
    outside_malloc: float
    in_shim: float


def in_parallel(row: Callable[[Item], Row], items: Iterable[Item]) -> Iterator[Row]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(row, items)


def count_instructions(
    rig: Rig, launch: Launch, name: str, prefix: Sequence[str] = ()
) -> Instructions:
    profile = rig.build / "profiles" / re.sub(r"\W+", "-", name)
    profile.parent.mkdir(exist_ok=True)
    valgrind = "valgrind -q --tool=callgrind --compress-strings=no --read-inline-info=no".split()
    command = [*valgrind, f"--callgrind-out-file={profile}", *launch.command]
    rig.run(Launch([*prefix, *command], launch.environment))
    total = outside_malloc = in_shim = 0
    inside = in_malloc = own_call = of_callee = False
    for line in profile.read_text().splitlines():
        if line.startswith("ob="):
            inside = line.endswith("/libretrycap.so")
        elif line.startswith("fl="):
            in_malloc = "/malloc/" in line
        elif line.startswith("cfn="):
            own_call = bool(OWN_CALLS.match(line, len("cfn=")))
        elif re.match(r"[-+*\d]", line):
            cost = int(line.split()[1])
            total += 0 if of_callee else cost
            outside_malloc += 0 if of_callee or in_malloc else cost
            in_shim += cost if inside and (own_call or not of_callee) else 0
        of_callee = line.startswith("calls=")
    return Instructions(total, outside_malloc, in_shim)


def count_syscalls(rig: Rig, launch: Launch, which: str = "all") -> int:
    with tempfile.NamedTemporaryFile("r") as summary:
        rig.run(launch, ["strace", "-f", "-c", "-U", "calls", "-e", which, "-o", summary.name])
        return int(summary.read().split()[-2])


def lengths(load: Workload, most: int = 500) -> tuple[int, int]:
    """Requests for each thread in the short run and in the long one."""
    extra = most // 10 if load.is_python or "/large" in load.words else most
    return max(20 // load.threads, 2), max(20 // load.threads, 2) + max(extra // load.threads, 10)


def per_request(rig: Rig, load: Workload, capped: bool, prefix: Sequence[str]) -> Instructions:
    short, long = lengths(load, 2000)
    name = f"{load.name} {'retrycap' if capped else 'bare'}"
    launches = (rig.launch(load, requests, capped) for requests in (short, long))
    few, many = (count_instructions(rig, launch, name, prefix) for launch in launches)
    return Instructions(*((b - a) / ((long - short) * load.threads) for a, b in zip(few, many)))


def instruction_rows(rig: Rig, prefix: Sequence[str] = ()) -> Callable[[Workload], Row]:
    baselines: dict[tuple[str, int], Instructions] = {}

    def row(load: Workload) -> Row:
        unwatched = load in (w.READ, w.WRITE)
        if not unwatched:
            rig.require_watched(load)
        if (key := (load.arguments, load.threads)) not in baselines:
            baselines[key] = per_request(rig, load, False, prefix)
        bare, capped = baselines[key], per_request(rig, load, True, prefix)
        added = capped.total - bare.total
        steady = capped.outside_malloc - bare.outside_malloc
        percent = 100 * max(steady, capped.in_shim) / bare.total
        real = load in REAL_CLIENTS
        goal = target("under 1%", percent < 1) if real else ""
        figures = [f"{figure:,.0f}" for figure in (bare.total, added, steady, capped.in_shim)]
        if unwatched:
            goal = target("under 25", added < 25)
        return [load.name, *figures, f"{percent:.2f}%" if real else "", goal]

    return row


def instructions(rig: Rig, rows: str) -> None:
    method = """User-space instructions per keep-alive request to nginx, `setopt` included:
        callgrind's count of the whole process for a long run, less that for a short one. The reply
        is there before the client looks, so libcurl never waits. retrycap allocates nothing per
        request, but it shifts the heap, which moves the cost of the program's own `malloc` calls
        either way. So the share is of the larger of two steadier counts: what is added outside
        `malloc`, and what runs in the library and in the calls that it makes for itself.
        An API POST has six headers,
        a URL of its own and a 512-byte body. The socket client does next to nothing itself, so it
        has no share."""
    loads = w.matching(rows, [*w.LIBCURL_GETS, *w.LIBCURL_OTHERS, *w.SOCKETS, w.READ, w.WRITE])
    with rig.server_first() as prefix:
        table("Instructions", method, COLUMNS, map(instruction_rows(rig, prefix), loads))


def python(rig: Rig, rows: str) -> None:
    method = "Per keep-alive request, by callgrind, as the difference of two run lengths."
    figures = in_parallel(instruction_rows(rig), w.matching(rows, w.PYTHON))
    table("Instructions in Python", method, COLUMNS, figures)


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
        Workload("healthy, one URL", "easy -m"): (1000, 1),
        Workload("healthy, 100,000 distinct URLs", "socket -d -m"): (100_000, 1),
        Workload("healthy, 64 threads with a handle each", "easy -d -m", threads=64): (6400, 1),
        Workload("healthy, 64 threads with a socket each", "socket -d -m", threads=64): (6400, 1),
        Workload("100,000 distinct failed calls", "easy -d -m -u /down -e 503"): (100_000, 2),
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

    method = """Resident KiB once every thread has made its last request, the library's own code
        included. Address randomisation moves it by about 100 KiB."""
    columns = ["Run", "Bare", "Added", "Target"]
    table("Memory", method, columns, in_parallel(row, w.matching(rows, cases)))
