"""`setup` and its removal: hooks and permissions in the agents' settings, where users' own text survives."""

import ast
import json
import os

import pytest
from support import ROOT, SETTINGS, agents_files, memo, snapshot, write_file

OWN = {
    "model": "ópus",
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "other-memo hook"}]}]},
    "permissions": {"allow": ["Bash(ls *)"], "deny": []},
}


@pytest.mark.parametrize("agent", SETTINGS)
def test_twice_then_remove_beside_another_tools_hook(home, agent):
    path = write_file(home.path / SETTINGS[agent], "\ufeff" + json.dumps(OWN, indent=4, ensure_ascii=False) + "\n")
    before = agents_files(home)
    everything = snapshot(home.path)
    assert "+## Memory" in home.ok("setup", agent, "--dry-run")
    assert snapshot(home.path) == everything
    assert f"{agent:<9} not set up" in home.ok("setup")
    home.ok("setup", agent)
    assert home.ok("setup", agent).startswith("Nothing to change.")
    assert f"{agent:<9} set up" in home.ok("setup")
    groups = json.loads(path.read_text(encoding="utf-8-sig"))["hooks"]["SessionStart"]
    assert len(groups) == 2
    assert groups[0] == OWN["hooks"]["SessionStart"][0]
    home.ok("setup", agent, "--remove")
    assert agents_files(home) == before


@pytest.mark.parametrize("words", [*memo.AGENTS, *(f"{name} --mcp" for name in memo.AGENTS), "notes/AGENTS.md"])
def test_remove_leaves_no_file_of_ours(home, words):
    home.ok("config", "PROJECTS=on")  # which setup would set, and which stays
    before = snapshot(home.path)
    agent = words.split()[0]
    assert "Updated" in home.ok("setup", *words.split())
    assert home.ok("setup", agent).startswith("Nothing to change.")
    home.ok("setup", agent, "--remove")
    assert snapshot(home.path) == before


@pytest.mark.parametrize("content", ['{\n// mine\n"a": 1}', '{"a": 1,}', "[]", '{"hooks": []}', "[" * 100_000])
def test_settings_that_cannot_be_parsed_are_left_alone_with_the_lines_to_add(home, content):
    path = write_file(home.path / ".gemini/settings.json", content)
    result = home("setup", "gemini")
    assert result.status == 1
    assert path.read_text() == content
    assert json.loads(result.err.partition("by hand:")[2])["hooks"]["SessionStart"]


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("opencode", "OPENCODE_CONFIG_DIR", "AGENTS.md"),
        ("pi", "PI_CODING_AGENT_DIR", "AGENTS.md"),
        ("copilot", "COPILOT_HOME", "copilot-instructions.md"),
        ("qwen", "QWEN_HOME", "QWEN.md"),
        ("kilo", "XDG_CONFIG_HOME", "kilo/AGENTS.md"),
    ],
)
def test_each_agents_variable_moves_its_folder(home, agent, variable, file):
    home.env[variable] = str(home.path / "moved")
    home.ok("setup", agent)
    assert "## Memory" in (home.path / "moved" / file).read_text()
    del home.env[variable]
    home.ok("setup", "all", "--remove")
    assert snapshot(home.path / "moved") == {}


def test_permissions_cover_the_everyday_commands_in_the_spelling_of_prompt_and_replies(installed):
    home, everyday = installed, "wake note nap search recall zoom show forget pin unpin retire restore check confirm"
    everyday = everyday.split()
    assert "/hooks" in [home.spawn("setup", agent).out for agent in SETTINGS][1]
    spelled = home.fill(300).spawn("nap").out.rpartition("Run: ")[2].partition(" nap ")[0]
    prefixes = [f"{spelled}{scope} {name}" for scope in ("", " --global") for name in everyday]
    assert f"{spelled} note '" in (home.path / ".claude/CLAUDE.md").read_text()
    allowed = json.loads((home.path / SETTINGS["claude"]).read_text())["permissions"]["allow"]
    assert allowed == [f"Bash({prefix} *)" for prefix in prefixes]
    policy = (home.path / ".gemini/policies/memo.toml").read_text().splitlines()
    assert [json.loads(line[16:]) for line in policy if line.startswith("commandPrefix = ")] == prefixes
    rules = ast.parse((home.path / ".codex/rules/memo.rules").read_text()).body
    patterns = [ast.literal_eval(rule.value.keywords[0].value) for rule in rules]
    assert patterns == [[*home.tool, *scope, name] for scope in ([], ["--global"]) for name in everyday]


