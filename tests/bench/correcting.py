"""What corrections do to summaries that a real model wrote, and what they cost."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from codebase import Codebase
from costs import Agent, each_note, ids_of
from homes import cut
from quality import table
from support import asked

UNSUMMARISED = "[not summarised yet]"


def start(codebase: Codebase) -> str:
    return codebase.hook("SessionStart", codebase.repository, source="startup")


def summaries_shown(codebase: Codebase, blocks: list[str]) -> str:
    """The summaries in a start, and in `zoom` of the block above each of these."""
    replies = [start(codebase)]
    for ids in map(ids_of, blocks):
        first = ids.start - ids.start % (2 * len(ids))
        replies.append(codebase.memo("zoom", f"{first}-{first + 2 * len(ids) - 1}", cwd=codebase.repository))
    lines = re.findall(r"(?m)^#\d+-\d+ .*", "\n".join(replies))
    return "\n".join(line for line in lines if UNSUMMARISED not in line)


def false_claims(codebase: Codebase, code: Path) -> None:
    """Each note that no longer holds is replaced in turn, in a fresh copy of the store."""
    claims = table(code / "claims.tsv")
    kept = codebase.home / "kept"
    shutil.copytree(codebase.store, kept)
    shown_before = shown_after = requests = 0
    stale = [row for row in codebase.notes if row[2] != "yes"]
    for id, *_, reason in stale:
        own = [(block, words) for note, block, words in claims if note == id]

        def count_shown(own: list[tuple[str, str]] = own) -> int:
            shown = summaries_shown(codebase, [block for block, _ in own])
            return sum(bool(re.search(rf"(?m)^#{block} .*{re.escape(words)}", shown)) for block, words in own)

        shown_before += count_shown()
        requests += bool(asked(codebase.memo("note", "--replaces", id, cut(reason, 260), cwd=codebase.repository)))
        shown_after += count_shown()
        shutil.rmtree(codebase.store)
        shutil.copytree(kept, codebase.store)
    print(f"| Of {len(stale)} corrections | Result |\n|---|---|\n| Ask for summaries | {requests} |")
    print(f"| False claims shown before | {shown_before} of {len(claims)} |")
    print(f"| False claims shown after | {shown_after} of {len(claims)} |\n")


class WatchedAgent(Agent):
    """Starts a session after each note, and keeps the most lines that lacked a summary."""

    worst = (0, 0)  # those lines, and all lines of that start

    def note(self, text: str, replaces: int | None = None) -> None:
        super().note(text, replaces)
        lines = re.findall(r"(?m)^#\d.*", self.home.hook("SessionStart", self.cwd, source="startup"))
        self.worst = max(self.worst, (sum(UNSUMMARISED in line for line in lines), len(lines)))


def correcting(codebase: Codebase, facts: list[str]) -> None:
    """The corrections go to the notes that the model has summarised."""
    summarised = range(max(ids_of(block).stop for block in codebase.summaries))
    agent = WatchedAgent(codebase, codebase.repository)
    each_note("One correction in five", agent, facts, summarised)
    print("At worst, {} of a start's {} lines lacked a summary.\n".format(*agent.worst))
