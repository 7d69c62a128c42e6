"""How `setup` registers the MCP server with each agent."""

import json

import pytest
from support import snapshot, write_file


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
    path = write_file(home.path / file, json.dumps(own))
    home.ok("setup", agent, "--mcp")
    assert json.loads(path.read_text())[key] == {**own[key], "memo": entry}
    home.ok("setup", agent, "--remove")
    assert json.loads(path.read_text()) == own


def test_a_table_is_added_to_codex_config_and_what_codex_adds_later_stays(home):
    own, later = 'model = "x"\n\n[mcp_servers.other]\ncommand = "other"\n', '\n[hooks.state.a]\ntrusted_hash = "b"\n'
    home.tool = ["/opt/memo"]
    path = write_file(home.path / ".codex/config.toml", own)
    home.ok("setup", "codex", "--mcp")
    assert path.read_text().startswith(own + '\n[mcp_servers.memo]\ncommand = "/opt/memo"\nargs = ["mcp"]\n')
    write_file(path, path.read_text() + later)
    assert home.ok("setup", "codex", "--mcp").startswith("Nothing to change.")
    home.ok("setup", "codex", "--remove")
    assert path.read_text() == own + later


def test_another_server_called_memo_is_not_removed(home):
    own = json.dumps({"mcpServers": {"memo": {"command": "npx", "args": ["other"]}}})
    path = write_file(home.path / ".pi/agent/mcp.json", own)
    home.ok("setup", "pi")
    home.ok("setup", "pi", "--remove")
    assert path.read_text() == own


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
    path = write_file(home.path / ".codex/config.toml", CODEX_TABLE.replace("\n", newline))
    home.ok("setup", "codex", "--mcp")
    server = toml.loads(path.read_text())["mcp_servers"]["memo"]
    assert (server["command"], server["env_vars"]) == ("/opt/memo", ["MEMORY_DIR"])
    assert home.ok("setup", "codex", "--mcp").startswith("Nothing to change.")
    home.ok("setup", "codex", "--remove")
    assert toml.loads(path.read_text()) == {**toml.loads(CODEX_TABLE), "mcp_servers": {"other": {"command": "other"}}}
    assert path.read_text().count("# ") == 2


@pytest.mark.parametrize("option", ["--mcp", "--remove"])
@pytest.mark.parametrize("added", ['[mcp_servers.memo.env]\nA = "1"', "cwd = [\n[1]]"])
def test_our_table_is_left_alone_once_the_user_has_added_to_it(home, added, option):
    content = CODEX_TABLE.replace("# about the profile", added)
    path = write_file(home.path / ".codex/config.toml", content)
    result = home("setup", "codex", option)
    assert result.status == 1
    assert "can't be edited safely" in result.err
    assert path.read_text() == content


def test_a_value_that_the_user_has_changed_in_our_table_stays_when_the_program_moves(home):
    home.tool = ["/opt/memo"]
    path = write_file(home.path / ".codex/config.toml", CODEX_TABLE.replace("# about the profile", 'env_vars = ["A"]'))
    assert "differs from the default: the MCP server" in home.ok("setup", "codex")
    assert 'command = "/opt/memo"\nargs = ["mcp"]\nenv_vars = ["A"]\n' in path.read_text()


@pytest.mark.parametrize(
    "content", ["a = [1,\n", 'a = "open\n', "mcp_servers = {}\n", "[mcp_servers]\nmemo.args = []\n"]
)
def test_a_codex_config_that_cannot_be_edited_safely_is_left_with_the_lines_to_add(home, content):
    path = write_file(home.path / ".codex/config.toml", content)
    result = home("setup", "codex", "--mcp")
    assert result.status == 1
    assert "[mcp_servers.memo]\ncommand" in result.err
    assert path.read_text() == content


def test_claude_config_dir_at_its_usual_place_still_holds_the_mcp_file(home):
    home.env["CLAUDE_CONFIG_DIR"] = str(home.path / ".claude")
    home.ok("setup", "claude", "--mcp")
    assert "mcpServers" in (home.path / ".claude/.claude.json").read_text()
    assert not (home.path / ".claude.json").exists()
    del home.env["CLAUDE_CONFIG_DIR"]
    home.ok("setup", "all", "--remove")
    assert snapshot(home.path / ".claude") == {}
