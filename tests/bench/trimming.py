"""What a correction does to summaries that a real model wrote, and what it costs."""

from __future__ import annotations

import random
import re
import shutil
from pathlib import Path

from codebase import Codebase
from homes import cut
from quality import table
from support import asked, nap_words

NEW_NOTES = 320


def ends_of(block: str) -> tuple[int, int]:
    first, last = map(int, block.split("-"))
    return first, last


def shown(codebase: Codebase, block: str) -> str:
    """A block's summary as `zoom` prints it, or nothing."""
    first, last = ends_of(block)
    size = 2 * (last - first + 1)
    parent = f"{first - first % size}-{first - first % size + size - 1}"
    line = re.search(rf"(?m)^#{block} \S+ (.*)", codebase.memo("zoom", parent, cwd=codebase.repository))
    return line[1] if line and "[not summarised yet]" not in line[1] else ""


def trimming(codebase: Codebase, code: Path) -> None:
    """Each note that no longer holds is replaced in turn, in a fresh copy of the store."""
    claims, kept = table(code / "claims.tsv"), codebase.home / "kept"
    shutil.copytree(codebase.store, kept)
    before = after = still_claimed = requests = 0
    stale = [row for row in codebase.notes if row[2] != "yes"]
    for id, *_, reason in stale:
        reply = codebase.memo("note", "--replaces", id, cut(reason, 260), cwd=codebase.repository)
        requests += bool(asked(reply))
        above = [block for block in codebase.summaries if ends_of(block)[0] <= int(id) <= ends_of(block)[1]]
        lines = {block: shown(codebase, block) for block in above}
        before += sum(len(codebase.summaries[block]) for block in above)
        after += sum(len(line.replace("…", "")) for line in lines.values())
        still_claimed += sum(words in lines[block] for note, block, words in claims if note == id)
        shutil.rmtree(codebase.store)
        shutil.copytree(kept, codebase.store)
    print(f"| Of {len(stale)} corrections | Result |\n|---|---|\n| Ask for summaries | {requests} |")
    print(f"| Summaries' text still shown | {after / before:.0%} |")
    print(f"| False claims still shown | {still_claimed} of {len(claims)} |\n")


def answer(request: str, block: str) -> str:
    """An old line without what was cut. A new line lists the first words of each note that the request shows."""
    if old := re.search(rf"(?m)^Was: {block} (.*)", request):
        line = re.sub("~~.*?~~", "", old[1]).strip()
        return "=" if line == old[1] else line or "nothing of note"
    first, last = ends_of(block)
    notes = re.findall(r"(?m)^  #(\d+) \S+ (?:\[.*?\] )?(.*)", request)
    starts = [" ".join(text.split()[:4]) for id, text in notes if first <= int(id) <= last]
    return cut("; ".join(starts), 280) or "older topics"


def correcting(codebase: Codebase, facts: list[str]) -> None:
    """Every fifth new note replaces one of those that the model has summarised, drawn at random."""
    standing = list(range(max(ends_of(block)[1] for block in codebase.summaries)))
    random.Random(0).shuffle(standing)
    calls = printed = 0
    for number, fact in enumerate(facts[:NEW_NOTES]):
        words = ["note", fact, *(["--replaces", str(standing.pop())] if number % 5 == 4 else [])]
        while words:
            reply = codebase.memo(*words, cwd=codebase.repository).replace(str(codebase.home), "/home/user")
            calls += 1
            printed += len(reply.encode())
            words = asked(reply) and nap_words(reply, lambda block, reply=reply: answer(reply, block))
    print(f"| For each of {NEW_NOTES} more notes, every fifth a correction | Result |\n|---|---|")
    print(f"| Tool calls | {calls / NEW_NOTES:.3f} |\n| Bytes printed | {printed / NEW_NOTES:.0f} |\n")
