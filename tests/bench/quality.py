"""How well memo finds notes, asked and unasked."""

from __future__ import annotations

import ast
import json
import random
import re
import sqlite3
import statistics
import sysconfig
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from costs import hint_bytes
from homes import SUMMARY, ScratchHome, cut, write_log
from support import asked, memo, nap_words


def call(store: Path, *words: str) -> str:
    """Run a command in this process."""
    context = memo.Context(["/home/user/.optmem/memo"], {"MEMORY_DIR": str(store)}, str(store), memo.shell_phrase)
    reply = memo.dispatch(context, *memo.parse(list(words)))
    assert reply.status == 0, reply.errors
    return "\n".join(reply.lines) + "\n"


# ---- Retrieval


def conversation(path: Path) -> tuple[dict[str, list[tuple[str, str, set[str]]]], list[tuple[str, set[str]]]]:
    """A LoCoMo file as two lists of (date, text, turns cited), and its questions with their evidence."""
    data = json.loads(path.read_text(encoding="utf-8"))
    forms: dict[str, list[tuple[str, str, set[str]]]] = {"turns": [], "facts": []}

    def cited(value: object) -> set[str]:
        return set(re.findall(r"D\d+:\d+", str(value)))

    def line(text: str) -> str:
        return cut(" ".join(text.split()), 280).strip()

    for number in sorted(int(key[8:]) for key in data if re.fullmatch(r"session_\d+", key)):
        day = datetime.strptime(data[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y").date().isoformat()
        for turn in data[f"session_{number}"]:
            forms["turns"].append((day, line(f"{turn['speaker']}: {turn['text']}"), {turn["dia_id"]}))
        observed = data.get(f"session_{number}_observation", {}).values()
        facts = [(day, line(text), cited(cites)) for speaker in observed for text, cites in speaker]
        forms["facts"] += sorted(facts, key=lambda fact: min((int(t.split(":")[1]) for t in fact[2]), default=0))
    return forms, [(qa["question"], cited(qa["evidence"])) for qa in data["qa"] if qa["category"] <= 4]


def fts5(texts: list[str]) -> Callable[[str], list[int]]:
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table m using fts5(text, tokenize=porter)")
    database.executemany("insert into m(rowid, text) values (?, ?)", enumerate(texts))

    def search(question: str) -> list[int]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        return [row for (row,) in database.execute("select rowid from m(?) order by rank limit 10", [query])]

    return search


def retrieval(folder: Path, scratch: Path) -> None:
    shares: dict[str, list[tuple[float, float]]] = {"turns": [], "facts": []}
    for path in sorted(folder.glob("*.json")):
        forms, questions = conversation(path)
        for form, notes in forms.items():
            store = scratch / f"{path.stem}-{form}"
            write_log(store, (note[:2] for note in notes))
            baseline = fts5([text for _, text, _ in notes])
            for question, evidence in questions:
                if right := {id for id, (_, _, turns) in enumerate(notes) if turns & evidence}:
                    ours = map(int, re.findall(r"(?m)^#(\d+) ", call(store, "search", question)))
                    found = right.intersection(ours), right.intersection(baseline(question))
                    shares[form].append((len(found[0]) / len(right), len(found[1]) / len(right)))
    print("| Evidence recall@10 | Questions | memo | SQLite FTS5 |\n|---|---|---|---|")
    for form, pairs in shares.items():
        ours, theirs = map(statistics.mean, zip(*pairs))
        print(f"| {form} | {len(pairs)} | {ours:.3f} | {theirs:.3f} |")
    print()


# ---- Notes that come unasked


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def other_prose(total: int) -> list[str]:
    """Technical sentences about other things: paragraphs from the standard library's docstrings."""
    found = set()
    for path in Path(sysconfig.get_path("stdlib")).glob("**/*.py"):
        if not {"site-packages", "test", "tests"} & set(path.parts):
            owners = (ast.Module, ast.ClassDef, ast.FunctionDef)
            docs = (
                ast.get_docstring(node) for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, owners)
            )
            found.update(" ".join(part.split()) for doc in docs if doc for part in doc.split("\n\n"))
    return random.Random(0).sample(sorted(text for text in found if 60 < len(text) < 280 and text.isascii()), total)


class Workplace:
    """A developer's notes, saved project by project through the installed command."""

    def __init__(self, data: Path, folder: Path, python: str, corrects: bool, padding: int = 0) -> None:
        self.home = ScratchHome(folder, python)
        notes = table(data / "notes.tsv")
        self.pairs = {later: (earlier, kind) for later, earlier, kind in table(data / "pairs.tsv")}
        self.texts = {id: text for id, _, _, text in notes}
        self.owners = {text: project for _, _, project, text in notes}
        self.folders, self.replies, ids = {"-": folder}, {}, {}
        prose = other_prose(padding) if padding else []
        for name in sorted(set(self.owners.values()) - {"-"}):
            self.folders[name], store = self.home.project(name)
            write_log(store, (("2025-01-01", text) for text in prose))
        for id, _, project, text in notes:
            earlier, kind = self.pairs.get(id, ("", ""))
            options = ["--replaces", ids[earlier]] if corrects and kind == "update" else []
            self.replies[id] = reply = self.home.memo("note", text, *options, cwd=self.folders[project])
            ids[id] = re.match(r"Saved as #(\w+)", reply)[1]
            while asked(reply) and not padding:
                reply = self.home.memo(*nap_words(reply, lambda block: SUMMARY), cwd=self.folders[project])

    def prompts(self, name: str, prompts: list[list[str]], after_start: bool = False) -> None:
        found, quiet, size = [], [], 0
        for number, (project, ids, prompt) in enumerate(prompts):
            folder, session = self.folders[project], f"{name} {number}"
            past = self.home.hook("SessionStart", folder, session_id=session) if after_start else ""
            assert {self.owners[text] for text in self.owners if text in past} <= {project, "-"}
            recalled = self.home.hook("UserPromptSubmit", folder, session_id=session, prompt=prompt)
            size += len(recalled.encode())
            if ids == "-":
                quiet.append(not recalled)
            else:
                found.append(any(self.texts[id] in past + recalled for id in re.findall(r"\d+", ids)))
        print(f"| {name} | {statistics.mean(found):.2f} | {statistics.mean(quiet):.2f} | {size / len(prompts):.0f} |")

    def hints(self) -> None:
        shown = {id: "".join(re.findall(r"(?m)^Similar .*", reply)) for id, reply in self.replies.items()}
        caught = sum(self.texts[earlier] in shown[later] for later, (earlier, _) in self.pairs.items())
        quiet = statistics.mean(not lines for id, lines in shown.items() if id not in self.pairs)
        size = statistics.mean(map(hint_bytes, self.replies.values()))
        print(f"| Hints on notes | {caught} of {len(self.pairs)} | {quiet:.2f} | {size:.0f} |")


def unasked(data: Path, scratch: Path, python: str) -> None:
    prompts = table(data / "prompts.tsv")
    choose = random.Random(0)
    chatter = [prompt for _, ids, prompt in prompts if ids == "-"]
    buried = [[*row[:2], " ".join([*choose.sample(chatter, 2), row[2], *choose.sample(chatter, 2)])] for row in prompts]
    print("| Unasked | Found | Quiet | Bytes added |\n|---|---|---|---|")
    workplace = Workplace(data, scratch / "prompts", python, corrects=True)
    workplace.prompts("Recalled by the prompt hook", prompts)
    workplace.prompts("In context, with the start-up hook", prompts, after_start=True)
    workplace.prompts("Recalled, each prompt among four others", buried)
    Workplace(data, scratch / "padded", python, corrects=True, padding=4800).prompts("Recalled, 5,000 notes", prompts)
    Workplace(data, scratch / "hints", python, corrects=False).hints()
    print()
