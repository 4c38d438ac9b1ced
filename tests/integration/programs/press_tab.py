"""press_tab.py SHELL SETUP LINE...: types each line and a Tab into a real interactive shell, after
the command SETUP, and prints what the line has become."""

import os
import pty
import re
import select
import sys

# Ctrl-T prints the line between marks, and empties it.
SHELLS = {
    "bash": (
        ["bash", "--norc", "--noprofile"],
        r"""show() { printf '<%s%s>\n' = "$READLINE_LINE"; READLINE_LINE=; }; """
        r"""bind -x '"\C-t": show'""",
    ),
    "zsh": (
        ["zsh", "-f"],
        r"""show() { printf '<%s%s>\n' = "$BUFFER"; BUFFER=; }; zle -N show; """
        r"""bindkey -e; bindkey '^T' show""",
    ),
}


def read_marked(terminal):
    seen = b""
    while not (found := re.search(rb"<=(.*)>\r?\n", seen)):
        if not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"the shell stopped after {seen!r}")
        seen += os.read(terminal, 4096)
    return found[1].decode()


def main(shell, setup, *lines):
    command, binding = SHELLS[shell]
    pid, terminal = pty.fork()
    if pid == 0:
        own = {"TERM": "dumb", "INPUTRC": "/dev/null", "HISTFILE": "", "HOME": os.getcwd()}
        os.execvpe(shell, command, os.environ | own)
    # The terminal is left in raw mode between lines, so keys that come early are not mangled.
    os.write(terminal, f"{setup}; {binding}; stty -icanon -echo; show\n".encode())
    read_marked(terminal)
    for line in lines:
        os.write(terminal, line.encode() + b"\t\x14")
        print(read_marked(terminal).rstrip())
    os.close(terminal)
    os.waitpid(pid, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
