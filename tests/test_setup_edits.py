"""What the owner has changed in a set-up, or taken out of it, stays so and is named."""

import json
import re

import pytest
from support import SETTINGS, agents_files, as_installed, home_of_format_5, json_at, memo, set_json, write_file

CODEX_RULES, GEMINI_RULES = ".codex/rules/memo.rules", ".gemini/policies/memo.toml"
MISSING, DIFFERENT = "Not added, as you may have taken it out", "Left as it is, though it differs from the default"


class Edit:
    """An owner's change to a file, made by a regex, and the name by which `setup` tells of it."""

    def __init__(self, file, pattern, replacement, heading, name):
        self.file, self.pattern, self.replacement = file, pattern, replacement
        self.agent = re.search("|".join(memo.AGENTS), file)[0]
        self.line = rf"(?m)^{self.agent}: {heading}: .*{re.escape(name)}"

    def make(self, home):
        text, count = re.subn(self.pattern, self.replacement, (home.path / self.file).read_text())
        assert count
        write_file(home.path / self.file, text)

    def is_undone(self, home):
        return bool(re.search(self.pattern, (home.path / self.file).read_text()))


EDITS = {
    "forbidden": Edit(CODEX_RULES, r'("note"\], decision=)"allow"', r'\1"forbidden"', DIFFERENT, "the rule for note"),
    "deny": Edit(GEMINI_RULES, r'(retire"\ndecision = )"allow"', r'\1"deny"', DIFFERENT, "the rule for retire"),
    "trust": Edit(SETTINGS["gemini"], '"trust": true', '"trust": false', DIFFERENT, "the MCP server"),
    "approval": Edit(".codex/config.toml", '"approve"', '"prompt"', DIFFERENT, "the MCP server"),
    "tools": Edit(".copilot/mcp-config.json", r'"\*"', '"wake"', DIFFERENT, "the MCP server"),
    "first hook": Edit(SETTINGS["codex"], r'(?s)"SessionStart": .*?\n    \],', "", MISSING, "hooks.SessionStart"),
    "last hook": Edit(SETTINGS["gemini"], r'(?s),\s*"AfterTool": .*?\n    \]', "", MISSING, "hooks.AfterTool"),
    "last rule": Edit(CODEX_RULES, r'.*"--global", "confirm".*\n', "", MISSING, "the rule for --global confirm"),
    "last permission": Edit(SETTINGS["claude"], r',\s*"Bash.* --global confirm \*\)"', "", MISSING, "--global confirm"),
    "command": Edit(SETTINGS["claude"], r'"(/.* --prompt")', r'"nice \1', DIFFERENT, "hooks.UserPromptSubmit"),
    "timeout": Edit(".qwen/settings.json", '"timeout": 30', '"timeout": 5', DIFFERENT, "hooks.SessionStart"),
}
TEXT_EDITS = {  # which only a record can tell from an earlier release's text
    "prompt": Edit(".claude/CLAUDE.md", "## Memory", "## My notes", DIFFERENT, "the instructions"),
    "no prompt": Edit(".codex/AGENTS.md", r"(?s)<!--.*-->\n", "Be brief.\n", MISSING, "the instructions"),
    "plug-in": Edit(".pi/agent/extensions/memo.js", "30000", "5000", DIFFERENT, "the plug-in"),
}


@pytest.fixture
def new(bare_home):
    return as_installed(bare_home.path.parent / "user")


@pytest.fixture
def old(new):
    server = {"command": new.tool[0], "args": ["mcp"], "type": "local", "tools": ["*"]}
    write_file(new.path / ".copilot/mcp-config.json", json.dumps({"mcpServers": {"memo": server}}))
    home = home_of_format_5(new.path)
    hooks = home.path / ".copilot/hooks/memo.json"
    write_file(hooks, hooks.read_text().replace("; exit 0", " --mcp; exit 0"))
    return home


def run_again(home, edit, way):
    return home.ok("setup", *way.replace("AGENT", edit.agent).split())


@pytest.mark.parametrize("way", ["AGENT", "AGENT --mcp", "--upgrade"])
@pytest.mark.parametrize("name", [*EDITS, *TEXT_EDITS])
def test_an_edit_stands_and_is_named(new, name, way):
    edit = {**EDITS, **TEXT_EDITS}[name]
    new.ok("setup", edit.agent, "--mcp")
    edit.make(new)
    before = agents_files(new)
    assert re.search(edit.line, run_again(new, edit, way))
    assert re.search(edit.line, run_again(new, edit, way))  # now with what the first run has recorded
    assert agents_files(new) == before


@pytest.mark.parametrize("way", ["AGENT", "AGENT --mcp", "--upgrade"])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_to_a_set_up_with_no_record_stands_also_once_it_has_one(old, name, way):
    edit = EDITS[name]
    edit.make(old)
    assert re.search(edit.line, run_again(old, edit, way))
    assert re.search(edit.line, run_again(old, edit, "AGENT"))
    assert not edit.is_undone(old)


