"""A scratch home with memo installed, and stores of any size, for the benchmark."""

from __future__ import annotations

import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

from support import ROOT, Home, asked, nap_words, record

RARE = "zeppelin"
SUMMARY = ("the decision, its reason and the exact numbers; " * 5)[:220]

# Runs a command from a small process, since a child's peak memory starts at its parent's size.
PEAK = """import os, sys
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
print(os.wait4(pid, 0)[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))"""


def cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def write_log(store: Path, notes: Iterator[tuple[str, str]]) -> None:
    store.mkdir(parents=True, exist_ok=True)
    with open(store / "LOG.txt", "wb") as log:
        log.writelines(record(id, text, day) for id, (day, text) in enumerate(notes))


def build_store(store: Path, facts: list[str], total: int) -> None:
    """Facts drawn at random over ten years, 1 in 200 a correction, with five pins and every summary."""
    choose = random.Random(0)

    def notes() -> Iterator[tuple[str, str]]:
        for id in range(total):
            mark = "[pin] " if id < 5 else f"[replaces #{id - 50}] " if id % 200 == 199 else ""
            text = f"The {RARE} hangar key is in the safe." if id == 20 else choose.choice(facts)
            yield str(date(2016, 1, 1) + timedelta(id * 3650 // total)), mark + text

    write_log(store, notes())
    shutil.rmtree(store / "TREE", ignore_errors=True)
    (store / "TREE").mkdir()
    for size in (1 << bit for bit in range(3, total.bit_length())):
        texts = (cut(" ".join(choose.choices(facts, k=4)), 220) for _ in range(total // size))
        with open(store / "TREE" / str(size), "wb") as level:
            level.writelines(text.encode().ljust(287) + b"\n" for text in texts)


class ScratchHome:
    """memo installed and set up for Claude Code, in a folder of its own."""

    def __init__(self, folder: Path, python: str, source: Path | None = None) -> None:
        """`source` is a folder with another release's files."""
        self.home, self.python = folder, python
        self.env = {"HOME": str(folder), "PATH": os.environ["PATH"], "PYTHON": python, "LANG": "C.UTF-8"}
        self.tool = str(folder / ".optmem/memo")
        self.store = folder / ".optmem/memory"
        folder.mkdir()
        self.run(["sh", str((source or ROOT) / "install.sh")])
        self.memo("setup", "claude")
        events = json.loads((folder / ".claude/settings.json").read_text())["hooks"]
        self.hooks = {event: groups[0]["hooks"][0]["command"].split() for event, groups in events.items()}

    def run(self, command: Sequence[str], cwd: Path | None = None, stdin: str = "{}") -> str:
        """`{unique}` in a word or on stdin stands for a word that no other call has."""
        *words, stdin = [word.replace("{unique}", os.urandom(4).hex()) for word in (*command, stdin)]
        # Into a pipe, since grep stops at its first match when it writes to /dev/null.
        done = subprocess.run(words, env=self.env, cwd=cwd or self.home, input=stdin.encode(), capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def memo(self, *words: str, cwd: Path | None = None) -> str:
        return self.run([self.tool, *words], cwd)

    def hook(self, event: str, cwd: Path, **fields: object) -> str:
        """What the installed hook gives the model."""
        reply = self.run(self.hooks[event], cwd, json.dumps({"hook_event_name": event, "cwd": str(cwd), **fields}))
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    def settle(self, cwd: Path, lines: Mapping[str, str] | None = None) -> None:
        """Write the whole tree, with this checkout's memo."""
        home = Home(self.home)
        home.cwd = cwd
        home.settle(lambda block: (lines or {}).get(block, SUMMARY))

    def answer_requests(self, cwd: Path) -> None:
        """Write what the installed memo asks for."""
        while asked(reply := self.memo("nap", cwd=cwd)):
            self.memo(*nap_words(reply, lambda block: SUMMARY), cwd=cwd)

    def project(self, name: str, source: Path | None = None) -> tuple[Path, Path]:
        """A new repository or a clone, and the store that its first session gives it."""
        self.run(["git", "clone", str(source.resolve()), name] if source else ["git", "init", name])
        self.hook("SessionStart", self.home / name)
        return self.home / name, next((self.home / ".optmem/projects").glob(f"{name}-*"))

    def seconds(self, command: Sequence[str], cwd: Path | None = None, stdin: str = "{}") -> float:
        start = time.perf_counter()
        self.run(command, cwd, stdin)
        return time.perf_counter() - start

    def megabytes(self, command: Sequence[str], cwd: Path | None = None, stdin: str = "{}") -> float:
        return float(self.run([self.python, "-IS", "-c", PEAK, *command], cwd, stdin))
