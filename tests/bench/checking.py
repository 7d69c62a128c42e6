"""How long `check` takes in a large generated repository: from cold, unchanged, and after one commit."""

from __future__ import annotations

import random
import statistics
from datetime import date, datetime, timedelta
from pathlib import Path

from homes import ScratchHome, write_log

FILES, FUNCTIONS, NOTES, DATES, CHANGES = 5000, 10, 1000, 100, 50


def day(number: int) -> date:
    return date(2022, 1, 1) + timedelta(10 * number)


def module(file: int, version: int) -> str:
    body = "    total = {0}\n    for item in items:\n        total += item.price * {0}\n    return total\n"
    return "\n\n".join(f"def price_{file}_{n}(items):\n" + body.format(version) for n in range(FUNCTIONS))


def commit(number: int, files: list[int]) -> str:
    """One commit as `git fast-import` reads it."""
    seconds = int(datetime.fromisoformat(f"{day(number)}T12:00").timestamp())
    text = f"commit refs/heads/main\ncommitter bench <bench@localhost> {seconds} +0000\ndata 0\n"
    text += "from refs/heads/main^0\n" if number > DATES else ""
    for file in files:
        code = module(file, number)
        text += f"M 644 inline src/part_{file % 50}/module_{file}.py\ndata {len(code)}\n{code}\n"
    return text


def checking(scratch: Path, python: str) -> None:
    home = ScratchHome(scratch / "checking", python)
    choose = random.Random(0)
    repository, store = home.project("large")
    commits = [commit(number, choose.sample(range(FILES), CHANGES)) for number in range(1, DATES + 2)]
    home.run(["git", "symbolic-ref", "HEAD", "refs/heads/main"], repository)
    home.run(["git", "fast-import"], repository, commit(0, list(range(FILES))) + "".join(commits[:-1]))
    files = choose.sample(range(FILES), NOTES)
    texts = (f"price_{file}_3 in module_{file}.py adds up the prices, before tax" for file in files)
    write_log(store, ((str(day(id * DATES // NOTES)), text) for id, text in enumerate(texts)))
    check, bare = [home.tool, "check"], [python, "-c", "pass"]
    cold = home.seconds(check, repository)
    assert "has changed]" in home.memo("check", cwd=repository)
    ratio = statistics.median(home.seconds(check, repository) / home.seconds(bare) for _ in range(30))
    home.run(["git", "fast-import"], repository, commits[-1])
    print(f"| `check`, {NOTES:,} notes of {DATES} dates, {FILES:,} files | Result |\n|---|---|")
    print(f"| From cold | {cold:.1f} s |\n| Nothing has changed | {ratio:.2f} times python |")
    print(f"| After one commit | {home.seconds(check, repository):.1f} s |\n")
