"""at_a_terminal.py LAUNCHER...: types at a job-control shell that runs a command under LAUNCHER."""

import os
import pty
import shlex
import signal
import sys
import time

# It takes signals one by one, in order of number, so any second SIGINT shows before SIGQUIT.
COMMAND = """
import signal
wanted = {signal.SIGINT, signal.SIGQUIT, signal.SIGCONT}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("rea" + "dy", flush=True)
count = 0
while (number := signal.sigwait(wanted)) != signal.SIGQUIT:
    count += number == signal.SIGINT
    print("got", signal.Signals(number).name, flush=True)
raise SystemExit(40 + count)
"""

for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP):
    signal.signal(number, signal.SIG_DFL)
shell, terminal = pty.fork()
if shell == 0:
    environment = {**os.environ, "COMMAND": COMMAND, "HISTFILE": "", "LC_ALL": "C"}
    os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], environment)


def press(keys, expected):
    os.write(terminal, keys.encode())
    seen = ""
    while expected not in seen:
        seen += os.read(terminal, 4096).decode()
    print(seen, flush=True)


press(shlex.join([*sys.argv[1:], sys.executable, "-c"]) + ' "$COMMAND"\n', "ready")
for _ in range(5):
    press("\x03", "got SIGINT")
    time.sleep(0.05)
press("\x1a", "Stopped")
press('fg; echo "status=$?" fini""shed\n', "got SIGCONT")
press("\x1c", "finished")
os.write(terminal, b"exit\n")
os.waitpid(shell, 0)