def test_uninstall_leaves_nothing_that_calls_the_tool(installed):
    installed.spawn("setup", "claude", "--mcp")
    installed.spawn("setup", "pi", "--mcp")
    installed.spawn("setup", "notes/AGENTS.md")
    assert installed.run("sh", str(ROOT / "install.sh"), "--uninstall").status == 0
    assert [name for name in snapshot(installed.path) if not name.startswith(".optmem/memory/")] == []


def test_setup_tells_of_the_agents_own_memory_until_it_is_off(home):
    assert "autoMemoryEnabled" in home.ok("setup", "claude")
    assert "memo learn" in home.ok("setup", "gemini")
    assert "autoMemory" not in (home.path / SETTINGS["claude"]).read_text()
    write_file(home.path / SETTINGS["claude"], '{"autoMemoryEnabled": false}')
    assert "autoMemoryEnabled" not in home.ok("setup", "claude")


def test_a_sixth_agent_is_one_record(home, monkeypatch):
    dialect = memo.Dialect({"SessionStart": memo.START, "OnPrompt": memo.PROMPT_SENT})
    installs = [memo.Hooks("hooks.json"), memo.McpServer("mcp.json", "mcpServers", {}), memo.Instructions("AGENTS.md")]
    sixth = memo.Agent(".sixth", [], dialect, *installs)
    monkeypatch.setitem(memo.AGENTS, "sixth", sixth)
    home.ok("setup", "sixth", "--mcp")
    assert set(snapshot(home.path / ".sixth")) == {"AGENTS.md", "hooks.json", "mcp.json"}
    assert list(json.loads((home.path / ".sixth/hooks.json").read_text())["hooks"]) == ["SessionStart", "OnPrompt"]


def test_setup_warns_when_all_hooks_are_disabled(home):
    assert "disableAllHooks" not in home.ok("setup", "claude")
    write_file(home.path / SETTINGS["claude"], '{"disableAllHooks": true}')
    assert "disableAllHooks" in home.ok("setup", "claude")


@pytest.mark.parametrize(
    ("agent", "settings"),
    [("gemini", {"security": {"toolSandboxing": True}}), ("qwen", {"tools": {"executionSandbox": {}}})],
)
def test_setup_says_that_a_tool_sandbox_stops_notes(home, agent, settings):
    assert "Sandbox" not in home.ok("setup", agent)
    write_file(home.path / f".{agent}/settings.json", json.dumps(settings))
    assert "Sandbox" in home.ok("setup", agent)


def test_settings_that_are_links_into_a_read_only_store_are_named_with_the_lines_to_add(home, monkeypatch):
    real = write_file(home.path / "read-only/settings.json", '{"model": "x"}')
    (home.path / ".claude").mkdir()
    (home.path / SETTINGS["claude"]).symlink_to(real)
    create = os.open

    def read_only(path, flags, *mode):
        if "read-only" in str(path) and flags & os.O_CREAT:
            raise OSError(30, "Read-only file system", path)
        return create(path, flags, *mode)

    monkeypatch.setattr(os, "open", read_only)
    result = home("setup", "claude")
    assert result.status == 1
    assert f"Left {real} alone" in result.err
    assert json.loads(result.err.partition("by hand:")[2])["hooks"]["SessionStart"]
    assert "## Memory" in (home.path / ".claude/CLAUDE.md").read_text()


def test_setup_makes_the_memory_if_nobody_has_run_init(bare_home):
    assert "Created the memory" in bare_home.ok("setup", "claude")
    assert bare_home.event(source="startup").startswith("Your memory")
