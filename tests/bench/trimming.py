"""What a correction does to summaries that a real model wrote, and what it costs."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from codebase import Codebase
from costs import Agent, each_note, ids_of
from homes import cut
from quality import table
from support import asked


def shown(codebase: Codebase, block: str) -> str:
    """A block's summary as `zoom` prints it, or nothing."""
    first = ids_of(block).start
    size = 2 * len(ids_of(block))
    parent = f"{first - first % size}-{first - first % size + size - 1}"
    line = re.search(rf"(?m)^#{block} \S+ (.*)", codebase.memo("zoom", parent, cwd=codebase.repository))
    return line[1] if line and "[not summarised yet]" not in line[1] else ""


def trimming(codebase: Codebase, code: Path) -> None:
    """Each note that no longer holds is replaced in turn, in a fresh copy of the store."""
    claims = table(code / "claims.tsv")
    kept = codebase.home / "kept"
    shutil.copytree(codebase.store, kept)
    before = after = still_claimed = requests = 0
    stale = [row for row in codebase.notes if row[2] != "yes"]
    for id, *_, reason in stale:
        reply = codebase.memo("note", "--replaces", id, cut(reason, 260), cwd=codebase.repository)
        requests += bool(asked(reply))
        above = [block for block in codebase.summaries if int(id) in ids_of(block)]
        lines = {block: shown(codebase, block) for block in above}
        before += sum(len(codebase.summaries[block]) for block in above)
        after += sum(len(line.replace("…", "")) for line in lines.values())
        still_claimed += sum(words in lines[block] for note, block, words in claims if note == id)
        shutil.rmtree(codebase.store)
        shutil.copytree(kept, codebase.store)
    print(f"| Of {len(stale)} corrections | Result |\n|---|---|\n| Ask for summaries | {requests} |")
    print(f"| Summaries' text still shown | {after / before:.0%} |")
    print(f"| False claims still shown | {still_claimed} of {len(claims)} |\n")


def correcting(codebase: Codebase, facts: list[str]) -> None:
    """The corrections go to the notes that the model has summarised."""
    summarised = range(max(ids_of(block).stop for block in codebase.summaries))
    each_note("One correction in five", Agent(codebase, codebase.repository), facts, summarised)
