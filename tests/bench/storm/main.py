"""Plays one outage to clients with three retry layers, without retrycap and with it."""

import argparse
import asyncio
import os
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import scenario as s
from plot import draw
from server import Server
from tables import machine, paragraph, table

HERE = Path(__file__).resolve().parent


class Variant(NamedTuple):
    title: str
    attempts: int  # in each layer
    capped: str = ""  # what `retrycap run` is put around


VARIANTS = {
    "bare": Variant("Without retrycap", 3),
    "retrycap": Variant("With retrycap", 3, "all jobs"),
    "apart": Variant("With retrycap, a budget for each job", 3, "each job"),
    "control": Variant("Clients that never retry", 1),
}
PLOTTED = ("bare", "retrycap")
METHOD = f"""The server has {s.WORKERS} workers that take {s.SERVICE_S * 1000:.0f} ms a request
    ({s.CAPACITY} a second) and a queue of {s.QUEUE}; past that it answers 503. It serves a queued
    request even if the client has gone. Jobs arrive at random, {s.JOBS_PER_S} a second. Each is a
    shell loop around a libcurl program with two loops of its own: 3 attempts in each layer, with
    backoff, and a time-out of {s.TIMEOUT_S} s. The workers stall from {s.OUTAGE_S[0]} s to
    {s.OUTAGE_S[1]} s of {s.LENGTH_S}. retrycap has its default settings, with one `retrycap run`
    around all the jobs unless the row says otherwise. Peak amplification is the request rate in
    the worst {s.PEAK_WINDOW_S} s over the mean rate of jobs, so random bunching adds a little.
    The server has recovered once, in every later second,
    {s.HEALTHY_SHARE:.0%} of new jobs succeed within the time-out."""


def command(variant: Variant, build: Path, start: float, port: int) -> list[str]:
    def cap(around: str) -> list[str]:
        return [str(build / "retrycap"), "run", "--"] if variant.capped == around else []

    client = [str(build / "tests/bench/storm/client"), f"http://127.0.0.1:{port}/orders/{{}}"]
    job = [str(HERE / "job"), *client, str(variant.attempts), str(s.TIMEOUT_S * 1000)]
    launcher = [sys.executable, "-B", str(HERE / "launcher.py"), str(start)]
    return [*cap("all jobs"), *launcher, *cap("each job"), *job]


async def play(variant: Variant, build: Path, folder: str) -> s.Run:
    run, start = s.Run(), time.monotonic() + 1.5
    server = Server(start, run)
    listener = await asyncio.start_server(server.admit, "127.0.0.1", 0, backlog=4096)
    workers = [asyncio.create_task(server.work()) for _ in range(s.WORKERS)]
    jobs = await asyncio.create_subprocess_exec(
        *command(variant, build, start, listener.sockets[0].getsockname()[1]),
        env={"PATH": os.defpath, "RETRYCAP_STATE_DIR": folder},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    assert jobs.stdout
    output = asyncio.create_task(jobs.stdout.read())
    try:
        await asyncio.sleep(s.LENGTH_S - server.now_s())
    finally:
        os.killpg(jobs.pid, signal.SIGKILL)
    for line in (await output).decode().splitlines():
        event, number, seconds = line.split()
        if event == "success":
            run.successes_s[int(number)] = float(seconds)
        else:
            run.worst_delay_s = max(run.worst_delay_s, float(seconds))
    await jobs.wait()
    listener.close()
    for worker in workers:
        worker.cancel()
    return run


def recovery(run: s.Run) -> str:
    seconds = run.recovery_s()
    return f"none in {s.LENGTH_S - s.OUTAGE_S[1]} s" if seconds is None else f"{seconds} s"


def is_sound(run: s.Run) -> bool:
    """Whether the machine kept up, so that what went wrong was the outage's doing."""
    return run.worst_delay_s < s.TIMEOUT_S and all(run.healthy_seconds()[1 : s.OUTAGE_S[0] - 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--plot", type=Path, required=True)
    parser.add_argument("variants", nargs="+", choices=VARIANTS)
    options = parser.parse_args()
    runs: dict[str, s.Run] = {}

    def row(name: str) -> list[str]:
        with tempfile.TemporaryDirectory(prefix="retrycap-storm-") as folder:
            run = runs[name] = asyncio.run(play(VARIANTS[name], options.build.resolve(), folder))
        done = f"{len(run.successes_s):,} of {len(s.arrivals_s()):,}"
        peak = f"{run.peak_amplification():.1f}×"
        return [VARIANTS[name].title, f"{len(run.requests_s):,}", peak, recovery(run), done]

    paragraph(f"Measured by `make storm` on {machine()}")
    columns = ["Clients", "Requests", "Peak amplification", "Time to recover", "Jobs done"]
    table("A storm", METHOD, columns, map(row, options.variants))
    if all(name in runs and is_sound(runs[name]) for name in PLOTTED):
        caption = "peak amplification {:.1f}×; recovery: {}".format
        plotted = ((VARIANTS[name].title, runs[name]) for name in PLOTTED)
        svg = draw({t: (caption(r.peak_amplification(), recovery(r)), r) for t, r in plotted})
        options.plot.write_text(svg)
    if unsound := [name for name, run in runs.items() if not is_sound(run)]:
        sys.exit(f"storm: the machine was too busy for these runs to count: {', '.join(unsound)}")


main()
