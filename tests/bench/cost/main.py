"""Prints what retrycap costs a healthy program, each figure beside its target."""

import argparse
import re
import subprocess
from pathlib import Path

import counts
import timings
from rig import PATH, rig_up
from tables import machine, paragraph

PARTS = {
    "instructions": counts.instructions,
    "python": counts.python,
    "syscalls": counts.syscalls,
    "start": counts.start,
    "memory": counts.memory,
    "time": timings.request_time,
    "threads": timings.threads,
    "bulk": timings.bulk,
    "command": timings.command,
}
VERSIONS = {"libcurl": "curl-config --version", "nginx": "nginx -v", "HAProxy": "haproxy -v"}


def version(command: str) -> str:
    done = subprocess.run(command.split(), env={"PATH": PATH}, capture_output=True, text=True)
    return str(re.findall(r"\d+\.\d+\.\d+", done.stdout + done.stderr)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--rows", default="")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("parts", nargs="*")
    options = parser.parse_args()
    versions = ", ".join(f"{name} {version(command)}" for name, command in VERSIONS.items())
    paragraph(f"Measured by `make bench` with {versions} on {machine()}")
    with rig_up(options.build.resolve(), options.scale) as rig:
        for part in options.parts:
            PARTS[part](rig, options.rows)


main()
