"""setup and hook. Users' own text survives."""

import ast
import json
import shlex

import pytest
from support import covered, memo, snapshot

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


def context(result):
    assert result.status == 0 and result.out.isascii()
    output = json.loads(result.out)["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    return output["additionalContext"]


@pytest.mark.parametrize("agent", SETTINGS)
def test_twice_then_remove_beside_another_tools_hook(home, agent):
    path = write(home.path / SETTINGS[agent], "\ufeff" + json.dumps(OWN, indent=4, ensure_ascii=False) + "\n")
    before = snapshot(home.path)
    assert "+## Memory" in home.ok("setup", agent, "--dry-run") and snapshot(home.path) == before
    assert f"{agent:<9} not set up" in home.ok("setup")
    home.ok("setup", agent)
    assert home.ok("setup", agent).startswith("Nothing to change.") and f"{agent:<9} set up" in home.ok("setup")
    groups = json.loads(path.read_text(encoding="utf-8-sig"))["hooks"]["SessionStart"]
    assert len(groups) == 2 and groups[0] == OWN["hooks"]["SessionStart"][0]
    home.ok("setup", agent, "--remove")
    assert snapshot(home.path) == before


@pytest.mark.parametrize("agent", [*memo.AGENTS, "notes/AGENTS.md"])
def test_remove_leaves_no_file_of_ours(home, agent):
    before = snapshot(home.path)
    assert "Updated" in home.ok("setup", agent)
    home.ok("setup", agent, "--remove")
    assert snapshot(home.path) == before


@pytest.mark.parametrize("content", ['{\n// mine\n"a": 1}', '{"a": 1,}', "[]", '{"hooks": []}', "[" * 100_000])
def test_settings_that_cannot_be_parsed_are_left_alone_with_the_lines_to_add(home, content):
    path = write(home.path / ".gemini/settings.json", content)
    result = home("setup", "gemini")
    assert result.status == 1 and path.read_text() == content
    assert json.loads(result.err.partition("by hand:")[2])["hooks"]["SessionStart"]


@pytest.mark.parametrize("own", ["# Mine\r\n\r\nBe brief.\r\n", "no last newline", "\ufeffwith a BOM\n\n\n"])
def test_an_instruction_file_keeps_its_link_mode_and_line_ends(home, own):
    real, link = write(home.path / "dotfiles/rules.md", own), home.path / "AGENTS.md"
    real.chmod(0o644), link.symlink_to(real)
    home.ok("setup", "AGENTS.md")
    content = real.read_bytes().decode()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o644 and content.startswith(own)
    assert "## Memory" in content and content.count("\r\n") == content.count("\n") * ("\r" in own)
    home.ok("setup", "AGENTS.md", "--remove")
    assert real.read_bytes().decode() == own


def test_a_pasted_block_gets_no_second_set_of_instructions(home):
    path = write(home.path / ".claude/CLAUDE.md", "## Memory\nRun `~/.optmem/memo wake` first.\n")
    assert "already has instructions" in home.ok("setup", "claude") and path.read_text().count("## Memory") == 1


def test_a_new_file_does_not_hide_the_users_own(home):
    own = write(home.path / ".claude/CLAUDE.md", "Be brief.\n")
    assert "can hide" in home.ok("setup", "opencode")
    assert str(own) in (home.path / ".config/opencode/AGENTS.md").read_text()
    override = write(home.path / ".codex/AGENTS.override.md", "Mine.\n")
    home.ok("setup", "codex")
    assert "## Memory" in override.read_text() and not override.with_name("AGENTS.md").exists()


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("opencode", "OPENCODE_CONFIG_DIR", "AGENTS.md"),
        ("pi", "PI_CODING_AGENT_DIR", "AGENTS.md"),
    ],
)
def test_each_agents_variable_moves_its_folder(home, agent, variable, file):
    home.env[variable] = str(home.path / "moved")
    home.ok("setup", agent)
    assert ("Only if that is not" in (home.path / "moved" / file).read_text()) == (agent in SETTINGS)


def test_permissions_cover_the_everyday_commands_in_the_spelling_of_prompt_and_replies(installed):
    home, everyday = installed, ["wake", "note", "nap", "search", "recall", "zoom", "show", "forget", "pin", "unpin"]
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
    assert patterns == [[*home.tool, everyday], [*home.tool, "--global", everyday]]


def test_a_moved_tool_replaces_its_old_entries(home):
    home.ok("setup", "claude")
    home.tool = ["/opt/new/memo"]
    home.ok("setup", "claude")
    for content in snapshot(home.path / ".claude").values():
        assert b"/opt/new/memo" in content and b"python" not in content


@pytest.mark.parametrize("agent", SETTINGS)
def test_the_hook_runs_as_written_and_gives_the_whole_past_under_the_cap(installed, agent):
    home = installed
    home.fill([f"[pin] {number}".ljust(286, "p") for number in range(10)]).fill(["é" * 140] * 490)
    home.settle(lambda block: "s" * 280)
    home.spawn("setup", agent)
    command = json.loads((home.path / SETTINGS[agent]).read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    text = context(home.shell(command, stdin=b'{"source": "compact"}', PATH="/nonexistent"))
    assert len(text.encode()) < 9500 and covered(text) == list(range(500))
    assert text.count("Pinned #") == 10 and text.endswith("You are awake.") and "not summarised" not in text
    assert home.shell(command, stdin=b'{"source": "resume"}').out == ""


def test_the_hook_stays_under_the_cap_with_too_many_pins_and_no_summaries(home):
    text = context(home.fill(["[pin] " + "p" * 280] * 60).fill(["x" * 280] * 4035).spawn("hook"))
    assert len(text.encode()) < 9500 and covered(text) == list(range(4095)) and "Not all pins" in text


def test_the_hook_serves_the_folder_named_on_stdin(home):
    home.git("init", "app")
    home.shell(f"cd app && {shlex.join(home.tool)} init --project && {shlex.join(home.tool)} note 'app fact'")
    assert "app fact" in context(home.spawn("hook", stdin=json.dumps({"cwd": str(home.path / "app")}).encode()))


@pytest.mark.parametrize(
    "stdin", [b"", b"junk", b"[1]", b'{"cwd": 5}', b'{"cwd": "\\u0000"}', b"[" * 2_000_000], ids=len
)
def test_the_hook_tells_of_a_problem_in_one_line_and_exits_0(bare_home, stdin):
    (line,) = context(bare_home.spawn("hook", stdin=stdin)).splitlines()
    assert "No memory at" in line and "init" in line
