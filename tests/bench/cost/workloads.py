"""The healthy requests that are measured."""

import re
from collections.abc import Iterable

from rig import MIB, Workload

SHARED = ("BUDGET=bench",)
API = "-a -d -b 512"  # six headers, a URL of its own and a 512-byte body

EASY = Workload("libcurl easy GET", "easy")
MULTI = Workload("libcurl multi GET", "multi")
EASY_API = Workload("libcurl API POST", f"easy {API}")
EASY_TLS = Workload("libcurl GET, TLS", "easy -s")
EASY_LARGE = Workload("libcurl GET of 1 MiB", "easy -u /large")
EASY_UPLOAD = Workload("libcurl POST of 64 KiB", f"easy -b {MIB // 16}")
SOCKET = Workload("socket GET", "socket")
SOCKET_API = Workload("socket API POST", f"socket {API}")
SOCKET_LARGE = Workload("socket GET of 1 MiB", "socket -u /large")
TLS = Workload("OpenSSL GET", "socket -s")
RECONNECT = Workload("connect, GET, close", "reconnect")
CONNECT = Workload("connect, close", "connect")
READ = Workload("read, unwatched descriptor", "read")
WRITE = Workload("write, unwatched descriptor", "write")

LIBCURL_GETS = [
    EASY,
    MULTI,
    Workload("libcurl GET, distinct URLs", "easy -d"),
    Workload("libcurl GET, shared budget", "easy", SHARED),
    Workload("libcurl GET, JSON log", "easy", ("LOG=healthy.jsonl",)),
    Workload("libcurl GET, 100 sections", "easy", ("CONFIG=sections.ini",)),
    EASY_TLS,
]
LIBCURL_OTHERS = [
    Workload("libcurl multi GET, shared budget", "multi", SHARED),
    Workload("libcurl GET, 8 threads", "easy", threads=8),
    Workload("libcurl GET, 64 threads, shared budget", "easy", SHARED, threads=64),
    Workload("libcurl GET after a reset", "reset"),
    EASY_API,
    EASY_UPLOAD,
    EASY_LARGE,
]
SOCKETS = [SOCKET, SOCKET_API, SOCKET_LARGE, TLS, RECONNECT, CONNECT]
PYTHON = [
    Workload("Python requests GET", "requests"),
    Workload("Python http.client GET", "http.client"),
    Workload("Python http.client GET, TLS", "http.client -s"),
]


def matching(pattern: str, loads: Iterable[Workload]) -> list[Workload]:
    return [load for load in loads if re.search(pattern, load.name)]
