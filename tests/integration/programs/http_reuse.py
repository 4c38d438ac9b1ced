"""Fails a request, then repeats its bytes to something else that has the same descriptor.

usage: http_reuse.py PORT
"""

import os
import socket
import sys


def file_ends():
    return os.open("file", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), os.open("file", os.O_RDONLY)


def pipe_ends():
    return os.pipe()[::-1]


def accepted_ends():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        far = socket.create_connection(listener.getsockname())
        return listener.accept()[0].detach(), far.detach()


for ends in file_ends, pipe_ends, accepted_ends:
    for closes in True, False:
        writer, reader = ends()
        request = f"GET /{ends.__name__}/{closes} HTTP/1.1\r\nHost: shop\r\n\r\n".encode()
        fd = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).detach()
        os.write(fd, request)
        assert os.read(fd, 999).startswith(b"HTTP/1.1 503")
        if closes:
            os.close(fd)
        os.dup2(writer, fd)
        os.write(fd, request)
        print("intact" if os.read(reader, 999) == request else "altered")
