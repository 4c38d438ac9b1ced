"""Speaks to a server step by step, so that a test chooses every write.

usage: http_talk.py URL TRIES STEP...

Each try prints one line: the status of each reply, and the name of each error. A try after an error
has a new connection. In TEXT, | is CRLF and {} is the try's number.

    send=TEXT     one write                    bytes=TEXT    a write for each byte
    vector=TEXT   writev, split at each ^      message=TEXT  the same with sendmsg
    file=TEXT     sendfile                     fill=N        N bytes, in blocks
    reply         read a whole reply           head          read a reply that has no body
    line          read a line, and print it    poll          wait until it is readable
    tls           start TLS                    close         close the connection
    limit=S       set a time-out               pause=S       sleep
"""

import errno
import os
import select
import socket
import ssl
import sys
import tempfile
import time
from urllib.parse import urlsplit

BLOCK_BYTES = 1 << 16


class Talk:
    def __init__(self, url):
        self.peer = socket.create_connection((url.hostname, url.port))
        self.peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.peer.makefile("rb")
        if url.scheme == "https":
            self.tls(b"")

    def tls(self, _):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(os.environ["SSL_CERT_FILE"])
        self.peer = context.wrap_socket(self.peer, server_hostname="localhost")
        self.input = self.peer.makefile("rb")

    def send(self, text):
        self.peer.sendall(text)

    def bytes(self, text):
        for at in range(len(text)):
            self.send(text[at : at + 1])

    def vector(self, text):
        pieces = text.split(b"^")
        sent = os.writev(self.peer.fileno(), pieces)
        return "short" if sent < sum(map(len, pieces)) else None

    def message(self, text):
        self.peer.sendmsg(text.split(b"^"))

    def file(self, text):
        with tempfile.TemporaryFile() as file:
            file.write(text)
            file.seek(0)
            self.peer.sendfile(file)

    def fill(self, text):
        for left in range(int(text), 0, -BLOCK_BYTES):
            self.send(b"x" * min(left, BLOCK_BYTES))

    def line(self, _=b""):
        line = self.input.readline()
        if not line:
            raise EOFError
        return line.decode().strip()

    def head(self, _):
        status = self.line().split()[1]
        self.headers = dict(line.lower().split(": ", 1) for line in iter(self.line, ""))
        return status

    def take(self, size):
        if len(self.input.read(size)) < size:
            raise EOFError

    def reply(self, _):
        status = self.head(_)
        if "content-length" in self.headers:
            self.take(int(self.headers["content-length"]))
        elif "transfer-encoding" in self.headers:
            while size := int(self.line(), 16):
                self.take(size + 2)
            self.line()
        else:
            self.input.read()
        return status

    def poll(self, _):
        return "ready" if select.select([self.peer], [], [], 30)[0] else "stuck"

    def limit(self, text):
        self.peer.settimeout(float(text))

    def pause(self, text):
        time.sleep(float(text))

    def close(self, _):
        self.input.close()
        self.peer.close()


def name_of(error):
    """Python reports a reset under TLS in several ways, one of them as the end of input."""
    if isinstance(error, (ConnectionResetError, ssl.SSLEOFError, EOFError)):
        return "reset"
    return errno.errorcode.get(getattr(error, "errno", 0), type(error).__name__)


def main(url, tries, *steps):
    talk = None
    for number in range(1, int(tries) + 1):
        said, spent = [], "close" in steps
        talk = talk or Talk(urlsplit(url))
        for step in steps:
            name, _, text = step.replace("|", "\r\n").replace("{}", str(number)).partition("=")
            try:
                said.append(getattr(talk, name)(text.encode()))
            except (OSError, EOFError) as error:
                said.append(name_of(error))
                spent = True
        print("+".join(filter(None, said)))
        if spent:
            talk.close(b"")
            talk = None


main(*sys.argv[1:])
