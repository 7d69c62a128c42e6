"""install.sh from a checkout and through real curl on loopback, and the wheel."""

import shutil
import sys
import zipfile

import pytest
from support import ROOT, Home, snapshot

SCRIPT = str(ROOT / "install.sh")


def pipe(home, url):
    return home.shell(f"curl -fsSL {url}/install.sh | sh -s -- {url}")


def test_from_a_checkout(bare_home):
    home = bare_home
    output = bare_home.install().out
    assert len(output.splitlines()) == 4
    assert "not on your PATH" in output
    assert output.endswith(" setup\n")
    assert {path.name for path in home.path.iterdir()} == {".optmem", ".local"}
    assert (home.path / ".optmem/lib/memo.py").read_bytes() == (ROOT / "memo").read_bytes()
    assert list((home.path / ".optmem/lib/__pycache__").iterdir())
    assert home.run(str(home.path / ".local/bin/memo"), "note", "one").out == "Saved as #0.\n"
    assert home.run(sys.executable, *home.tool, "note", "two").out == "Saved as #1.\n"
    assert home.shell(output.rpartition("agent: ")[2]).out.startswith("claude")


def test_through_a_pipe_over_an_older_tool_touching_no_memory(home, site):
    (home.path / ".optmem/memo").write_text("#!/usr/bin/env python3\nprint('an older tool')\n")
    before = snapshot(home.fill(5).store)
    assert pipe(home, site[1]).status == 0
    assert snapshot(home.store) == before
    assert "You are awake." in home.run(str(home.path / ".optmem/memo"), "wake").out


@pytest.mark.parametrize(
    "spoil",
    [
        lambda folder: (folder / "memo").unlink(),
        lambda folder: (folder / "memo").write_bytes((ROOT / "memo").read_bytes().partition(b"if __name__")[0]),
        lambda folder: (folder / "memo").write_text("<html>Sign in</html>"),
        lambda folder: (folder / "memo").write_text("broken(\n    sys.exit(main())\n"),
        lambda folder: (folder / "install.sh").write_bytes((ROOT / "install.sh").read_bytes()[:-200]),
    ],
)
def test_a_failed_or_cut_off_download_leaves_the_old_tool(installed, site, spoil):
    before = snapshot(installed.path)
    spoil(site[0])
    assert pipe(installed, site[1]).status != 0
    assert snapshot(installed.path) == before


def test_refusals_come_before_any_write(bare_home):
    assert "sh -s -- URL" in bare_home.run("sh", "-s", stdin=(ROOT / "install.sh").read_bytes()).err
    assert "Python 3.9" in bare_home.run("sh", SCRIPT, PYTHON="false").err
    for url in ("http://example.invalid", "http://localhost.invalid", "http://127.0.0.1:1@example.invalid"):
        assert "plain HTTP" in bare_home.run("/bin/sh", SCRIPT, url, PATH=only_grep(bare_home)).err
    assert not (bare_home.path / ".optmem").exists()


def only_grep(home):
    """A PATH without curl, so that nothing could be fetched even if the check failed."""
    folder = home.path / "tools"
    if not folder.exists():
        folder.mkdir()
        (folder / "grep").symlink_to(shutil.which("grep"))
    return str(folder)


def test_the_launcher_falls_back_to_python3(installed):
    launcher = installed.path / ".optmem/memo"
    launcher.write_text(launcher.read_text().replace("python='/", "python='/gone/"))
    (installed.path / "python3").symlink_to(sys.executable)
    assert "You are awake." in installed.spawn("wake", PATH=str(installed.path)).out


def test_a_taken_name_is_left_alone_and_uninstall_keeps_the_memories(bare_home):
    home, taken = bare_home, bare_home.path / ".local/bin/memo"
    taken.parent.mkdir(parents=True)
    taken.write_text("another program")
    assert "is taken" in home.install().out
    before = snapshot(home.fill(3).store)
    assert home.run("sh", SCRIPT, "--uninstall").status == 0
    assert taken.read_text() == "another program"
    assert snapshot(home.store) == before
    assert [path.name for path in (home.path / ".optmem").iterdir()] == ["memory"]


def test_the_wheel_gives_a_command_from_the_same_file(home):
    home.cwd = ROOT
    home.run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(home.path))
    (wheel,) = home.path.glob("*.whl")
    assert wheel.name.startswith("memo_agent_memory-")
    assert zipfile.ZipFile(wheel).read("memo.py") == (ROOT / "memo").read_bytes()
    home.cwd, target = home.path, home.path.parent / "site"
    home.run(sys.executable, "-m", "pip", "install", "--no-index", "--target", str(target), str(wheel))
    assert home.run(str(target / "bin/memo"), "note", "one", PYTHONPATH=str(target)).out == "Saved as #0.\n"


def test_an_update_with_nothing_to_upgrade_says_only_what_went_where(installed):
    assert [line.split()[0] for line in installed.install().out.splitlines()] == ["Installed", "Linked"]


@pytest.mark.parametrize("python3", ["exit 1", None])
def test_with_no_python_that_fits_it_says_one_line_and_stays_while_hooks_call_it(installed, python3):
    installed.spawn("setup", "claude")
    launcher = installed.path / ".optmem/memo"
    launcher.write_text(launcher.read_text().replace("python='/", "python='/gone/"))
    tools = only_grep(installed)
    if python3:
        (installed.path / "tools/python3").write_text(f"#!/bin/sh\n{python3}\n")
        (installed.path / "tools/python3").chmod(0o755)
    for result in (installed.spawn("wake", PATH=tools), installed.run("/bin/sh", SCRIPT, "--uninstall", PATH=tools)):
        assert result.status == 1
        assert result.err.count("\n") == 1
    assert launcher.exists()


def test_uninstall_keeps_the_tool_while_a_file_that_calls_it_cannot_be_edited(installed):
    installed.spawn("setup", "claude")
    settings = installed.path / ".claude/settings.json"
    settings.write_text("// mine\n" + settings.read_text())
    assert "still call it" in installed.run("sh", SCRIPT, "--uninstall").err
    assert installed.spawn("wake").status == 0


def test_the_launcher_names_the_interpreter_outside_a_virtual_environment(bare_home):
    bare_home.run(sys.executable, "-m", "venv", "--without-pip", "--copies", "scratch-venv")
    assert bare_home.run("sh", SCRIPT, PYTHON=str(bare_home.path / "scratch-venv/bin/python")).status == 0
    assert "scratch-venv" not in (bare_home.path / ".optmem/memo").read_text()


@pytest.mark.parametrize("by_curl", [False, True])
def test_the_way_to_uninstall_that_it_prints_works(bare_home, site, by_curl):
    output = (pipe(bare_home, site[1]) if by_curl else bare_home.install()).out
    assert bare_home.shell(output.partition("keep the notes: ")[2].splitlines()[0]).status == 0
    assert not (bare_home.path / ".optmem/memo").exists()


def test_in_a_copied_home_the_link_leads_to_the_copys_tool(installed):
    copy = Home(shutil.copytree(installed.path, installed.path.parent / "copy", symlinks=True))
    copy.install()
    assert (copy.path / ".local/bin/memo").readlink() == copy.path / ".optmem/memo"
