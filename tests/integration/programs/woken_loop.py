"""woken_loop.py PORT ATTEMPTS WAKE_UPS: an asyncio loop that repeats a request and does no more.

Before each attempt the event loop is woken WAKE_UPS times, as it is when a name look-up ends. Prints
how often it slept. That is counted in voluntary context switches, which load does not cause.
"""

import asyncio
import contextlib
import resource
import sys


async def attempt(port):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with contextlib.closing(writer):
        writer.write(b"GET / HTTP/1.1\r\nHost: shop\r\n\r\n")
        await reader.read(1000)


async def main(port, attempts, wake_ups):
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
    for _ in range(attempts):
        for _ in range(wake_ups):
            asyncio.get_running_loop().call_soon_threadsafe(lambda: None)
        with contextlib.suppress(ConnectionError):
            await attempt(port)
    print(resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw - before)


asyncio.run(main(*map(int, sys.argv[1:])))
