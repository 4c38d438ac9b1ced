"""The servers that the benchmarks use, and how a workload is started under each variant."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
GIB = 1 << 30
FILE_SIZES = {"/large": MIB, "/huge": GIB}
PATH = os.environ["PATH"] + ":/usr/sbin"
PYTHON = "/usr/bin/python3"  # the one that Debian's python3-requests is for

SECTION = "[destination d{0}]\nhost = *.d{0}.example:443\nmax_attempts = 3\n"
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 1000; }}
http {{
    access_log off; sendfile on; keepalive_requests 100000000; client_max_body_size 0;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp; lingering_time 300s;
    server {{
        listen 127.0.0.1:{plain} backlog=4096; listen 127.0.0.1:{tls} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem; root .;
        location /small {{ return 200 ok; }}
        location /down {{ return 503 no; }}
    }}
}}
"""
HAPROXY = """global
    maxconn 400
    nbthread 1
defaults
    mode http
    http-reuse always
    timeout connect 60s
    timeout client 60s
    timeout server 60s
listen plain
    bind 127.0.0.1:{proxy_plain}
    server nginx 127.0.0.1:{plain}
listen tls
    bind 127.0.0.1:{proxy_tls} ssl crt both.pem
    server nginx 127.0.0.1:{tls} ssl verify none
"""


@dataclass(frozen=True)
class Workload:
    name: str
    arguments: str  # the client's
    settings: tuple[str, ...] = ()  # as variables, without RETRYCAP_
    threads: int = 1

    @property
    def words(self) -> list[str]:
        return self.arguments.split()

    @property
    def is_python(self) -> bool:
        return self.words[0] in ("http.client", "requests")


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    environment: dict[str, str]


@dataclass(frozen=True)
class Rig:
    build: Path
    folder: Path
    ports: dict[str, int]
    scale: float  # of the length of timed runs

    def program(self, name: str) -> str:
        return str(self.build / "tests/bench/cost" / name)

    def environment(self, capped: bool, settings: Sequence[str] = ()) -> dict[str, str]:
        """The bare side preloads an empty library, so that the loader does the same on both."""
        preload = str(self.build / "libretrycap.so") if capped else self.program("libempty.so")
        pairs = (pair.split("=") for pair in (f"STATE_DIR={self.folder}/state", *settings))
        return {"PATH": PATH, "PYTHONHASHSEED": "0", "LD_PRELOAD": preload} | {
            f"RETRYCAP_{key}": value for key, value in pairs
        }

    def launch(
        self, load: Workload, requests: int, capped: bool, proxy: bool = False, alone: bool = False
    ) -> Launch:
        """`requests` is for each thread. With `alone`, stand-ins replace all behind the hooks."""
        port = self.ports[("proxy_" if proxy else "") + ("tls" if "-s" in load.words else "plain")]
        client = [self.program("client-alone" if alone else "client"), "-t", str(load.threads)]
        if load.is_python:
            client = [PYTHON, str(Path(__file__).resolve().with_name("python_client.py"))]
        environment = self.environment(capped, load.settings)
        environment |= {"STAND_IN_BODY": str(FILE_SIZES[w]) for w in load.words if w in FILE_SIZES}
        return Launch([*client, *load.words, "-n", str(requests), "-p", str(port)], environment)

    def run(self, launch: Launch, tool: Sequence[str] = ()) -> str:
        """A tool is not itself preloaded: it gets at the client through env."""
        command, environment = list(launch.command), launch.environment
        if tool:
            pairs = [f"{key}={value}" for key, value in environment.items()]
            command, environment = [*tool, "env", *pairs, *command], {"PATH": PATH}
        done = subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        if done.returncode:
            raise SystemExit(f"bench: {' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    @contextlib.contextmanager
    def server_first(self) -> Iterator[list[str]]:
        """Yields a command prefix: a client under it shares nginx's core, and gives way to it."""
        nginx = int((self.folder / "nginx.pid").read_text())
        cores = os.sched_getaffinity(nginx)
        os.sched_setaffinity(nginx, {min(cores)})
        try:
            yield ["taskset", "-c", str(min(cores)), "chrt", "--idle", "0"]
        finally:
            os.sched_setaffinity(nginx, cores)

    def require_watched(self, load: Workload, alone: bool = False) -> None:
        """A request that retrycap does not see would be cheap for the wrong reason."""
        with tempfile.NamedTemporaryFile(dir=self.folder) as log:
            launch = self.launch(load, 2, capped=True, alone=alone)
            self.run(Launch(launch.command, launch.environment | {"RETRYCAP_LOG": log.name}))
            calls = sum(json.loads(line).get("calls", 0) for line in log)
        if calls < 2 * load.threads:
            raise SystemExit(f"bench: retrycap saw only {calls} calls of '{load.name}'")


def free_ports(names: Sequence[str]) -> dict[str, int]:
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        ports = [listener.getsockname()[1] for listener in held]
    return dict(zip(names, ports))


@contextlib.contextmanager
def server(command: str, folder: Path, port: int) -> Iterator[None]:
    with subprocess.Popen(command.split(), cwd=folder, env={"PATH": PATH}) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            if process.poll() is not None:
                raise SystemExit(f"bench: {command} did not start")
            yield
        finally:
            process.terminate()


def write_files(folder: Path, ports: dict[str, int]) -> None:
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    texts = {
        "both.pem": (folder / "certificate.pem").read_text() + (folder / "key.pem").read_text(),
        "nginx.conf": NGINX.format(**ports),
        "haproxy.cfg": HAPROXY.format(**ports),
        "sections.ini": "".join(map(SECTION.format, range(100))),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for path, size in FILE_SIZES.items():
        with open(f"{folder}{path}", "wb") as file:
            file.truncate(size)
    (folder / "state").mkdir(mode=0o700)


@contextlib.contextmanager
def rig_up(build: Path, scale: float) -> Iterator[Rig]:
    ports = free_ports(["plain", "tls", "proxy_plain", "proxy_tls"])
    with tempfile.TemporaryDirectory(prefix="retrycap-bench-") as name:
        folder = Path(name)
        write_files(folder, ports)
        with server(f"nginx -e stderr -p {folder} -c nginx.conf", folder, ports["tls"]):
            with server("haproxy -db -f haproxy.cfg", folder, ports["proxy_tls"]):
                yield Rig(build, folder, ports, scale)
