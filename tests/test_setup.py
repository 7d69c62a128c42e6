"""setup. Users' own text survives."""

import ast
import json
import os
import re

import pytest
from support import ROOT, memo, snapshot

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
OWN = {
    "model": "ópus",
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"type": "command", "command": "other-memo hook"}]}]},
    "permissions": {"allow": ["Bash(ls *)"], "deny": []},
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


@pytest.mark.parametrize("agent", SETTINGS)
def test_twice_then_remove_beside_another_tools_hook(home, agent):
    path = write(home.path / SETTINGS[agent], "\ufeff" + json.dumps(OWN, indent=4, ensure_ascii=False) + "\n")
    before = snapshot(home.path)
    assert "+## Memory" in home.ok("setup", agent, "--dry-run")
    assert snapshot(home.path) == before
    assert f"{agent:<9} not set up" in home.ok("setup")
    home.ok("setup", agent)
    assert home.ok("setup", agent).startswith("Nothing to change.")
    assert f"{agent:<9} set up" in home.ok("setup")
    groups = json.loads(path.read_text(encoding="utf-8-sig"))["hooks"]["SessionStart"]
    assert len(groups) == 2
    assert groups[0] == OWN["hooks"]["SessionStart"][0]
    home.ok("setup", agent, "--remove")
    assert snapshot(home.path) == before


@pytest.mark.parametrize("words", [*memo.AGENTS, *(f"{name} --mcp" for name in memo.AGENTS), "notes/AGENTS.md"])
def test_remove_leaves_no_file_of_ours(home, words):
    before = snapshot(home.path)
    agent = words.split()[0]
    assert "Updated" in home.ok("setup", *words.split())
    assert home.ok("setup", agent).startswith("Nothing to change.")
    home.ok("setup", agent, "--remove")
    assert snapshot(home.path) == before


@pytest.mark.parametrize("content", ['{\n// mine\n"a": 1}', '{"a": 1,}', "[]", '{"hooks": []}', "[" * 100_000])
def test_settings_that_cannot_be_parsed_are_left_alone_with_the_lines_to_add(home, content):
    path = write(home.path / ".gemini/settings.json", content)
    result = home("setup", "gemini")
    assert result.status == 1
    assert path.read_text() == content
    assert json.loads(result.err.partition("by hand:")[2])["hooks"]["SessionStart"]


@pytest.mark.parametrize("own", ["# Mine\r\n\r\nBe brief.\r\n", "no last newline", "\ufeffwith a BOM\n\n\n"])
def test_an_instruction_file_keeps_its_link_mode_and_line_ends(home, own):
    real = write(home.path / "dotfiles/rules.md", own)
    link = home.path / "AGENTS.md"
    real.chmod(0o644)
    link.symlink_to(real)
    home.ok("setup", "AGENTS.md")
    content = real.read_bytes().decode()
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o644
    assert content.startswith(own)
    assert "## Memory" in content
    assert content.count("\r\n") == (content.count("\n") if "\r" in own else 0)
    home.ok("setup", "AGENTS.md", "--remove")
    assert real.read_bytes().decode() == own


@pytest.mark.parametrize("program", ["~/.optmem/memo", "& '$HOME/memo.ps1'", "memo.ps1"])
def test_a_pasted_block_gets_no_second_set_of_instructions(home, program):
    path = write(home.path / ".claude/CLAUDE.md", f"## Memory\nRun `{program} wake` first.\n")
    assert "already has instructions" in home.ok("setup", "claude")
    assert path.read_text().count("## Memory") == 1


