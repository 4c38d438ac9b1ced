"""A scripted loopback HTTP/1.1 server that records what reaches it.

Each request takes the next STEP, and the last step repeats. A word that starts with / begins a
script of its own for targets with that prefix:

    '503;times=2' 200   /slow '200;delay=0.5'   /busy '429;Retry-After: 1'

A step is an action, then options and reply headers, joined by semicolons.

    STATUS     reply, and keep the connection. After 200 to CONNECT it serves the tunnel itself
    drop       read the request, then close          reset    the same, with a TCP reset
    hang       read the request, and never reply     cut      send half of a 200's body, then close
    crash      as drop, but first stop listening, so that later connections are refused

    times=N    for N requests (1)                    for=S    for S seconds from its first request
    share=P    for this seeded share of requests; the others get 200
    delay=S    wait first                            body=TEXT, size=BYTES, chunked
    close      say `Connection: close`, and close    hangup   close after the reply, unannounced

FOLDER/requests gets a JSON line for each whole request, before it is answered: time (Unix
seconds), connection (from 1), method, target, version, headers (lower-case names), body_bytes,
body_sha256 and action. FOLDER/connections gets the time of each accepted connection.
"""

import argparse
import errno
import itertools
import json
import os
import socket
import struct
import threading
import time
from pathlib import Path

from script import Script, Step
from wire import Request, read_request, reply


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("steps", nargs="*", metavar="STEP")
    parser.add_argument("--host", default="127.0.0.1", choices=["127.0.0.1", "127.0.0.2", "::1"])
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tls", action="store_true", help="trust FOLDER/certificate.pem")
    parser.add_argument("--dead", action="store_true", help="refuse until FOLDER/revive exists")
    parser.add_argument("--full", action="store_true", help="let every connect time out")
    parser.add_argument("--on-accept", choices=["drop", "reset"], help="instead of speaking HTTP")
    return parser.parse_intermixed_args()


def reset_on_close(peer: socket.socket) -> None:
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


class Server:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.folder: Path = arguments.folder
        self.script = Script(arguments.steps, arguments.seed)
        self.lock = threading.Lock()
        self.requests = open(self.folder / "requests", "a", buffering=1)
        self.connections = open(self.folder / "connections", "a", buffering=1)
        if arguments.tls:
            self.prepare_tls()

    def prepare_tls(self) -> None:
        # Imported here because they double the start-up time of a plain server.
        import ssl
        import subprocess

        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
            " -subj /CN=localhost -keyout key.pem -out certificate.pem"
            " -addext subjectAltName=DNS:localhost,IP:127.0.0.1,IP:127.0.0.2,IP:::1"
        )
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.folder / "certificate.pem", self.folder / "key.pem")

    def record(self, request: Request, connection: int) -> Step:
        with self.lock:
            replacement = self.folder / "script"
            if replacement.exists():
                taken = replacement.rename(self.folder / "script.taken")
                self.script = Script(taken.read_text().splitlines(), self.arguments.seed)
            step = self.script.next_step(request.target)
            facts = {"time": time.time(), "connection": connection, "action": step.action}
            self.requests.write(json.dumps(facts | vars(request)) + "\n")
        return step

    def converse(self, peer: socket.socket, connection: int) -> None:
        with peer.makefile("rb") as stream:
            while True:
                request = read_request(stream, peer.sendall)
                step = self.record(request, connection)
                if "delay" in step.options:
                    time.sleep(step.number("delay"))
                if step.action == "hang":
                    stream.read()
                if step.action == "reset":
                    reset_on_close(peer)
                if step.action == "crash":
                    self.listener.shutdown(socket.SHUT_RDWR)
                if step.action in ("hang", "reset", "drop", "crash"):
                    return
                peer.sendall(reply(request, step))
                closes = step.action == "cut" or step.options.keys() & {"close", "hangup"}
                if closes or request.wants_close():
                    return

    def handle(self, peer: socket.socket, connection: int) -> None:
        try:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.arguments.on_accept == "reset":
                reset_on_close(peer)
            if self.arguments.on_accept:
                return
            if self.arguments.tls:
                peer = self.tls.wrap_socket(peer, server_side=True)
            self.converse(peer, connection)
        except (OSError, EOFError, ValueError):
            pass  # Clients under test hang up, break off and speak other protocols.
        finally:
            peer.close()

    def announce(self, port: int) -> None:
        host = "[::1]" if self.arguments.host == "::1" else self.arguments.host
        draft = self.folder / "url.new"
        draft.write_text(f"{'https' if self.arguments.tls else 'http'}://{host}:{port}")
        draft.rename(self.folder / "url")

    def stay_full(self, listener: socket.socket) -> None:
        """The kernel drops a SYN while the one place in the backlog is taken."""
        listener.listen(0)
        with socket.create_connection(listener.getsockname()[:2]):
            self.announce(listener.getsockname()[1])
            threading.Event().wait()

    def serve(self) -> None:
        listener = socket.socket(socket.AF_INET6 if ":" in self.arguments.host else socket.AF_INET)
        listener.bind((self.arguments.host, self.arguments.port))
        if self.arguments.full:
            self.stay_full(listener)
        if self.arguments.dead:
            # Bound but not listening: connections are refused, and nobody else can take the port.
            self.announce(listener.getsockname()[1])
            while not (self.folder / "revive").exists():
                time.sleep(0.02)
        listener.listen(1024)
        self.listener = listener
        (self.folder / "listening").touch()
        self.announce(listener.getsockname()[1])
        for connection in itertools.count(1):
            try:
                peer, _ = listener.accept()
            except OSError as error:
                if error.errno != errno.EINVAL:
                    raise
                threading.Event().wait()  # It has crashed, but keeps the port from other servers.
            self.connections.write(f"{time.time()}\n")
            threading.Thread(target=self.handle, args=(peer, connection), daemon=True).start()


def exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=exit_with, args=(os.getppid(),), daemon=True).start()
    Server(parse_arguments()).serve()
