"""What `learn` costs on generated transcripts, most of which is tools' output.

For one size alone: LEARN_SESSIONS=300 python3 tests/bench --only learn
"""

from __future__ import annotations

import os
import random
import resource
import statistics
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from homes import ScratchHome
from support import add_to_session, learn_words, turn
from support.transcripts import ALL_LEARNED, line

TOTALS = [int(total) for total in os.environ.get("LEARN_SESSIONS", "300 3000").split()]
TURNS, CALLS, OUTPUT_BYTES = 4, 12, 8000
PARSE_ALL = """import glob, json
for path in glob.glob(".claude/projects/*/*.jsonl"):
    for line in open(path, "rb"):
        json.loads(line)"""


def write_sessions(home: ScratchHome, folder: Path, facts: list[str], total: int) -> int:
    """Gives their size in bytes."""
    choose = random.Random(0)
    outputs = ["\n".join(choose.choices(facts, k=200))[:OUTPUT_BYTES] for _ in range(50)]
    size = 0
    for number in range(total):
        text = ""
        for minute in range(TURNS):
            when = f"{datetime(2025, 1, 1) + timedelta(hours=number, minutes=minute):%Y-%m-%dT%H:%M:%S}Z"
            text += turn(folder, when, " ".join(choose.choices(facts, k=2)))
            for output in choose.choices(outputs, k=CALLS):
                text += line("assistant", [{"type": "tool_use", "input": {"command": "make test"}}], folder, when)
                text += line("user", [{"type": "tool_result", "content": output}], folder, when)
            text += line("assistant", [{"type": "text", "text": " ".join(choose.choices(facts, k=6))}], folder, when)
        size += add_to_session(home.home, f"session-{number}", text).stat().st_size
    os.sync()  # or the first note would wait for all of it to reach the disk
    return size


def cpu_seconds(home: ScratchHome, command: Sequence[str], folder: Path | None = None) -> tuple[float, str]:
    """A command's time on the processor, which other work on the machine changes little, and its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = home.run(command, folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def parsing_seconds(home: ScratchHome) -> list[float]:
    return [cpu_seconds(home, [home.python, "-c", PARSE_ALL])[0] for _ in range(3)]


def reply_seconds(home: ScratchHome, folder: Path) -> list[float]:
    """Answer each page, and then the request for habits, with one note."""
    seconds, words = [], ["learn"]
    while True:
        spent, reply = cpu_seconds(home, [home.tool, *words], folder)
        seconds.append(spent)
        if ALL_LEARNED in reply:
            return seconds
        words = learn_words(reply, f"decision number {len(seconds)} holds")


def learning(facts: list[str], scratch: Path, python: str) -> None:
    print("| Sessions | MB | Pages | All pages, against parsing | First page | A later page | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    smallest: list[float] = []
    for total in TOTALS:
        home = ScratchHome(scratch / f"learn-{total}", python)
        folder, _ = home.project("shop")
        size = write_sessions(home, folder, facts, total)
        before = parsing_seconds(home)
        seconds = reply_seconds(home, folder)
        parsing = statistics.median(before + parsing_seconds(home))
        pages = [seconds[0], statistics.median(seconds[1:])]
        smallest = smallest or pages
        add_to_session(home.home, "huge", turn(folder, "2025-12-01T12:00:00Z", "look", output="x" * 50_000_000))
        peak = home.megabytes([home.tool, "learn"], folder)
        ratios = [f"{page / base:.1f}" for page, base in zip(pages, smallest)]
        cells = [total, f"{size / 1e6:.0f}", len(seconds) - 2, f"{sum(seconds) / parsing:.1f}", *ratios, f"{peak:.0f}"]
        print("|", " | ".join(map(str, cells)), "|")
    print()
