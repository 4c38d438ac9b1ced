"""Correct programs that could be mistaken for failing ones: bystander.py CASE [PORT]."""

import ctypes
import select
import socket
import struct
import sys
import threading
import time


def through_stdio():
    """Connects without blocking, and leaves the rest to stdio. Prints the connects that worked."""
    libc = ctypes.CDLL(None)
    libc.fdopen.restype = ctypes.c_void_p
    listener = socket.create_server(("127.0.0.1", 0))
    connected = 0
    for _ in range(10):
        dialled = socket.socket()
        dialled.setblocking(False)
        dialled.connect_ex(listener.getsockname())
        select.select([], [dialled], [], 10)
        dialled.getpeername()
        libc.fclose(ctypes.c_void_p(libc.fdopen(dialled.detach(), b"r+")))
        connected += 1
        time.sleep(0.05)
    print(connected)


def late_reset():
    """Write-only connections are reset long after they began. Prints the reconnects that worked."""
    listener = socket.create_server(("127.0.0.1", 0))
    pool = [socket.create_connection(listener.getsockname()) for _ in range(20)]
    accepted = [listener.accept()[0] for _ in pool]
    time.sleep(1.1)
    for peer in accepted:
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        peer.close()
    again = []
    for connection in pool:
        select.select([connection], [], [], 10)
        try:
            connection.send(b"metric 1\n")
        except ConnectionError:
            again.append(socket.create_connection(listener.getsockname()))
    print(len(again))


def closed_while_held():
    """One thread's retry is held, and another closes its socket. Prints what the next socket with
    that descriptor has been sent."""
    request = b"GET / HTTP/1.1\r\nHost: test\r\n\r\n"
    held = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
    held.send(request)
    reply = b""
    while b"\r\n\r\n" not in reply:
        reply += held.recv(1000)

    def retry():
        try:
            held.send(request)
        except OSError:
            pass

    thread = threading.Thread(target=retry)
    thread.start()
    time.sleep(0.5)
    descriptor = held.fileno()
    held.close()
    near, far = socket.socketpair()
    assert near.fileno() == descriptor
    thread.join()
    near.close()
    print(far.recv(1000))


def status_only():
    """Five times, reads a reply no further than its status."""
    for _ in range(5):
        with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as connection:
            try:
                connection.send(b"GET / HTTP/1.1\r\nHost: test\r\n\r\n")
                print(connection.recv(12).decode())
            except ConnectionError:
                print("broken")


def early_reply_to_a_large_send():
    """One thread reads a reply while another is still in one large send, and then sends more."""
    listener = socket.create_server(("127.0.0.1", 0))
    client = socket.create_connection(listener.getsockname())
    peer = listener.accept()[0]
    size = 32 << 20

    def upload():
        client.sendall(b"POST / HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % (size + 4))
        client.sendall(bytes(size))
        client.sendall(b"LAST")
        client.shutdown(socket.SHUT_WR)

    threading.Thread(target=upload).start()
    received = b""
    while len(received) < 1000:
        received += peer.recv(1000)
    peer.sendall(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
    client.recv(1000)
    while chunk := peer.recv(1 << 20):
        received = received[-4:] + chunk
    print(received[-4:].decode())


globals()[sys.argv[1]]()