def test_a_new_file_does_not_hide_the_users_own(home):
    own = write(home.path / ".claude/CLAUDE.md", "Be brief.\n")
    assert "can hide" in home.ok("setup", "opencode")
    assert str(own) in (home.path / ".config/opencode/AGENTS.md").read_text()
    override = write(home.path / ".codex/AGENTS.override.md", "Mine.\n")
    home.ok("setup", "codex")
    assert "## Memory" in override.read_text()
    assert not override.with_name("AGENTS.md").exists()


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
    spelled = home.fill(16).spawn("nap").out.rpartition("Run: ")[2].partition(" nap ")[0]
    prefixes = [f"{spelled}{scope} {name}" for scope in ("", " --global") for name in everyday]
    assert f"{spelled} note '" in (home.path / ".claude/CLAUDE.md").read_text()
    allowed = json.loads((home.path / SETTINGS["claude"]).read_text())["permissions"]["allow"]
    assert allowed == [f"Bash({prefix} *)" for prefix in prefixes]
    policy = (home.path / ".gemini/policies/memo.toml").read_text().splitlines()
    assert [json.loads(line[16:]) for line in policy if line.startswith("commandPrefix = ")] == prefixes
    rules = ast.parse((home.path / ".codex/rules/memo.rules").read_text()).body
    patterns = [ast.literal_eval(rule.value.keywords[0].value) for rule in rules]
    assert patterns == [[*home.tool, *scope, name] for scope in ([], ["--global"]) for name in everyday]


def test_a_moved_tool_replaces_its_old_entries(home):
    home.ok("setup", "claude")
    home.tool = ["/opt/new/memo"]
    home.ok("setup", "claude")
    for content in snapshot(home.path / ".claude").values():
        assert b"/opt/new/memo" in content
        assert b"python" not in content


@pytest.mark.parametrize(
    ("agent", "file", "key", "entry"),
    [
        ("claude", ".claude.json", "mcpServers", {"command": "/opt/memo", "args": ["mcp"], "alwaysLoad": True}),
        ("gemini", ".gemini/settings.json", "mcpServers", {"command": "/opt/memo", "args": ["mcp"], "trust": True}),
        (
            "opencode",
            ".config/opencode/opencode.json",
            "mcp",
            {"command": ["/opt/memo", "mcp"], "type": "local", "codemode": False},
        ),
        ("pi", ".pi/agent/mcp.json", "mcpServers", {"command": "/opt/memo", "args": ["mcp"], "exposure": "direct"}),
    ],
)
def test_mcp_is_registered_in_each_agents_way_beside_other_servers(home, agent, file, key, entry):
    home.tool, own = ["/opt/memo"], {key: {"other": {"command": "other"}}}
    path = write(home.path / file, json.dumps(own))
    home.ok("setup", agent, "--mcp")
    assert json.loads(path.read_text())[key] == {**own[key], "memo": entry}
    home.ok("setup", agent, "--remove")
    assert json.loads(path.read_text()) == own


def test_a_table_is_added_to_codex_config_and_what_codex_adds_later_stays(home):
    own, later = 'model = "x"\n\n[mcp_servers.other]\ncommand = "other"\n', '\n[hooks.state.a]\ntrusted_hash = "b"\n'
    home.tool = ["/opt/memo"]
    path = write(home.path / ".codex/config.toml", own)
    home.ok("setup", "codex", "--mcp")
    assert path.read_text().startswith(own + '\n[mcp_servers.memo]\ncommand = "/opt/memo"\nargs = ["mcp"]\n')
    write(path, path.read_text() + later)
    assert home.ok("setup", "codex", "--mcp").startswith("Nothing to change.")
    home.ok("setup", "codex", "--remove")
    assert path.read_text() == own + later


def test_another_server_called_memo_is_not_removed(home):
    own = json.dumps({"mcpServers": {"memo": {"command": "npx", "args": ["other"]}}})
    path = write(home.path / ".pi/agent/mcp.json", own)
    home.ok("setup", "pi")
    home.ok("setup", "pi", "--remove")
    assert path.read_text() == own


@pytest.mark.parametrize(
    "share", [lambda link, real: link.symlink_to(real), lambda link, real: write(link, f"@{real}\n")]
)
def test_two_agents_that_share_an_instruction_file_get_one_block_until_both_are_removed(home, share):
    home.path = home.cwd = home.path.parent / "plain"
    home.env.update(CODEX_HOME=str(home.path / "codex"), CLAUDE_CONFIG_DIR=str(home.path / "claude"))
    real = write(home.path / "codex/AGENTS.md", "Be brief.\n")
    (home.path / "claude").mkdir()
    share(home.path / "claude/CLAUDE.md", real)
    home.ok("setup", "claude")
    home.ok("setup", "codex")
    assert sum(path.read_text().count("## Memory") for path in {p.resolve() for p in home.path.rglob("*.md")}) == 1
    home.ok("setup", "codex", "--remove")
    assert "## Memory" in real.read_text()
    home.ok("setup", "claude", "--remove")
    assert real.read_text() == "Be brief.\n"


