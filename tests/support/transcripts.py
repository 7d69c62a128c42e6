"""Writes sessions as Claude Code does, and answers the pages of `learn`."""

import json
import re
import shlex

ALL_LEARNED = "Nothing left to learn.\n"


def line(kind, content, folder, timestamp, **fields):
    message = {"role": kind, "content": content}
    fields = {"type": kind, "message": message, "cwd": str(folder), "timestamp": timestamp, **fields}
    return json.dumps(fields, separators=(",", ":")) + "\n"


def turn(folder, timestamp, words, answer="", output=""):
    """The user's words, a tool's result if there is an `output`, and the agent's answer."""
    lines = [line("user", words, folder, timestamp)]
    if output:
        lines.append(line("user", [{"type": "tool_result", "content": output}], folder, timestamp))
    if answer:
        lines.append(line("assistant", [{"type": "text", "text": answer}], folder, timestamp))
    return "".join(lines)


def add_to_session(home_folder, session_id, text):
    path = home_folder / ".claude/projects/some-folder" / f"{session_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a", encoding="utf-8") as file:
        file.write(text)
    return path


def learn_words(page, *lines):
    """The command that answers a page with these lines."""
    words = shlex.split(page.splitlines()[-1])
    return [*(["--global"] if "--global" in words else []), *words[words.index("learn") : -1], *lines]


def say(home, words, answer="", output="", day="2026-01-05", session=None, folder=None):
    """Add a turn in the current folder. Unless a session is named, each day has one."""
    text = turn(folder or home.cwd, f"{day}T12:00:00.123Z", words, answer, output)
    return add_to_session(home.path, session or f"session-{day}", text)


def said(page):
    """The user's words on a page."""
    return re.findall(r"(?m)^  User: (.*)", page)


def shown(page):
    """The lines under a page's headings."""
    return re.findall(r"(?m)^  (.*)", page)


def all_pages(home, *options):
    """Every reply of a run in which the agent saves nothing."""
    pages = [home.ok("learn", *options)]
    while ALL_LEARNED not in pages[-1]:
        assert len(pages) < 100, "the run never ends"
        pages.append(home.ok(*learn_words(pages[-1])))
    return pages
