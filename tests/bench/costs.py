"""What notes and corrections cost an agent, in calls and bytes."""

from __future__ import annotations

import random
import re
from pathlib import Path

from homes import SUMMARY, ScratchHome, cut
from support import asked, nap_words

NOTES = 256
REWORDED = SUMMARY.capitalize()


def hint_bytes(reply: str) -> int:
    return sum(len(line.encode()) for line in re.findall(r"(?m)^(?:Similar #|If one is).*\n", reply))


def length(block: str) -> int:
    first, last = map(int, block.split("-"))
    return last - first + 1


def answers(request: str, rewords: bool) -> dict[str, str]:
    """A summary for each new block, and `=` for each old line but, if it `rewords`, the smallest block's."""
    old = sorted(re.findall(r"(?m)^Was: (\d+-\d+) ", request), key=length)
    lines = {block: "=" if block in old else SUMMARY for block in asked(request)}
    if old and rewords:
        lines[old[0]] = REWORDED
    return lines


class Agent(ScratchHome):
    """Answers every request, with summaries of 220 bytes, and counts. A note's own text is not counted as typed."""

    def __init__(self, folder: Path, python: str) -> None:
        super().__init__(folder, python)
        self.reset()

    def reset(self) -> None:
        self.calls = self.printed = self.typed = self.hints = self.hinted = 0

    def call(self, *words: str) -> str:
        reply = self.memo(*words).replace(str(self.home), "/home/user")  # whatever the scratch folder's length
        self.calls += 1
        self.printed += len(reply.encode())
        return reply

    def note(self, text: str, replaces: int | None = None, rewords: bool = True) -> None:
        options = [] if replaces is None else ["--replaces", str(replaces)]
        reply = self.call("note", text, *options)
        self.typed += sum(len(word) + 1 for word in options)
        self.hints += hint_bytes(reply)
        self.hinted += "\nSimilar #" in reply
        while asked(reply):
            lines = answers(reply, rewords)
            command = reply.rpartition("\nRun: ")[2]
            for line in lines.values():
                command = command.replace("<your line>", line, 1)
            self.typed += len(command.encode())
            reply = self.call(*nap_words(reply, lines.get))
        assert "\nRun: " not in reply


def each_note(name: str, agent: Agent, facts: list[str], corrects: bool) -> None:
    """If it `corrects`, every fifth note replaces a standing one, drawn at random."""
    choose = random.Random(0)
    standing: list[int] = []
    for id, fact in enumerate(facts[:NOTES]):
        agent.note(fact, standing.pop(choose.randrange(len(standing))) if corrects and id % 5 == 4 else None)
        standing.append(id)
    sizes = (agent.printed + agent.typed, agent.printed, agent.typed, agent.hints)
    print(f"| {name} | {agent.calls / NOTES:.3f} |", *(f"{size / NOTES:.0f} |" for size in sizes))


def one_correction(agent: Agent, facts: list[str]) -> None:
    choose = random.Random(0)
    texts = [cut(" ".join(choose.choices(facts, k=8)), 250) for _ in range(522)]
    for text in texts[:520]:
        agent.note(text)
    print("| One correction in 520 notes of 250 bytes | Tool calls | Printed | Typed | In hints |")
    print("|---|---|---|---|---|")
    for name, id, rewords in (("The smallest block reworded", 100, True), ("Nothing reworded", 300, False)):
        agent.reset()
        agent.note(texts.pop(), id, rewords)
        print(f"| {name} | {agent.calls} | {agent.printed} | {agent.typed} | {agent.hints} |")
    print()


def costs(facts: list[str], scratch: Path, python: str) -> None:
    print(f"| For each of {NOTES} notes | Tool calls | Bytes | Printed | Typed | In hints |\n|---|---|---|---|---|---|")
    each_note("No corrections", Agent(scratch / "notes", python), facts, corrects=False)
    each_note("One correction in five", Agent(scratch / "corrections", python), facts, corrects=True)
    print()
    one_correction(Agent(scratch / "correction", python), facts)


def needless_hints(texts: list[str], folder: Path, python: str) -> None:
    """No text repeats or overturns another, so every hint is wasted."""
    agent = Agent(folder, python)
    for text in texts:
        agent.note(text)
    print(f"Of {len(texts)} distinct notes, saved in order in a fresh store, {agent.hinted} draw a hint.\n")
