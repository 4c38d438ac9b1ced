"""A loopback server for what the scripted one will not say: early replies, other protocols.

usage: http_canned.py FOLDER CUE ANSWER [close]

Sends ANSWER whenever CUE has arrived; in both, | is CRLF. With `close` it then hangs up.
FOLDER/received gets every byte, and FOLDER/endings how each connection ended: closed or reset.
"""

import socket
import sys
from pathlib import Path

folder = Path(sys.argv[1])
cue, answer = (text.replace("|", "\r\n").encode() for text in sys.argv[2:4])
received = open(folder / "received", "ab", buffering=0)
endings = open(folder / "endings", "a", buffering=1)


def converse(peer):
    pending = b""
    while block := peer.recv(1 << 16):
        received.write(block)
        *cued, pending = (pending + block).split(cue)
        peer.sendall(answer * len(cued))
        if cued and sys.argv[4:]:
            return


listener = socket.create_server(("127.0.0.1", 0))
listener.settimeout(120)
(folder / "port").write_text(str(listener.getsockname()[1]))
while True:
    with listener.accept()[0] as connection:
        try:
            converse(connection)
            print("closed", file=endings)
        except OSError:
            print("reset", file=endings)
