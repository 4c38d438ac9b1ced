"""A server of fixed capacity: workers behind a first-in, first-out queue, and 503 past that.

Like most servers, it does not notice that a queued request's client has gone. In the outage its
workers stall, as they would on a database that is failing over.
"""

import asyncio
import contextlib
import time

from scenario import OUTAGE_S, QUEUE, SERVICE_S, Run

REPLY = b"HTTP/1.1 %d \r\nContent-Length: 0\r\n\r\n"


class Server:
    def __init__(self, start: float, run: Run) -> None:
        self.start, self.run = start, run
        self.queue: asyncio.Queue[asyncio.StreamWriter] = asyncio.Queue(QUEUE)

    def now_s(self) -> float:
        return time.monotonic() - self.start

    async def admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        endings = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*endings):
            while await reader.readuntil(b"\r\n\r\n"):
                self.run.requests_s.append(self.now_s())
                if self.queue.full():
                    writer.write(REPLY % 503)
                else:
                    self.queue.put_nowait(writer)

    async def work(self) -> None:
        while writer := await self.queue.get():
            if OUTAGE_S[0] <= self.now_s() < OUTAGE_S[1]:
                await asyncio.sleep(OUTAGE_S[1] - self.now_s())
            await asyncio.sleep(SERVICE_S)
            if not writer.is_closing():
                writer.write(REPLY % 200)
