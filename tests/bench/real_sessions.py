"""The notes that the hooks recall in a real person's sessions, which are far longer than the tasks of `at_work`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from at_work import recalled_ids
from events import Event, success
from homes import SUMMARY, write_log
from quality import table
from support import Home

PROMPT = "ok"  # the data leaves out what was typed, so a prompt recalls nothing and only starts a turn


def event_of(step: dict[str, Any]) -> Event:
    if "prompt" in step:
        return {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    return success(step["tool"], {"text": step["input"]}, {"text": step["output"]})


def recalled_in(home: Home, session: str, steps: list[dict[str, Any]]) -> list[int]:
    """The ids that the hooks recall in a new session. They run in this process, as there are thousands of events."""
    home.event(session_id=session, source="startup")
    return recalled_ids(home.event(session_id=session, **event_of(step)) for step in steps)


def real_sessions(data: Path, work: Path, scratch: Path) -> None:
    sessions = [json.loads(line) for line in (data / "sessions.jsonl").read_text(encoding="utf-8").splitlines()]
    needy = sum(bool(session["needs"]) for session in sessions)
    other_work = [(row[1], row[3]) for row in table(work / "notes.tsv")]
    own = [(other_work[0][0], text) for _, text in table(data / "notes.tsv")]  # the data gives them no date
    print(f"| Real sessions | Recall a note they need, of {needy} | Unrelated lines a session |\n|---|---|---|")
    for name, notes in (("old", own + other_work), ("new", own)):
        home = Home(scratch / f"sessions-{name}")
        home.ok("init")
        write_log(home.store, iter(notes))
        home.settle(lambda block: SUMMARY)
        found = unrelated = 0
        for number, session in enumerate(sessions):
            ids = recalled_in(home, str(number), session["events"])
            found += any(id in session["needs"] for id in ids)
            unrelated += sum(id not in session["needs"] + session["related"] for id in ids)
        print(f"| The {name} memory | {found} | {unrelated / len(sessions):.2f} |")
    print()
