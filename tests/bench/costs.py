"""What notes and corrections cost an agent, in calls and bytes."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from pathlib import Path

from homes import SUMMARY, ScratchHome, cut
from support import asked, nap_words

NOTES = 256


def hint_bytes(reply: str) -> int:
    return sum(len(line.encode()) for line in re.findall(r"(?m)^(?:Similar #|If one is).*\n", reply))


def listing(request: str, block: str) -> str:
    """The first words of each of the block's notes that a request shows."""
    notes = re.findall(r"(?m)^  #(\d+) \S+ (?:\[.*?\] )?(.*)", request)
    starts = [" ".join(text.split()[:4]) for id, text in notes if int(id) in ids_of(block)]
    return cut("; ".join(starts), 220) or SUMMARY


def ids_of(block: str) -> range:
    first, last = map(int, block.split("-"))
    return range(first, last + 1)


class Agent:
    """Answers every request in a home, and counts. A note's own text is not counted as typed."""

    def __init__(self, home: ScratchHome, cwd: Path | None = None) -> None:
        self.home, self.cwd = home, cwd
        self.calls = self.printed = self.typed = self.hints = self.hinted = 0

    def call(self, *words: str) -> str:
        reply = self.home.memo(*words, cwd=self.cwd)
        reply = reply.replace(str(self.home.home), "/home/user")  # whatever the scratch folder's length
        self.calls += 1
        self.printed += len(reply.encode())
        return reply

    def note(self, text: str, replaces: int | None = None) -> None:
        options = [] if replaces is None else ["--replaces", str(replaces)]
        reply = self.call("note", text, *options)
        self.typed += sum(len(word) + 1 for word in options)
        self.hints += hint_bytes(reply)
        self.hinted += "\nSimilar #" in reply
        while asked(reply):
            lines = {block: listing(reply, block) for block in asked(reply)}
            command = reply.rpartition("\nRun: ")[2]
            for line in lines.values():
                command = command.replace("<your line>", line, 1)
            self.typed += len(command.encode())
            reply = self.call(*nap_words(reply, lines.get))
        assert "\nRun: " not in reply


def each_note(name: str, agent: Agent, facts: list[str], to_correct: Sequence[int] = ()) -> None:
    """Every fifth note replaces one of those `to_correct`, drawn at random."""
    targets = random.Random(0).sample(to_correct, len(to_correct))
    for number, fact in enumerate(facts[:NOTES]):
        agent.note(fact, targets.pop() if targets and number % 5 == 4 else None)
    sizes = (agent.printed + agent.typed, agent.printed, agent.typed, agent.hints)
    print(f"| For each of {NOTES} notes | Tool calls | Bytes | Printed | Typed | In hints |\n|---|---|---|---|---|---|")
    print(f"| {name} | {agent.calls / NOTES:.3f} |", *(f"{size / NOTES:.0f} |" for size in sizes), end="\n\n")


def one_correction(home: ScratchHome, facts: list[str]) -> None:
    choose = random.Random(0)
    texts = [cut(" ".join(choose.choices(facts, k=8)), 250) for _ in range(525)]
    for text in texts[:520]:
        Agent(home).note(text)
    print("| One correction in 520 notes of 250 bytes | Tool calls | Printed | In hints |\n|---|---|---|---|")
    for id, text in zip(range(50, 500, 100), texts[520:]):
        agent = Agent(home)
        agent.note(text, id)
        print(f"| #{id} | {agent.calls} | {agent.printed} | {agent.hints} |")
    print()


def costs(facts: list[str], scratch: Path, python: str) -> None:
    each_note("No corrections", Agent(ScratchHome(scratch / "notes", python)), facts)
    one_correction(ScratchHome(scratch / "correction", python), facts)


def needless_hints(texts: list[str], folder: Path, python: str) -> None:
    """No text repeats or overturns another, so every hint is wasted."""
    agent = Agent(ScratchHome(folder, python))
    for text in texts:
        agent.note(text)
    print(f"Of {len(texts)} distinct notes, saved in order in a fresh store, {agent.hinted} draw a hint.\n")