@pytest.mark.parametrize("has_record", [False, True])
def test_the_installer_keeps_and_names_every_edit(old, has_record):
    edits = {**EDITS, **TEXT_EDITS} if has_record else EDITS
    if has_record:
        old.ok("setup", "--upgrade")
    for edit in edits.values():
        edit.make(old)
    output = old.install().out
    assert [name for name, edit in edits.items() if edit.is_undone(old)] == []
    assert [name for name, edit in edits.items() if not re.search(edit.line, output)] == []


@pytest.mark.parametrize("name", [*EDITS, *TEXT_EDITS])
def test_remove_and_then_setup_gives_the_defaults(new, name):
    edit = {**EDITS, **TEXT_EDITS}[name]
    new.ok("setup", edit.agent, "--mcp")
    edit.make(new)
    assert f"setup {edit.agent} --remove; {new.tool[0]} setup {edit.agent} --mcp\n" in new.ok("setup", edit.agent)
    new.ok("setup", edit.agent, "--remove")
    assert "default" not in new.ok("setup", edit.agent, "--mcp")
    assert edit.is_undone(new)


def test_remove_forgets_what_was_written(new):
    new.ok("setup", "codex")
    new.ok("setup", "codex", "--remove")
    assert not (new.path / ".optmem/set-ups.json").exists()


def test_an_untouched_set_up_of_the_last_release_has_nothing_to_name(old):
    assert "default" not in old.ok("setup", "--upgrade")
    assert old.ok("setup", "--upgrade") == "Nothing to change.\n"


@pytest.mark.parametrize("file", [SETTINGS["codex"], ".pi/agent/extensions/memo.js", CODEX_RULES])
def test_a_file_that_the_owner_has_deleted_is_not_made_again(old, file):
    old.ok("setup", "--upgrade")
    (old.path / file).unlink()
    assert MISSING in old.ok("setup", "all")
    assert not (old.path / file).exists()


def test_an_upgrade_adds_no_prompt_to_a_set_up_with_no_record(old):
    for name in (".claude/CLAUDE.md", "AGENTS.md"):
        write_file(old.path / name, "Be brief.\n")
    old.ok("setup", "--upgrade")
    assert (old.path / ".claude/CLAUDE.md").read_text() == "Be brief.\n"
    assert (old.path / "AGENTS.md").read_text() == "Be brief.\n"


def test_a_hook_that_runs_a_second_command_is_the_owners(new):
    new.ok("setup", "claude")
    own = [{"hooks": [{"type": "command", "command": f"{new.tool[0]} hook --agent claude | tee log"}]}]
    set_json(new.path / SETTINGS["claude"], "hooks.SessionStart", own)
    new.ok("setup", "claude", "--remove")
    assert json_at(new.path / SETTINGS["claude"], "hooks") == {"SessionStart": own}


def test_adding_mcp_later_tells_the_permission_hook(new):
    new.ok("setup", "copilot")
    assert "default" not in new.ok("setup", "copilot", "--mcp")
    assert "--mcp" in (new.path / ".copilot/hooks/memo.json").read_text()


@pytest.mark.parametrize("name", ["last rule", "prompt"])
def test_an_edit_stands_after_its_file_has_become_a_link(new, name):
    edit = {**EDITS, **TEXT_EDITS}[name]
    new.ok("setup", edit.agent)
    edit.make(new)
    real = (new.path / edit.file).rename(new.path / "dotfile")
    (new.path / edit.file).symlink_to(real)
    assert re.search(edit.line, new.ok("setup", "--upgrade"))
    assert not edit.is_undone(new)


@pytest.mark.parametrize("spelling", ["~", "$HOME"])
def test_hooks_that_the_owner_has_spelled_from_the_home_folder_are_still_ours(old, spelling):
    path = old.path / SETTINGS["codex"]
    text = path.read_text().replace(str(old.path), spelling)
    write_file(path, text)
    old.ok("setup", "codex")
    assert path.read_text() == text
    old.ok("setup", "codex", "--remove")
    assert not path.exists()


def test_an_option_taken_out_of_the_mcp_server_stays_out(new):
    new.ok("setup", "gemini", "--mcp")
    set_json(new.path / SETTINGS["gemini"], "mcpServers.memo.trust", None)
    assert DIFFERENT in new.ok("setup", "gemini", "--mcp")
    assert json_at(new.path / SETTINGS["gemini"], "mcpServers.memo.trust") is None


def test_remove_takes_out_the_permission_of_an_mcp_server_that_is_gone(new):
    new.ok("setup", "claude", "--mcp")
    (new.path / ".claude.json").unlink()
    new.ok("setup", "claude", "--remove")
    assert agents_files(new) == {}


def test_keys_in_another_order_are_no_edit(new):
    new.ok("setup", "claude")
    path = new.path / SETTINGS["claude"]
    write_file(path, json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert DIFFERENT not in new.ok("setup", "claude")


def test_many_entries_of_one_list_are_counted_so_that_the_other_names_show(new):
    new.ok("setup", "claude")
    set_json(new.path / SETTINGS["claude"], "sandbox", None)
    write_file(new.path / ".claude/CLAUDE.md", "Be brief.\n")
    assert re.search(r"out: \d+ of sandbox.excludedCommands, the instructions\n", new.ok("setup", "claude"))
