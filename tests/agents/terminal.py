"""Plays a person at an agent's terminal, for what an agent does only there."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import termios
import time

ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*|.)")
PATIENCE = 120  # seconds, for one step
STILLNESS = 3  # seconds with nothing drawn. A busy agent draws a spinner.


class Terminal:
    def __init__(self, command, env, cwd):
        self.drawn = b""
        self.pid, self.fd = pty.fork()
        if not self.pid:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
            os.chdir(cwd)
            os.execve(command[0], command, {**env, "TERM": "xterm-256color"})

    def text(self):
        return " ".join(ESCAPE.sub(" ", self.drawn.decode(errors="replace")).split())

    def wait(self, condition=lambda: True):
        """Wait until the screen is still and the condition holds."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if select.select([self.fd], [], [], STILLNESS)[0]:
                self.drawn += os.read(self.fd, 65536)
            elif condition():
                return
        raise TimeoutError("timed out")

    def enter(self, line):
        os.write(self.fd, line.encode())
        time.sleep(1)  # a quicker Enter counts as part of a paste
        os.write(self.fd, b"\r")


def converse(job, script):
    """Enter the job's lines once its `ready` text shows, and kill the agent when the model's script is used up.

    Gives 0 or what went wrong, and all that was drawn.
    """
    terminal = Terminal(job["command"], job["env"], job["cwd"])
    try:
        terminal.wait(lambda: job["ready"] in terminal.text())
        for line in job["lines"]:
            terminal.enter(line)
            terminal.wait()
        terminal.wait(lambda: not script)
    except OSError as error:  # a timeout, or the agent has quit
        return str(error), terminal.text()
    finally:
        os.killpg(terminal.pid, signal.SIGKILL)
    return 0, terminal.text()
