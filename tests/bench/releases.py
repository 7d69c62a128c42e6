"""The everyday commands and the hooks, side by side with the last release."""

from __future__ import annotations

import json
import os
import statistics
from collections.abc import Callable
from pathlib import Path

from events import read_event
from homes import ScratchHome, build_store, write_log
from support.source import released_file
from timing import NOTE, PROMPT, about_code, source_of

LAST_RELEASE = "7ed483f"
NOTES, ROUNDS = 5000, 100


class Contender(ScratchHome):
    """A release in a home of its own, with NOTES in the global memory and in a project's."""

    def __init__(self, folder: Path, python: str, source: Path | None, facts: list[str]) -> None:
        super().__init__(folder, python, source)
        self.repository, project_store = self.project("project")
        for store, cwd in ((self.store, self.home), (project_store, self.repository)):
            build_store(store, facts, NOTES)
            self.memo("note", NOTE, cwd=cwd)
            self.answer_requests(cwd)

    def calls(self, cwd: Path) -> dict[str, Callable[[], float]]:
        def hook(event: str, **fields: object) -> Callable[[], float]:
            stdin = json.dumps({"session_id": "{unique}", "cwd": str(cwd), **fields})
            return lambda: self.seconds(self.hooks[event], cwd, stdin)

        return {
            "`wake`": lambda: self.seconds([self.tool, "wake"], cwd),
            "Start-up hook": hook("SessionStart", source="startup"),
            "Prompt hook": hook("UserPromptSubmit", prompt=PROMPT),
            "Tool hook": hook("PostToolUse", **read_event(cwd / "argparse.py", source_of("argparse"), [1001, 1500])),
            "`note`": lambda: self.seconds([self.tool, "note", NOTE], cwd),
        }


def ratio(measured: Callable[[], float], baseline: Callable[[], float], rounds: int = ROUNDS) -> str:
    return f"{statistics.median(measured() / baseline() for _ in range(rounds)):.2f}"


def corrector(home: ScratchHome, corrections: int) -> Callable[[], float]:
    """Times one more correction of a fact that has had so many. The log has 2,000 notes either way."""
    texts = [f"fact number {id}" for id in range(1999 - corrections)]
    texts += ["the port is 0", *(f"[replaces #{id}] the port is {id}" for id in range(len(texts), 1999))]
    write_log(home.store, (("2026-01-01", text) for text in texts))
    home.settle(home.home)
    ids = iter(range(1999, 3000))
    return lambda: home.seconds([home.tool, "note", "--replaces", str(next(ids)), "the port is {unique}"])


def releases(facts: list[str], scratch: Path, python: str) -> None:
    source = scratch / "release"
    source.mkdir()
    for name in ("memo", "install.sh"):
        (source / name).write_bytes(released_file(LAST_RELEASE, name))
    facts = about_code(facts)
    new = Contender(scratch / "new", python, None, facts)
    old = Contender(scratch / "old", python, source, facts)
    os.sync()
    print(f"| Against `{LAST_RELEASE}` | Global memory | In a project |\n|---|---|---|")
    pairs = [(new.calls(new.home), old.calls(old.home)), (new.calls(new.repository), old.calls(old.repository))]
    for name in pairs[0][0]:
        print(f"| {name} |", *(f"{ratio(ours[name], theirs[name])} |" for ours, theirs in pairs))
    many, few = (corrector(ScratchHome(scratch / f"chain-{count}", python), count) for count in (1000, 100))
    print(f"\nA correction after 1,000 others, against one after 100: {ratio(many, few, 30)}\n")
