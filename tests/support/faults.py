"""What goes wrong: a write that fails or is killed, and a log that an editor has been at."""

import io
import itertools
import os
import re
import shutil
import warnings

from .source import memo


def sabotage(patch, step, strike):
    """Call `strike` in place of the file operation numbered `step`. A write gets half way first."""
    counter = itertools.count()

    def guarded(real):
        return lambda *args: strike() if next(counter) == step else real(*args)

    class File(io.FileIO):
        def write(self, data):
            if next(counter) == step:
                super().write(data[: len(data) // 20])
                strike()
            return super().write(data)

    def opened(path, mode="r", **options):
        return File(path, mode, **options) if mode in ("wb", "r+b") else open(path, mode, **options)

    patch.setattr(memo, "open", opened, raising=False)
    patch.setattr(os, "fsync", guarded(lambda descriptor: None))
    patch.setattr(os, "replace", guarded(os.replace))
    patch.setattr(shutil, "copy", guarded(shutil.copy))
    return counter


def is_killed(home, step, *words):
    """Run a command in a child that dies at the file operation numbered `step`. False if it succeeded before that."""
    import pytest  # here, as the benchmark and the real agents use this package without it

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*use of fork")  # the only other thread is the test runner's idle one
        child = os.fork()
    if not child:
        try:
            sabotage(pytest.MonkeyPatch(), step, lambda: os._exit(9))
            os._exit(home(*words).status)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9), step
    return status == 9


def swap(id, new):
    """An injury that puts `new(line)` in place of one memory's line."""
    return lambda log: re.sub(rb"(?m)^#%d .*\n" % id, lambda line: new(line[0]), log)


# These change no memory.
HARMLESS = {
    "stripped": lambda log: re.sub(rb" +(\r?\n)", rb"\1", log),
    "no last newline": lambda log: log.removesuffix(b"\n"),
    "CRLF": lambda log: log.replace(b"\n", b"\r\n"),
    "CR": lambda log: log.replace(b"\n", b"\r"),
    "BOM": lambda log: b"\xef\xbb\xbf" + log,
    "blank lines": lambda log: log.replace(b"\n#7 ", b"\n\n  \n#7 "),
    "line doubled": swap(9, lambda line: line * 2),
    "lines joined": swap(11, lambda line: line.rstrip(b"\n")),
    "sorted": lambda log: b"".join(sorted(log.splitlines(keepends=True))),
    "pasted twice": lambda log: log * 2,
    "torn record": lambda log: log + b"#40 2026-03-01 half a rec",
    "torn id": lambda log: log + b"#4",
    "NUL tail": lambda log: log + bytes(640),
    "torn, then NULs": lambda log: log + b"#40 2026-03-01 half".ljust(320, b"\0"),
}
