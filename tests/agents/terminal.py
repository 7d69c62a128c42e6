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
UP, TAB, ENTER, CLEAR_LINE = "\x1b[A", "\t", "\r", "\x15"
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

    def text(self, start=0):
        return " ".join(ESCAPE.sub(" ", self.drawn[start:].decode(errors="replace")).split())

    def wait(self, condition=lambda: True):
        """Wait until the screen is still and the condition holds."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if select.select([self.fd], [], [], STILLNESS)[0]:
                self.drawn += os.read(self.fd, 65536)
            elif condition():
                return
        raise TimeoutError("timed out")

    def wait_for(self, text, start):
        """Wait until a text is drawn after the first `start` bytes."""
        deadline = time.monotonic() + PATIENCE
        while text not in self.text(start):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text} was never drawn")
            if select.select([self.fd], [], [], STILLNESS)[0]:
                self.drawn += os.read(self.fd, 65536)

    def press(self, keys):
        os.write(self.fd, keys.encode())

    def enter(self, line):
        self.press(line)
        time.sleep(1)  # a quicker Enter counts as part of a paste
        self.press(ENTER)

    def act(self, step):
        """Take one of the person's steps: a line to enter, {"line": LINE}, or {"keys": KEYS} to press with no Enter.

        Then wait until the screen is still. If the step has {"until": TEXT}, wait only until that is drawn, as the
        screen of an agent that is busy, or asks for approval, is never still.
        """
        step = {"line": step} if isinstance(step, str) else step
        start = len(self.drawn)
        if "line" in step:
            self.enter(step["line"])
        else:
            self.press(step["keys"])
        if "until" in step:
            self.wait_for(step["until"], start)
        else:
            self.wait()


def converse(job, script):
    """Enter the job's lines once its `ready` text shows, and kill the agent when the model's script is used up.

    Gives 0 or what went wrong, and all that was drawn.
    """
    terminal = Terminal(job["command"], job["env"], job["cwd"])
    try:
        terminal.wait(lambda: job["ready"] in terminal.text())
        for step in job["lines"]:
            terminal.act(step)
        terminal.wait(lambda: not script)
    except OSError as error:  # a timeout, or the agent has quit
        return str(error), terminal.text()
    finally:
        os.killpg(terminal.pid, signal.SIGKILL)
    return 0, terminal.text()
