"""The agents' settings and prompts, and notes for their hooks to recall."""

from .source import FIXTURES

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
