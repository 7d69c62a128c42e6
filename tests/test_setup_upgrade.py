"""A set-up that is there already, after the tool has moved or the owner has taken parts out."""

import json
import re

import pytest
from support import SETTINGS, memo, snapshot, write_file


def test_a_moved_tool_replaces_its_old_entries(home):
    home.ok("setup", "claude")
    home.tool = ["/opt/new/memo"]
    home.ok("setup", "claude")
    for content in snapshot(home.path / ".claude").values():
        assert b"/opt/new/memo" in content
        assert b"python" not in content


@pytest.mark.parametrize("words", [["--remove"], ["--mcp"]])
def test_a_set_up_in_a_moved_folder_is_found_without_its_variable(home, words):
    home.env["CODEX_HOME"] = str(home.path / "work")
    home.ok("setup", "codex")
    del home.env["CODEX_HOME"]
    home.ok("setup", "codex", *words)
    assert (home.path / "work/hooks.json").exists() == (words == ["--mcp"])
    assert (home.path / "work/config.toml").exists() == (words == ["--mcp"])


@pytest.mark.parametrize(
    ("agent", "file"), [("claude", "settings.json"), ("codex", "rules/memo.rules"), ("gemini", "policies/memo.toml")]
)
@pytest.mark.parametrize("command", ["note", "retire"])
def test_a_rule_that_the_owner_has_taken_out_stays_out(home, agent, file, command):
    home.ok("setup", agent)
    path = home.path / f".{agent}" / file
    rules = re.split(r"(?=\[\[rule)" if agent == "gemini" else r"(?<=\n)", path.read_text())
    path.write_text("".join(rule for rule in rules if not re.search(rf"\b{command}\b(?!_)[ \"]", rule)))
    assert f"The rules for {command}, --global {command} were taken out" in home.ok("setup", agent)
    assert path.read_text().count("search") == 2
    assert not re.search(rf'\b{command}[ "]', path.read_text())


def test_an_upgrade_makes_no_set_up_and_puts_back_nothing_that_the_owner_has_taken_out(home):
    for agent in memo.AGENTS.values():
        write_file(home.path / agent.folder / "settings.json", "{// mine\n}")
    (home.path / SETTINGS["claude"]).unlink()
    for words in (["claude", "--one-memory", "--mcp"], ["codex"], ["AGENTS.md"]):
        home.ok("setup", *words)
    for name in (".codex/hooks.json", ".codex/rules/memo.rules", ".claude/CLAUDE.md", "AGENTS.md"):
        (home.path / name).unlink()
    settings = json.loads((home.path / SETTINGS["claude"]).read_text())
    write_file(home.path / SETTINGS["claude"], json.dumps({**settings, "permissions": {}}))
    assert home.ok("setup", "--upgrade") == "Nothing to change.\n"
    del settings["hooks"]["PostToolUse"], settings["sandbox"]
    settings["permissions"]["allow"] = [rule for rule in settings["permissions"]["allow"] if "--global" not in rule]
    write_file(home.path / SETTINGS["claude"], json.dumps(settings))
    assert home.ok("setup", "--upgrade") == "Nothing to change.\n"


def test_doctor_says_that_the_hooks_were_deleted(home):
    home.ok("setup", "codex")
    assert "Warning" not in home.ok("doctor")
    (home.path / SETTINGS["codex"]).unlink()
    assert home.follow(home.ok("doctor")).status == 0
    assert (home.path / SETTINGS["codex"]).exists()