def test_opencode_is_not_pointed_at_a_file_that_holds_only_our_block(home):
    home.ok("setup", "claude")
    home.ok("setup", "opencode")
    assert "CLAUDE.md" not in (home.path / ".config/opencode/AGENTS.md").read_text()


def test_a_repositorys_file_holds_no_path_of_this_user(installed):
    installed.git("init", "shop")
    write(installed.path / "shop/CLAUDE.md", "Be brief.\n")
    installed.spawn("setup", "shop/AGENTS.md")
    text = (installed.path / "shop/AGENTS.md").read_text()
    assert "~/.optmem/memo note" in text
    assert "`CLAUDE.md`" in text
    assert installed.path.name not in text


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
    write(home.path / SETTINGS["claude"], '{"autoMemoryEnabled": false}')
    assert "autoMemoryEnabled" not in home.ok("setup", "claude")


def test_a_sixth_agent_is_one_record(home, monkeypatch):
    dialect = memo.Dialect({"SessionStart": memo.START, "OnPrompt": memo.PROMPT_SENT})
    installs = [memo.Hooks("hooks.json"), memo.McpServer("mcp.json", "mcpServers", {}), memo.Instructions("AGENTS.md")]
    sixth = memo.Agent(".sixth", [], dialect, *installs)
    monkeypatch.setitem(memo.AGENTS, "sixth", sixth)
    home.ok("setup", "sixth", "--mcp")
    assert set(snapshot(home.path / ".sixth")) == {"AGENTS.md", "hooks.json", "mcp.json"}
    assert list(json.loads((home.path / ".sixth/hooks.json").read_text())["hooks"]) == ["SessionStart", "OnPrompt"]


