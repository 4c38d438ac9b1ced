"""Sends a request twice through TLS on memory buffers. Each time it closes the socket after a second
with the server's session tickets unread, and keeps the session.

usage: tls_gives_up.py PORT
"""

import socket
import ssl
import sys
import time

sessions = []
for _ in range(2):
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    sessions.append(ssl._create_unverified_context().wrap_bio(incoming, outgoing))
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as link:
        while not sessions[-1].version():
            try:
                sessions[-1].do_handshake()
            except ssl.SSLWantReadError:
                link.sendall(outgoing.read())
                incoming.write(link.recv(65536))
        try:
            sessions[-1].write(b"GET / HTTP/1.1\r\nHost: shop\r\n\r\n")
            link.sendall(outgoing.read())
            time.sleep(1.1)
            print("timeout")
        except OSError:
            print("error")
