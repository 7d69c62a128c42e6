"""The time and memory that each command takes."""

from __future__ import annotations

import functools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from events import read_event
from homes import RARE, ScratchHome, build_store, cut, write_log
from support import ROOT

COMMON, QUESTION = "paint|dance", "Which adoption agencies did Caroline research?"
PROMPT = (
    "The nightly export to the archive bucket failed again after the upgrade, with a timeout from the database "
    "pool. Can you find the cause, and tell me whether Caroline must research it?"
)
NOTE = "The export job needs a session pool, because advisory locks break in transaction mode, {unique}"
ABOUT_THE_READ = "_SubParsersAction in argparse.py copies its namespace back, so a default there beats the parent's"
MODULES = ["argparse", "configparser", "difflib", "inspect", "ipaddress", "mailbox", "pdb", "pickle", "tarfile"]


class Bench(ScratchHome):
    """Times commands, each run in turn with its baseline."""

    def __init__(self, folder: Path, python: str) -> None:
        super().__init__(folder, python)
        self.repository, self.project_store = self.project("project")
        self.bare, self.log = [python, "-c", "pass"], self.store / "LOG.txt"
        self.grep = ["grep", "-i", RARE, str(self.log)]

    def compare(
        self,
        name: str,
        command: list[str],
        baseline: list[str],
        rounds: int,
        cwd: Path | None = None,
        stdin: str = "{}",
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        """`prepare` is called before each measured run, and is not timed."""
        self.run(command, cwd, stdin)  # which warms the caches
        prepare()
        peak = self.megabytes(command, cwd, stdin)
        pairs = []
        for _ in range(rounds):
            prepare()
            pairs.append((self.seconds(command, cwd, stdin), self.seconds(baseline)))
        ours, theirs = map(statistics.median, zip(*pairs))
        ratio = statistics.median(a / b for a, b in pairs)  # neighbours in time meet the same load
        against = "python" if baseline[0] == self.python else "grep"
        print(f"| {name} | {ours * 1e3:.1f} | {against} {theirs * 1e3:.1f} | {ratio:.2f} | {peak:.0f} |")

    def mcp_wake(self) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([self.tool, "mcp"], env=self.env, cwd=self.home, **pipes) as server:

            def ask(method: str, **params: object) -> float:
                start = time.perf_counter()
                server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())
                server.stdin.write(b"\n")
                server.stdin.flush()
                assert b'"result"' in server.stdout.readline()
                return time.perf_counter() - start

            pairs = [(ask("tools/call", name="wake"), ask("ping")) for _ in range(50)]
        wake, ping = map(statistics.median, zip(*pairs))
        print(f"| `wake` over MCP | {wake * 1e3:.1f} | ping {ping * 1e3:.2f} | | |")

    def tool_hook(self, facts: list[str], total: int) -> None:
        """Each run is a new session's read of 500 lines, which some of the notes are about."""
        for store in (self.store, self.project_store):
            build_store(store, about_code(facts), total)
        os.sync()
        hook = self.hooks["PostToolUse"]
        for name, folder in (("Tool hook", self.home), ("Tool hook in a project", self.repository)):
            read = read_event(folder / "argparse.py", source_of("argparse"), [1001, 1500])
            self.memo("note", ABOUT_THE_READ, cwd=folder)  # which also does the audit that this hook leaves to others
            event = json.dumps({"session_id": "{unique}", "cwd": str(folder), **read})
            recalled = self.run(hook, folder, event).count("Recalled #")
            self.compare(f"{name}, 500 lines read, {recalled} recalled", hook, self.bare, 100, folder, event)
            note = functools.partial(self.memo, "note", NOTE, cwd=folder)
            self.compare(f"{name}, just after a `note`", hook, self.bare, 30, folder, event, note)

    def prompt_after_copy(self, event: str) -> None:
        """The log has the same bytes, but another program has written them."""
        hook, backup = self.hooks["UserPromptSubmit"], self.home / "backup.txt"
        shutil.copyfile(self.log, backup)

        def copy() -> None:
            self.run(["cp", str(backup), str(self.log)])

        before = self.run(hook, None, event).count("Recalled #")
        copy()
        after = self.run(hook, None, event).count("Recalled #")
        name = f"Prompt hook after a `cp` over the log, {after} recalled of {before}"
        self.compare(name, hook, self.bare, 9, None, event, copy)
        backup.unlink()
        self.memo("wake")  # for the audit, which no later row should pay for

    def commands(self, facts: list[str], total: int) -> None:
        print(f"| {total:,} notes | ms | Baseline, ms | Ratio | Peak MB |\n|---|---|---|---|---|")
        self.tool_hook(facts, total)
        for store in (self.store, self.project_store):
            build_store(store, facts, total)
        bare, tool, project = self.bare, self.tool, self.repository
        start, on_prompt = self.hooks["SessionStart"], self.hooks["UserPromptSubmit"]
        event = {"session_id": "{unique}", "source": "startup"}
        self.compare("`note`", [tool, "note", NOTE], bare, 100)
        self.compare("`note` in a project", [tool, "note", NOTE], bare, 100, project)
        for folder in (self.home, project):  # so that wake has no request to print
            self.answer_requests(folder)
        os.sync()
        self.compare("`wake`", [tool, "wake"], bare, 100)
        self.compare("`wake` in a project", [tool, "wake"], bare, 100, project)
        self.compare("`wake`, not installed", [self.python, str(ROOT / "memo"), "wake"], bare, 20)
        self.compare("Start-up hook", start, bare, 100, None, json.dumps(event))
        self.compare("Start-up hook in a project", start, bare, 100, project, json.dumps(event))
        self.compare("Prompt hook", on_prompt, bare, 100, None, json.dumps({**event, "prompt": PROMPT}))
        self.compare("Prompt hook in a project", on_prompt, bare, 100, project, json.dumps({**event, "prompt": PROMPT}))
        self.prompt_after_copy(json.dumps({**event, "prompt": f"Is it true that {facts[0]}"}))
        self.mcp_wake()
        self.compare("`recall`, rare", [tool, "recall", RARE], self.grep, 9)
        self.compare("`recall`, common", [tool, "recall", COMMON], ["grep", "-iE", COMMON, str(self.log)], 9)
        scan, line = self.grep if total > 10_000 else bare, "2020-01-01 one more line {unique}\n"
        self.compare("`search`", [tool, "search", QUESTION], scan, 9)
        self.compare("`import` of one line", [tool, "import", "/dev/stdin"], scan, 5, None, line)
        assert self.memo("recall", "one more line").endswith("7 matches.\n")  # a repeated line would write nothing
        with open(self.log, "ab") as log:
            log.write(b"#%d 2026-01-01 half a rec" % (log.tell() // 320))
        self.compare("`wake` past a torn record", [tool, "wake"], bare, 20)
        if total > 10_000:
            build_store(self.store, longer(facts), total)
            self.compare("`search`, long texts", [tool, "search", QUESTION], self.grep, 9)
        print()

    def bulk(self, facts: list[str], total: int) -> None:
        """Each once. The merge is the worst case: two logs of this size, with long texts and nothing in common."""
        lines, other, log = self.home / "lines.txt", self.home / "other", self.log
        print(f"| {total:,} notes | Seconds | Peak MB |\n|---|---|---|")

        def measure(name: str, *words: str, stdin: str = "{}") -> None:
            start = time.perf_counter()
            peak = self.megabytes([self.tool, *words], None, stdin)
            print(f"| {name} | {time.perf_counter() - start:.1f} | {peak:.0f} |")

        shutil.rmtree(self.store)  # with its caches
        build_store(self.store, facts, total)
        event = json.dumps({"session_id": "{unique}", "source": "startup"})
        measure("The first start-up hook, on another program's store", *self.hooks["SessionStart"][1:], stdin=event)
        measure("The second", *self.hooks["SessionStart"][1:], stdin=event)
        assert "You are awake." in self.hook("SessionStart", self.home)
        shutil.rmtree(self.store)
        build_store(self.store, facts, total)
        measure("`doctor`, healthy", "doctor")
        log.write_bytes(stripped(log))
        measure("`doctor --fix`, padding stripped", "doctor", "--fix")
        assert log.stat().st_size == total * 320
        for store, word in ((self.store, "Here"), (other, "Elsewhere")):
            texts = longer(facts)
            build_store(store, [cut(f"{word} {n} {texts[n % len(texts)]}", 270) for n in range(total)], total)
        measure("`merge`", "merge", str(other))
        assert log.stat().st_size > total * 630
        shutil.rmtree(self.store)
        self.store.mkdir()
        lines.write_text("".join(f"2026-01-01 {facts[n % len(facts)]} {n}\n" for n in range(total)), encoding="utf-8")
        measure("`import`", "import", str(lines))
        assert log.stat().st_size == total * 320
        for length in (16_000, 32_000):
            write_log(
                self.store, (("2026-01-01", f"[replaces #{id - 1}] " * bool(id) + f"v{id}") for id in range(length))
            )
            measure(f"`show --all`, a chain of {length:,} corrections", "show", "--all")
        print()


def source_of(module: str) -> str:
    return Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")


def about_code(facts: list[str]) -> list[str]:
    """The facts, with one in five naming a function of the standard library and its file."""
    choose = random.Random(0)
    names = [f"{name}() in {each}.py" for each in MODULES for name in re.findall(r"def (\w+[a-z])\(", source_of(each))]
    return [fact if n % 5 else cut(f"{choose.choice(names)}: {fact}", 250) for n, fact in enumerate(facts)]


def longer(facts: list[str]) -> list[str]:
    choose = random.Random(0)
    return [cut(" ".join(choose.choices(facts, k=5)), 270).strip() for _ in facts]


def stripped(log: Path) -> bytes:
    with open(log, "rb") as file:
        return b"".join(line.rstrip() + b"\n" for line in file)
