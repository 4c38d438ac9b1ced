"""Timed figures. Variants take turns, so that a drift in the machine's speed touches all alike."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import median

import workloads as w
from rig import GIB, Launch, Rig, Workload
from tables import spread, table, target

ROUNDS = 7
WALL, CPU = 0, 1  # the client's output fields
TRACED = ("curl_easy_*", "curl_multi_*", "SSL_read", "SSL_write", "connect", "send", "recv")
Sample = Callable[[], float]


def interleave(variants: Mapping[str, Sample], rounds: int = ROUNDS) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in variants}
    for turn in range(rounds):
        for name in list(variants)[:: -1 if turn % 2 else 1]:
            samples[name].append(variants[name]())
    return samples


def sample(rig: Rig, launch: Launch, field: int = WALL, tool: Sequence[str] = ()) -> Sample:
    return lambda: float(rig.run(launch, tool).split()[field])


def less(samples: Sequence[float], baseline: Sequence[float]) -> list[float]:
    return [a - b for a, b in zip(samples, baseline)]


def scaled(rig: Rig, requests: int) -> int:
    return max(int(requests * rig.scale), 1)


def hooks_ns(rig: Rig, load: Workload, requests: int) -> list[float]:
    """CPU time that the hooks add to a request, in front of the stand-ins."""
    rig.require_watched(load, alone=True)
    bare, capped = (rig.launch(load, requests, side, alone=True) for side in (False, True))
    samples = interleave({"bare": sample(rig, bare, CPU), "capped": sample(rig, capped, CPU)})
    return less(samples["capped"], samples["bare"])


def request_time(rig: Rig, rows: str) -> None:
    def row(load: Workload) -> list[str]:
        large = "/large" in load.words
        requests = scaled(rig, 60 if large else 600)
        bare = rig.launch(load, requests, False)
        samples = interleave(
            {
                "bare": sample(rig, bare),
                "capped": sample(rig, rig.launch(load, requests, True)),
                "proxy": sample(rig, rig.launch(load, requests, False, proxy=True)),
            }
        )
        brief = rig.launch(load, max(requests // 10, 1), False)
        strace = ["strace", "-f", "-e", "trace=network", "-o", "/dev/null"]
        ltrace = ["ltrace", "-e", "+".join(f"{name}@MAIN" for name in TRACED), "-o", "/dev/null"]
        tracers = {"strace": strace, "ltrace": ltrace}
        samples |= interleave({n: sample(rig, brief, tool=t) for n, t in tracers.items()}, 3)
        hop = less(samples["proxy"], samples["bare"])
        hooks = hooks_ns(rig, load, requests * 50)
        ratio = median(hop) / max(median(hooks), 1)
        return [
            load.name,
            *(spread(figures, 1000, 0) for figures in samples.values()),
            spread(hooks, 1000, 2),
            f"{ratio:,.0f}×",
            "" if large or load == w.EASY_UPLOAD else target("50×", ratio >= 50),
        ]

    method = f"""Microseconds per request to nginx on loopback: the median of {ROUNDS} interleaved
        runs (3 for the tracers) ± half the interquartile range. Noise hides what retrycap adds, so
        its hooks are also timed alone, in front of a libcurl, a libssl and socket calls that do
        nothing. Caches are warm there, so that is a lower bound. The ratio is the time that the
        HAProxy hop adds over the time that the hooks take."""
    loads = [w.EASY, w.MULTI, w.EASY_API, w.EASY_TLS, w.SOCKET, w.SOCKET_API, w.TLS, w.RECONNECT]
    loads += [w.EASY_UPLOAD, w.EASY_LARGE, w.SOCKET_LARGE]
    columns = "Request,Bare,retrycap,HAProxy,strace,ltrace,Hooks alone,Ratio,Target".split(",")
    table("Time", method, columns, map(row, w.matching(rows, loads)))


def threads(rig: Rig, rows: str) -> None:
    def row(count: int) -> list[str]:
        easy = replace(w.EASY, threads=count)
        requests = scaled(rig, 1280 // count)
        real = {
            "bare": sample(rig, rig.launch(easy, requests, False)),
            "capped": sample(rig, rig.launch(easy, requests, True)),
            "proxy": sample(rig, rig.launch(easy, requests, False, proxy=True)),
        }
        loads = [easy, replace(easy, settings=w.SHARED), replace(easy, arguments="easy -d")]
        loads.append(replace(w.SOCKET, threads=count))
        return [
            str(count),
            *(spread(figures, 1000, 0) for figures in interleave(real, 5).values()),
            *(spread(hooks_ns(rig, load, requests * 30), 1000, 2) for load in loads),
        ]

    method = """Microseconds per libcurl GET with all threads at work: wall time for real requests,
        then CPU time in the hooks alone, where threads contend far more than real ones can."""
    columns = ["Threads", "Bare", "retrycap", "HAProxy", "Hooks: one URL", "shared budget"]
    table("Threads", method, [*columns, "distinct URLs", "socket GET"], map(row, [1, 2, 8, 64]))


def bulk(rig: Rig, rows: str) -> None:
    def row(load: Workload) -> list[str]:
        bare, capped = (sample(rig, rig.launch(load, 1, side)) for side in (False, True))
        samples = interleave({"bare": bare, "capped": capped}, 5)
        hooks = hooks_ns(rig, load, 1)
        figures = [load.name, *(spread(ns, 1e6, 0) for ns in samples.values()), spread(hooks, 1e6)]
        if "-b" not in load.words:
            percent = 100 * median(hooks) / median(samples["bare"])
            return [*figures, f"{percent:.2f}% of bare", target("under 5%", percent < 5)]
        builds = ("hash_pass", "hash_pass-native")
        passes = interleave({name: sample(rig, Launch([rig.program(name)], {})) for name in builds})
        portable, native = (median(ns) for ns in passes.values())
        against = f"XXH3 takes {portable / 1e6:.0f}, or {native / 1e6:.0f} with `-march=native`"
        noise = max(passes["hash_pass"]) - portable
        return [*figures, against, target("one pass", median(hooks) <= portable + noise)]

    loads = [Workload("download", "socket -u /huge"), Workload("upload", f"socket -b {GIB}")]
    method = """Milliseconds for 1 GiB on a plain socket, in 64 KiB pieces. The upload's target is
        the slowest of the XXH3 passes that are built for any processor; the library uses AVX2
        where there is that."""
    columns = ["1 GiB", "Bare", "retrycap", "Hooks alone", "Against", "Target"]
    table("Large bodies", method, columns, map(row, w.matching(rows, loads)))


def command(rig: Rig, rows: str) -> None:
    def wall_ns(words: str) -> float:
        environment = rig.environment(capped=False)
        del environment["LD_PRELOAD"]
        line = [str(rig.build / word) if word == "retrycap" else word for word in words.split()]
        began_ns = time.perf_counter_ns()
        rig.run(Launch(line, environment))
        return time.perf_counter_ns() - began_ns

    lines = ["true", "timeout 9 true", "retrycap run -- true", "retrycap check"]
    lines += ["retrycap check true", "retrycap check --config sections.ini"]
    samples = interleave({line: functools.partial(wall_ns, line) for line in lines}, 31)
    method = """Milliseconds from start to exit, over 31 interleaved runs. `timeout` is there for
        comparison, and `sections.ini` has 100 destination sections. No target is set."""
    figures = ([f"`{line}`", spread(ns, 1e6, 2)] for line, ns in samples.items())
    table("The command", method, ["Command", "Time"], figures)
