"""A set-up that is there already, after a new release, or after the tool or the home has moved."""

import json
import re
import shutil

import pytest
from support import (
    SETTINGS,
    agents_files,
    as_installed,
    home_of_format_5,
    json_at,
    memo,
    set_json,
    snapshot,
    write_file,
)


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
    before = path.read_text()
    assert re.search(rf"taken it out: [^,]* {command}[^,]*, [^,]* --global {command}", home.ok("setup", agent))
    assert path.read_text() == before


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
    assert home.ok("setup", "--upgrade").startswith("Nothing to change.\n")
    del settings["hooks"]["PostToolUse"], settings["sandbox"]
    settings["permissions"]["allow"] = [rule for rule in settings["permissions"]["allow"] if "--global" not in rule]
    write_file(home.path / SETTINGS["claude"], json.dumps(settings))
    assert home.ok("setup", "--upgrade").startswith("Nothing to change.\n")


def test_doctor_says_that_the_hooks_were_deleted(home):
    home.ok("setup", "codex")
    assert "Warning" not in home.ok("doctor")
    (home.path / SETTINGS["codex"]).unlink()
    assert home.follow(home.ok("doctor")).status == 0
    assert (home.path / SETTINGS["codex"]).exists()


@pytest.fixture
def old(bare_home):
    return home_of_format_5(bare_home.path.parent / "user")


@pytest.mark.parametrize("way", ["claude", "--upgrade"])
def test_a_new_releases_hook_is_added_and_one_that_was_taken_out_is_not(set_up, monkeypatch, way):
    path = set_up.path / SETTINGS["claude"]
    set_json(path, "hooks.PostToolUse", None)
    dialect = memo.AGENTS["claude"].dialect
    monkeypatch.setattr(dialect, "events", {**dialect.events, "OnNews": memo.PROMPT_SENT})
    set_up.ok("setup", way)
    assert len(json_at(path, "hooks.OnNews")) == 1
    assert json_at(path, "hooks.PostToolUse") is None


@pytest.mark.parametrize("file", [".claude/settings.json", ".codex/rules/memo.rules", ".gemini/policies/memo.toml"])
def test_a_new_releases_command_gets_its_rules_even_in_a_set_up_that_had_no_record(old, monkeypatch, file):
    old.ok("setup", "--upgrade")
    names = memo.everyday_names()
    monkeypatch.setattr(memo, "everyday_names", lambda: [*names, "ponder"])
    old.ok("setup", "--upgrade")
    assert (old.path / file).read_text().count("ponder") == (old.path / file).read_text().count("search")


def test_a_new_releases_prompt_and_plug_in_replace_those_that_are_as_we_wrote_them(home, monkeypatch):
    home.ok("setup", "pi")
    plug_in = memo.AGENTS["pi"].hooks
    monkeypatch.setattr(plug_in, "script", plug_in.script + "// newer\n")
    monkeypatch.setattr(memo, "prompt_block", lambda program: "A newer prompt.\n")
    assert "differs" not in home.ok("setup", "--upgrade")
    assert (home.path / ".pi/agent/extensions/memo.js").read_text().endswith("// newer\n")
    assert "A newer prompt." in (home.path / ".pi/agent/AGENTS.md").read_text()


def test_a_set_up_with_no_record_gets_the_current_prompt_and_plug_in(old):
    block = write_file(old.path / ".pi/agent/AGENTS.md", f"{memo.BLOCK_START}\nAn old prompt.\n{memo.BLOCK_END}\n")
    plug_in = old.path / ".pi/agent/extensions/memo.js"
    write_file(plug_in, plug_in.read_text() + "// older\n")
    old.ok("setup", "--upgrade")
    assert memo.prompt_block(old.tool[0]) in block.read_text()
    assert "// older" not in plug_in.read_text()


@pytest.mark.parametrize("has_record", [False, True])
@pytest.mark.parametrize("has_edits", [False, True])
def test_a_copied_home_keeps_no_old_path_and_leaves_the_old_home_alone(old, has_record, has_edits):
    if has_record:
        old.ok("setup", "--upgrade")
    for name in [".claude/CLAUDE.md", ".pi/agent/extensions/memo.js", ".codex/rules/memo.rules"] * has_edits:
        text = (old.path / name).read_text()
        write_file(old.path / name, text.replace("Memory", "Notes").replace("30000", "9").replace("allow", "prompt"))
    before = snapshot(old.path)
    copy = as_installed(shutil.copytree(old.path, old.path.parent / "copy"))
    copy.ok("setup", "--upgrade")
    assert [name for name, content in agents_files(copy).items() if bytes(old.path) in content] == []
    assert snapshot(old.path) == before
    assert ("## Notes" in (copy.path / ".claude/CLAUDE.md").read_text()) == (has_record and has_edits)


def test_a_copied_home_with_quotes_in_its_path_gets_the_set_up_that_a_new_one_would(bare_home):
    first = as_installed(bare_home.path)
    for agent in memo.AGENTS:
        first.ok("setup", agent, "--mcp")
    copy = as_installed(shutil.copytree(first.path, first.path.parent / "Al's copy"))
    copy.ok("setup", "--upgrade")
    assert agents_files(copy) == {
        name: content.replace(b"s home/", b"s copy/").replace(b"/Jo'", b"/Al'")
        for name, content in agents_files(first).items()
    }
