"""What Claude Code sends to its hooks after a tool call."""

from __future__ import annotations

from pathlib import Path
from typing import Any

Event = dict[str, Any]


def success(tool: str, given: dict[str, Any], response: dict[str, Any]) -> Event:
    return {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given, "tool_response": response}


def read_event(path: Path, text: str, span: list[int] | None = None) -> Event:
    """`span` is the first line and the last, counted from 1."""
    lines = text.split("\n")
    first, last = span or (1, len(lines))
    seen = lines[first - 1 : last]
    given = {"file_path": str(path), **({"offset": first, "limit": last - first + 1} if span else {})}
    counts = {"numLines": len(seen), "startLine": first, "totalLines": len(lines)}
    file = {"filePath": str(path), "content": "\n".join(seen), **counts}
    return success("Read", given, {"type": "text", "file": file})


def edit_event(path: Path, text: str, old: str) -> Event:
    """The tasks give no new text, so the edit puts the old one back, and its patch is empty."""
    given = {"file_path": str(path), "old_string": old, "new_string": old, "replace_all": False}
    response = {"filePath": str(path), "oldString": old, "newString": old, "originalFile": text}
    return success("Edit", given, {**response, "structuredPatch": [], "userModified": False, "replaceAll": False})


def shell_event(command: str, status: int, output: str) -> Event:
    given = {"command": command}
    output = output.rstrip("\n")
    if status == 0:
        return success("Bash", given, {"stdout": output, "stderr": "", "interrupted": False, "isImage": False})
    failure = {"error": f"Exit code {status}\n{output}", "is_interrupt": False}
    return {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": given, **failure}