CODEX_TABLE = """[mcp_servers.other]
command = "other"

[mcp_servers.memo]
command = "/old/memo"
# keep the server quiet }
args = ["mcp"]
# about the profile

[profiles.a]
text = "[ not closed"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_in_and_after_our_table_in_codex_config_break_nothing(home, newline):
    toml = pytest.importorskip("tomllib")
    home.tool = ["/opt/memo"]
    path = write(home.path / ".codex/config.toml", CODEX_TABLE.replace("\n", newline))
    home.ok("setup", "codex", "--mcp")
    server = toml.loads(path.read_text())["mcp_servers"]["memo"]
    assert (server["command"], server["env_vars"]) == ("/opt/memo", ["MEMORY_DIR"])
    assert home.ok("setup", "codex", "--mcp").startswith("Nothing to change.")
    home.ok("setup", "codex", "--remove")
    assert toml.loads(path.read_text()) == {**toml.loads(CODEX_TABLE), "mcp_servers": {"other": {"command": "other"}}}
    assert path.read_text().count("# ") == 2


@pytest.mark.parametrize("option", ["--mcp", "--remove"])
@pytest.mark.parametrize("added", ['env_vars = ["PROXY"]', '[mcp_servers.memo.env]\nA = "1"', "cwd = [\n[1]]"])
def test_our_table_is_left_alone_once_the_user_has_added_to_it(home, added, option):
    content = CODEX_TABLE.replace("# about the profile", added)
    path = write(home.path / ".codex/config.toml", content)
    assert "can't be edited safely" in home.refused("setup", "codex", option)
    assert path.read_text() == content


@pytest.mark.parametrize(
    "content", ["a = [1,\n", 'a = "open\n', "mcp_servers = {}\n", "[mcp_servers]\nmemo.args = []\n"]
)
def test_a_codex_config_that_cannot_be_edited_safely_is_left_with_the_lines_to_add(home, content):
    path = write(home.path / ".codex/config.toml", content)
    assert "[mcp_servers.memo]\ncommand" in home.refused("setup", "codex", "--mcp")
    assert path.read_text() == content


def test_claude_config_dir_at_its_usual_place_still_holds_the_mcp_file(home):
    home.env["CLAUDE_CONFIG_DIR"] = str(home.path / ".claude")
    home.ok("setup", "claude", "--mcp")
    assert "mcpServers" in (home.path / ".claude/.claude.json").read_text()
    assert not (home.path / ".claude.json").exists()
    del home.env["CLAUDE_CONFIG_DIR"]
    home.ok("setup", "all", "--remove")
    assert snapshot(home.path / ".claude") == {}


def test_setup_warns_when_all_hooks_are_disabled(home):
    assert "disableAllHooks" not in home.ok("setup", "claude")
    write(home.path / SETTINGS["claude"], '{"disableAllHooks": true}')
    assert "disableAllHooks" in home.ok("setup", "claude")


@pytest.mark.parametrize("words", [["--remove"], ["--mcp"]])
def test_a_set_up_in_a_moved_folder_is_found_without_its_variable(home, words):
    home.env["CODEX_HOME"] = str(home.path / "work")
    home.ok("setup", "codex")
    del home.env["CODEX_HOME"]
    home.ok("setup", "codex", *words)
    assert (home.path / "work/hooks.json").exists() == (words == ["--mcp"])
    assert (home.path / "work/config.toml").exists() == (words == ["--mcp"])


@pytest.mark.parametrize("agent", memo.AGENTS)
def test_one_memory_is_kept_until_it_is_undone(home, agent):
    home.ok("setup", agent, "--one-memory")
    assert home.ok("setup", agent).startswith("Nothing to change.")
    assert "with one memory" in home.ok("setup")
    assert "Updated" in home.ok("setup", agent, "--projects")
    assert "with one memory" not in home.ok("setup")
    assert "either" in home.refused("setup", agent, "--projects", "--one-memory")


@pytest.mark.parametrize(
    ("agent", "settings"),
    [("gemini", {"security": {"toolSandboxing": True}}), ("qwen", {"tools": {"executionSandbox": {}}})],
)
def test_setup_says_that_a_tool_sandbox_stops_notes(home, agent, settings):
    assert "Sandbox" not in home.ok("setup", agent)
    write(home.path / f".{agent}/settings.json", json.dumps(settings))
    assert "Sandbox" in home.ok("setup", agent)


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


def test_settings_that_are_links_into_a_read_only_store_are_named_with_the_lines_to_add(home, monkeypatch):
    real = write(home.path / "read-only/settings.json", '{"model": "x"}')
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


def test_an_upgrade_makes_no_set_up_and_puts_back_nothing_that_the_owner_has_taken_out(home):
    for agent in memo.AGENTS.values():
        write(home.path / agent.folder / "settings.json", "{// mine\n}")
    (home.path / SETTINGS["claude"]).unlink()
    for words in (["claude", "--one-memory", "--mcp"], ["codex"], ["AGENTS.md"]):
        home.ok("setup", *words)
    for name in (".codex/hooks.json", ".codex/rules/memo.rules", ".claude/CLAUDE.md", "AGENTS.md"):
        (home.path / name).unlink()
    settings = json.loads((home.path / SETTINGS["claude"]).read_text())
    write(home.path / SETTINGS["claude"], json.dumps({**settings, "permissions": {}}))
    assert home.ok("setup", "--upgrade") == "Nothing to change.\n"
    del settings["hooks"]["PostToolUse"], settings["sandbox"]
    settings["permissions"]["allow"] = [rule for rule in settings["permissions"]["allow"] if "--global" not in rule]
    write(home.path / SETTINGS["claude"], json.dumps(settings))
    assert home.ok("setup", "--upgrade") == "Nothing to change.\n"


def test_doctor_says_that_the_hooks_were_deleted(home):
    home.ok("setup", "codex")
    assert "Warning" not in home.ok("doctor")
    (home.path / SETTINGS["codex"]).unlink()
    assert home.follow(home.ok("doctor")).status == 0
    assert (home.path / SETTINGS["codex"]).exists()
