"""killed_logging.py PORT CALLS [FOLDER]: prints its pid, and makes CALLS different requests.

With FOLDER, the kernel then kills it at its next write to a file there. That is the write of its
folded refusals, at exit.
"""

import contextlib
import fcntl
import os
import signal
import socket
import sys

print(os.getpid(), flush=True)
for call in range(int(sys.argv[2])):
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
        with contextlib.suppress(ConnectionError):
            connection.send(b"GET /%d/%d HTTP/1.1\r\nHost: shop\r\n\r\n" % (os.getpid(), call))
            connection.recv(1000)

if sys.argv[3:]:
    folder = os.open(sys.argv[3], os.O_RDONLY)
    fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_MODIFY)
