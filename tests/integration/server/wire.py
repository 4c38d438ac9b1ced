"""HTTP/1.1 as the test server reads and writes it."""

import hashlib
from dataclasses import dataclass
from typing import BinaryIO, Callable, Iterator

from script import Step

BLOCK_BYTES = 1 << 16


@dataclass
class Request:
    method: str
    target: str
    version: str
    headers: dict[str, str]
    body_bytes: int = 0
    body_sha256: str = ""

    def wants_close(self) -> bool:
        return self.version == "HTTP/1.0" or self.headers.get("connection", "").lower() == "close"


def read_line(stream: BinaryIO) -> str:
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return line.decode("latin-1").rstrip("\r\n")


def read_headers(stream: BinaryIO) -> dict[str, str]:
    headers = {}
    while line := read_line(stream):
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return headers


def read_exactly(stream: BinaryIO, size: int) -> Iterator[bytes]:
    while size:
        block = stream.read(min(size, BLOCK_BYTES))
        if not block:
            raise EOFError
        size -= len(block)
        yield block


def read_body(stream: BinaryIO, headers: dict[str, str]) -> Iterator[bytes]:
    if "chunked" not in headers.get("transfer-encoding", "").lower():
        yield from read_exactly(stream, int(headers.get("content-length", 0)))
        return
    while size := int(read_line(stream).partition(";")[0], 16):
        yield from read_exactly(stream, size)
        read_line(stream)
    read_headers(stream)


def read_request(stream: BinaryIO, send: Callable[[bytes], None]) -> Request:
    """Returns a whole request. Raises EOFError for part of one, ValueError for anything else."""
    method, target, version = read_line(stream).split(" ")
    request = Request(method, target, version, read_headers(stream))
    if request.headers.get("expect", "").lower() == "100-continue":
        send(b"HTTP/1.1 100 Continue\r\n\r\n")
    digest = hashlib.sha256()
    for block in read_body(stream, request.headers):
        digest.update(block)
        request.body_bytes += len(block)
    request.body_sha256 = digest.hexdigest()
    return request


def chunked(body: bytes) -> bytes:
    middle = len(body) // 2
    chunks = [chunk for chunk in (body[:middle], body[middle:]) if chunk] + [b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)


def reply(request: Request, step: Step) -> bytes:
    status = 200 if step.action == "cut" else int(step.action)
    body = step.options.get("body", f"{status}\n").encode()
    if "size" in step.options:
        body = b"x" * int(step.number("size"))
    head = [f"HTTP/1.1 {status} Scripted", *step.headers]
    if "close" in step.options or request.wants_close():
        head.append("Connection: close")

    if status in (101, 204, 304) or (request.method, status) == ("CONNECT", 200):
        body = b""
    elif "chunked" in step.options:
        head.append("Transfer-Encoding: chunked")
        body = chunked(body)
    else:
        head.append(f"Content-Length: {len(body)}")

    if request.method == "HEAD":
        body = b""
    if step.action == "cut":
        body = body[: len(body) // 2]
    return "\r\n".join([*head, "", ""]).encode() + body
