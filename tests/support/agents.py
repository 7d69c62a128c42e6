"""The agents' settings and prompts, and notes for their hooks to recall."""

import json
import os

from .formats import snapshot
from .home import Home
from .source import FIXTURES, restore

NOTES = [line.partition(" | ")[0] for line in (FIXTURES / "questions.txt").read_text().splitlines()[1:]]
OLD_FACT = "the invoice exporter deadlocks when pgbouncer runs in transaction mode"
OLD_FACT_TASK = "why does the invoice exporter hang behind pgbouncer?"


SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


def send_prompt(home, text, session="one", agent="claude"):
    event = "BeforeAgent" if agent == "gemini" else "UserPromptSubmit"
    return home.hook("--agent", agent, "--prompt", hook_event_name=event, prompt=text, session_id=session)


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


def agents_files(home):
    """Every file in a home, but for memo's own."""
    return {name: data for name, data in snapshot(home.path).items() if not name.startswith((".optmem", ".local"))}


def json_at(path, keys):
    """What a JSON file has under dotted keys, or None."""
    value = json.loads(path.read_text())
    for key in keys.split("."):
        value = (value or {}).get(key)
    return value


def set_json(path, keys, value):
    """Set what a JSON file has under dotted keys, or delete it for None."""
    *parents, last = keys.split(".")
    settings = parent = json.loads(path.read_text())
    for key in parents:
        parent = parent.setdefault(key, {})
    parent[last] = value
    if value is None:
        del parent[last]
    path.write_text(json.dumps(settings, indent=2) + "\n")


def as_installed(path):
    """A home whose commands run in this process, but spell the program as an installed one.

    It becomes what ~ stands for, until the fixture `bare_home` puts the environment back.
    """
    os.environ["HOME"] = str(path)
    home = Home(path)
    home.tool = [str(path / ".optmem/memo")]
    return home


def home_of_format_5(path):
    """A home with every agent set up by the last release that kept no record of what it wrote."""
    restore(FIXTURES / "format-5/home", path)
    return as_installed(path)
