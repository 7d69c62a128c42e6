"""The time that sync takes, typed and at the start of a session."""

from __future__ import annotations

import json
import os
import shutil
import statistics
import time
from pathlib import Path

from homes import ScratchHome, build_store, write_log
from support import record
from timing import Bench

FLEETS = [(10, 4), (50, 20)]  # projects and machines
STORE_SIZE = 200


def sync(facts: list[str], scratch: Path, python: str, total: int) -> None:
    """Two machines and a bare repository. The baseline is a `git fetch` that finds nothing."""
    ours, theirs = (ScratchHome(scratch / f"{name}-{total}", python) for name in ("ours", "theirs"))
    place = scratch / f"place-{total}.git"
    ours.run(["git", "init", "--bare", str(place)])
    build_store(ours.store, facts, total)
    ours.memo("sync", str(place))
    theirs.memo("sync", str(place))
    ours.memo("sync")
    ours.run(["git", "clone", str(place), "clone"])
    fetch = statistics.median(ours.seconds(["git", "fetch"], ours.home / "clone") for _ in range(9))

    def megabytes() -> float:
        return sum(path.stat().st_size for path in place.rglob("*") if path.is_file()) / 1e6

    times = {
        "Nothing new": [ours.seconds([ours.tool, "sync"]) for _ in range(9)],
        "Ten notes out": [],
        "Ten notes in": [],
    }
    first = megabytes()
    for round in range(50):
        with open(ours.store / "LOG.txt", "ab") as log:
            ids = range(log.tell() // 320, log.tell() // 320 + 10)
            log.writelines(record(id, facts[(round * 10 + id) % len(facts)], "2026-06-01") for id in ids)
        times["Ten notes out"].append(ours.seconds([ours.tool, "sync"]))
        times["Ten notes in"].append(theirs.seconds([theirs.tool, "sync"]))
    assert (ours.store / "LOG.txt").read_bytes() == (theirs.store / "LOG.txt").read_bytes()
    print(f"| `sync`, {total:,} notes | ms | Ratio to `git fetch` |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds) * 1e3:.0f} | {statistics.median(seconds) / fetch:.0f} |")
    print(f"\nThe repository: {first:.1f} MB at first, {megabytes():.1f} MB after 100 syncs, with no `git gc`.\n")


class Fleet(Bench):
    """One of several machines that have all synced the same projects through a folder."""

    def __init__(self, folder: Path, python: str, facts: list[str], projects: int, machines: int) -> None:
        super().__init__(folder, python)
        stores = [self.store, self.project_store, *(self.project(f"p{n}")[1] for n in range(projects - 1))]
        for number, store in enumerate(stores):
            texts = (facts[(number * STORE_SIZE + id) % len(facts)] for id in range(STORE_SIZE))
            write_log(store, (("2026-01-01", text) for text in texts))
        self.settle(self.home)
        self.settle(self.repository)
        place = folder / "place"
        place.mkdir()
        self.memo("sync", str(place))
        (ours,) = (place / "machines").iterdir()
        for number in range(1, machines):  # a machine that started empty publishes the same files
            shutil.copytree(ours, ours.with_name(f"other-{number:06x}"))
        self.memo("sync")
        self.state = folder / ".optmem/sync/own/state.json"
        assert len(json.loads(self.state.read_text())["copies"]) == machines * len(stores)

    def last_synced(self, seconds_ago: int) -> None:
        assert "Nothing new" in self.memo("sync")  # which also waits for a running job
        then = time.time() - seconds_ago
        os.utime(self.state, (then, then))

    def idle(self) -> None:
        start = self.hooks["SessionStart"]
        event = json.dumps({"session_id": "{unique}", "source": "startup"})
        self.compare("`sync`, nothing new", [self.tool, "sync"], self.bare, 9)
        for name, age in (("Start-up hook, nothing new", 0), ("Start-up hook, a sync due", 3600)):
            self.compare(name, start, self.bare, 15, self.repository, event, lambda age=age: self.last_synced(age))
        self.last_synced(0)  # so that no job outlives its folder


def fleets(facts: list[str], scratch: Path, python: str) -> None:
    for projects, machines in FLEETS:
        fleet = Fleet(scratch / f"fleet-{projects}", python, facts, projects, machines)
        title = f"{projects} projects on {machines} machines"
        print(f"| {title} | ms | Baseline, ms | Ratio | Peak MB |\n|---|---|---|---|---|")
        fleet.idle()
        print()
