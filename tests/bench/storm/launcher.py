"""usage: launcher.py START COMMAND...

Starts the command at each arrival after START, a monotonic time, with the job's number for {}.
Prints "delay NUMBER SECONDS" as it starts a job and "success NUMBER SECONDS" as one succeeds.
"""

import asyncio
import os
import sys
import time

from scenario import arrivals_s

start, command = float(sys.argv[1]), sys.argv[2:]


def reap(number: int, pidfd: int) -> None:
    ending = os.waitid(os.P_PIDFD, pidfd, os.WEXITED)
    asyncio.get_running_loop().remove_reader(pidfd)
    os.close(pidfd)
    if ending and ending.si_status == 0:
        print("success", number, time.monotonic() - start, flush=True)


async def launch() -> None:
    for number, due_s in enumerate(arrivals_s()):
        await asyncio.sleep(start + due_s - time.monotonic())
        words = [word.replace("{}", str(number)) for word in command]
        pidfd = os.pidfd_open(os.posix_spawn(words[0], words, os.environ))
        asyncio.get_running_loop().add_reader(pidfd, reap, number, pidfd)
        print("delay", number, time.monotonic() - start - due_s, flush=True)
    await asyncio.sleep(10)


asyncio.run(launch())
