"""dial.py STYLE PORT ATTEMPTS [HOST...]: connects in a loop, and prints how each attempt ended.

STYLE is how the program learns the outcome. An attempt tries each HOST until one connects.
"""

import errno
import select
import socket
import sys


def begin(sock, address, wait_ms=30_000):
    sock.setblocking(False)
    result = sock.connect_ex(address)
    if result != errno.EINPROGRESS:
        sys.exit(f"a non-blocking connect returned {result}, not EINPROGRESS")
    poller = select.poll()
    poller.register(sock, select.POLLOUT)
    if not poller.poll(wait_ms):
        raise OSError(errno.ETIMEDOUT, "gave up")


def blocking(sock, address):
    sock.connect(address)


def so_error(sock, address, wait_ms=30_000):
    begin(sock, address, wait_ms)
    if error := sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        raise OSError(error, "SO_ERROR")


def second_connect(sock, address):
    begin(sock, address)
    if (error := sock.connect_ex(address)) not in (0, errno.EISCONN):
        raise OSError(error, "connect")


def write(sock, address):
    begin(sock, address)
    sock.send(b"PING\r\n")


def give_up(sock, address):
    so_error(sock, address, wait_ms=1200)


def greeting(sock, address):
    sock.connect(address)
    sock.recv(1)


def attempt(style, port, hosts):
    for host in hosts:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as sock:
            try:
                style(sock, (host, port))
                return "ok"
            except OSError as error:
                outcome = errno.errorcode[error.errno or 0]
    return outcome


STYLES = {s.__name__: s for s in (blocking, so_error, second_connect, write, give_up, greeting)}

if __name__ == "__main__":
    for _ in range(int(sys.argv[3])):
        print(attempt(STYLES[sys.argv[1]], int(sys.argv[2]), sys.argv[4:] or ["127.0.0.1"]))
