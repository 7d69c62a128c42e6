"""Writes memo's records, and reads its replies and folders, with none of its code."""

import json
import re
import shlex

TODAY = "2026-03-01"


def record(id, text, date=TODAY):
    return f"#{id} {date} {text}".encode().ljust(319) + b"\n"


def fact(id):
    return f"fact number {id} of the log"


def asked(output):
    """The blocks that a reply asks for."""
    return re.findall(r"(g?\d+-\d+) '<your line>'", output)


def nap_words(output, summarise="summary of {}".format):
    """The command that answers the request in a reply, stamp and all."""
    words = shlex.split(output.rpartition("Run: ")[2])
    scope = ["--global"] if "--global" in words else []
    return [*scope, "nap", *(word for block in asked(output) for word in (block, summarise(block))), *words[-2:]]


def tiles(output):
    """The ranges of ids that a reply's lines stand for."""
    found = re.findall(r"(?m)^#(\d+)(?:-(\d+))? \d{4}-\d\d-\d\d ", output)
    return [range(int(low), int(high or low) + 1) for low, high in found]


def covered(output):
    return [id for tile in tiles(output) for id in tile]


def snapshot(folder):
    """Every file's bytes, but for the lock and the caches."""
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not {".lock", ".cache"} & set(name.split("/"))}


def hook_text(result, event="SessionStart"):
    assert result.status == 0
    assert result.out.isascii()
    assert result.err == ""
    if not result.out:
        return ""
    output = json.loads(result.out)["hookSpecificOutput"]
    assert output["hookEventName"] == event
    return output["additionalContext"]
