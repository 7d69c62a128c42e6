"""Measures the installed memo, each time beside a baseline from the same run. See README.md here."""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # for support

from at_work import at_work
from checking import checking
from codebase import Codebase
from correcting import correcting, false_claims
from costs import costs, needless_hints
from learning import learning
from overtaken import overtaken
from quality import retrieval, unasked
from real_sessions import real_sessions
from releases import releases
from support import ROOT
from syncing import fleets, sync
from timing import QUESTION, Bench

# Each part, with the folders of data that it needs.
PARTS = {
    "costs": [],
    "retrieval": ["conversations"],
    "unasked": ["work"],
    "code": ["code", "work"],
    "sessions": ["sessions", "work"],
    "corrections": ["code", "work"],
    "check": [],
    "learn": [],
    "times": [],
    "release": [],
    "sync": [],
    "bulk": [],
}


def made_up_facts() -> list[str]:
    choose = random.Random(0)
    words = (ROOT / "README.md").read_text(encoding="utf-8").split()
    words = [word for word in words if word.isalpha()] + ["paint", "dance", *QUESTION.split()] * 3
    return [" ".join(choose.choices(words, k=18)) for _ in range(1200)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", nargs="?", type=Path, help="a folder of LoCoMo .json files")
    parser.add_argument("--facts", type=Path, help="YYYY-MM-DD text lines to build stores from (made-up ones)")
    parser.add_argument("--work", type=Path, help="a folder with notes.tsv, pairs.tsv and prompts.tsv")
    parser.add_argument("--code", type=Path, nargs="+", help="folders with notes.tsv, tasks.jsonl and repo.bundle")
    parser.add_argument("--sessions", type=Path, help="a folder with notes.tsv and sessions.jsonl")
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 1000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install on and compare with")
    parser.add_argument("--quick", action="store_true", help="leave out the parts learn, sync and bulk")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="the parts to run (all that have their data)")
    options = parser.parse_args()
    possible = [part for part, data in PARTS.items() if all(getattr(options, name) for name in data)]
    for part in options.only or []:
        if part not in possible:
            parser.error(f"the part {part} needs these folders: {', '.join(PARTS[part])}")
    options.parts = set(options.only or possible) - ({"learn", "sync", "bulk"} if options.quick else set())
    return options


def main() -> None:
    options = parse_options()
    parts, python = options.parts, options.python
    lines = options.facts.read_text(encoding="utf-8-sig").splitlines() if options.facts else []
    facts = [line[11:] for line in lines if line.strip()] or made_up_facts()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "costs" in parts:
            costs(facts, scratch, python)
        if "retrieval" in parts:
            retrieval(options.conversations, scratch)
        if "unasked" in parts:
            unasked(options.work, scratch, python)
        for number, code in enumerate(options.code if parts & {"code", "corrections"} else []):
            print(f"## {code.name}\n")
            codebase = Codebase(code, options.work, scratch / f"code-{number}", python)
            if "code" in parts:
                at_work(codebase, code)
                overtaken(codebase)
                needless_hints([row[3] for row in codebase.notes], scratch / f"hints-{number}", python)
            if "corrections" in parts and codebase.summaries:
                false_claims(codebase, code)
                correcting(codebase, facts)
        if "sessions" in parts:
            real_sessions(options.sessions, options.work, scratch)
        if "check" in parts:
            checking(scratch, python)
        if "learn" in parts:
            learning(facts, scratch, python)
        if "times" in parts:
            bench = Bench(scratch / "times", python)
            for total in options.sizes:
                bench.commands(facts, total)
        if "release" in parts:
            releases(facts, scratch, python)
        if "sync" in parts:
            for total in sorted({10_000, 100_000}.intersection(options.sizes)):
                sync(facts, scratch, python, total)
            fleets(facts, scratch, python)
        if "bulk" in parts:
            Bench(scratch / "bulk", python).bulk(facts, max(options.sizes))


if __name__ == "__main__":
    main()
