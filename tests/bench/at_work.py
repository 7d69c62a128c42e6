"""The notes that the hooks recall while an agent works through a task."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from codebase import Codebase
from events import Event, edit_event, read_event, shell_event


def event_of(step: dict[str, Any], repository: Path) -> Event:
    if "shell" in step:
        return shell_event(step["shell"], step["exit"], step.get("output", ""))
    path = repository / (step.get("read") or step["edit"])
    text = path.read_text(encoding="utf-8")
    return read_event(path, text, step.get("lines")) if "read" in step else edit_event(path, text, step["old"])


def recalled_ids(added: Iterable[str]) -> list[int]:
    return [int(id) for id in re.findall(r"(?m)^Recalled #(\d+) ", "\n".join(added))]


def added_in(codebase: Codebase, session: str, prompt: str, steps: list[dict[str, Any]]) -> list[str]:
    """What each hook adds to a new session, after its start."""
    folder = codebase.repository
    past = codebase.hook("SessionStart", folder, session_id=session, source="startup")
    assert not any(row[3] in past for row in codebase.notes)
    events = [{"hook_event_name": "UserPromptSubmit", "prompt": prompt}, *(event_of(step, folder) for step in steps)]
    return [codebase.hook(event["hook_event_name"], folder, session_id=session, **event) for event in events]


def at_work(codebase: Codebase, code: Path) -> None:
    tasks = [json.loads(line) for line in (code / "tasks.jsonl").read_text(encoding="utf-8").splitlines()]
    needy = sum(bool(task["needs"]) for task in tasks)
    print(f"| At work | Found, of {needy} | Unrelated lines a task | Bytes a task |\n|---|---|---|---|")
    for name, has_tools in (("The prompt hook alone", False), ("With the tool hook", True)):
        found = unrelated = size = 0
        for number, task in enumerate(tasks):
            added = added_in(codebase, f"{name} {number}", task["prompt"], task["steps"] if has_tools else [])
            ids = recalled_ids(added)
            found += any(id in task["needs"] for id in ids)
            unrelated += sum(id not in task["needs"] + task["related"] for id in ids)
            size += len("".join(added).encode())
        print(f"| {name} | {found} | {unrelated / len(tasks):.2f} | {size / len(tasks):.0f} |")
    print()
