"""The block that `setup` puts in the agents' instruction files."""

import pytest
from support import write_file


@pytest.mark.parametrize("own", ["# Mine\r\n\r\nBe brief.\r\n", "no last newline", "\ufeffwith a BOM\n\n\n"])
def test_an_instruction_file_keeps_its_link_mode_and_line_ends(home, own):
    real = write_file(home.path / "dotfiles/rules.md", own)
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
    path = write_file(home.path / ".claude/CLAUDE.md", f"## Memory\nRun `{program} wake` first.\n")
    assert "already has instructions" in home.ok("setup", "claude")
    assert path.read_text().count("## Memory") == 1


def test_a_new_file_does_not_hide_the_users_own(home):
    own = write_file(home.path / ".claude/CLAUDE.md", "Be brief.\n")
    assert "can hide" in home.ok("setup", "opencode")
    assert str(own) in (home.path / ".config/opencode/AGENTS.md").read_text()
    override = write_file(home.path / ".codex/AGENTS.override.md", "Mine.\n")
    home.ok("setup", "codex")
    assert "## Memory" in override.read_text()
    assert not override.with_name("AGENTS.md").exists()


@pytest.mark.parametrize(
    "share", [lambda link, real: link.symlink_to(real), lambda link, real: write_file(link, f"@{real}\n")]
)
def test_two_agents_that_share_an_instruction_file_get_one_block_until_both_are_removed(home, share):
    home.path = home.cwd = home.path.parent / "plain"
    home.env.update(CODEX_HOME=str(home.path / "codex"), CLAUDE_CONFIG_DIR=str(home.path / "claude"))
    real = write_file(home.path / "codex/AGENTS.md", "Be brief.\n")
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
    write_file(installed.path / "shop/CLAUDE.md", "Be brief.\n")
    installed.spawn("setup", "shop/AGENTS.md")
    text = (installed.path / "shop/AGENTS.md").read_text()
    assert "~/.optmem/memo note" in text
    assert "`CLAUDE.md`" in text
    assert installed.path.name not in text
