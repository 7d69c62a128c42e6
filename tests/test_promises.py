"""What a release wrote and said, as `record_format.py` recorded it, holds in this one."""

import json
import re

import pytest
from support import FIXTURES, snapshot

RELEASE = FIXTURES / "format-1"
FIXED_PHRASE = re.compile(
    r" *#\d.*|Pinned #.*|Saved as #\d+\.|Compress memories #\d+-\d+|Run: .*|\d+-\d+ (saved|is already settled)\."
    r"|Nothing left to compress\.|Not awake yet\..*|You are awake\.|No memories yet\.|No match\.|\d+ match(es)?\."
    r"|No memory at \S+"
)


def undated(line):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", line)


@pytest.fixture
def plain_home(bare_home):
    """An installed home whose path needs no quotes, like the recorded one, in a folder `shop`."""
    home = type(bare_home)(bare_home.path.parent / "user")
    home.install()
    home.env["PATH"] = f"{home.path}/.local/bin:{home.env['PATH']}"
    home.cwd = home.path / "shop"
    home.cwd.mkdir()
    return home


@pytest.fixture
def released(plain_home):
    """The recorded home, with today's tool installed over the release's."""
    home = plain_home
    for path in (RELEASE / "home").rglob("*"):
        if path.is_file():
            copy = home.path / str(path.relative_to(RELEASE / "home")).replace("dot-", ".")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes().replace(b"@HOME@", bytes(home.path)))
    home.git("init")
    (home.cwd / ".git/memo-store").write_bytes((RELEASE / "memo-store").read_bytes())
    return home


def hook_command(home, file):
    return json.loads((home.path / file).read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def test_commands_keep_their_statuses_and_fixed_phrases(plain_home):
    for step in json.loads((RELEASE / "transcript.json").read_text(encoding="utf-8")):
        result = plain_home.shell(step["command"])
        assert result.status == step["status"], step["command"]
        lines = iter(undated(result.err + result.out).replace(str(plain_home.path), "@HOME@").splitlines())
        for phrase in filter(None, map(FIXED_PHRASE.match, step["output"])):
            assert any(line.startswith(undated(phrase[0])) for line in lines), (step["command"], phrase[0])


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_stores_open_whole_and_unchanged(released, scope):
    store = released.store if scope else next((released.path / ".optmem/projects").iterdir())
    before = snapshot(store)
    shown = released.spawn(*scope, "show", "--all").out
    assert [line.partition(" [replaced by")[0] for line in shown.splitlines()] == [
        line.rstrip() for line in before["LOG.txt"].decode().splitlines()
    ]
    assert "No faults." in released.spawn(*scope, "doctor").out
    assert snapshot(store) == before


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_summaries_and_pins_outlast_the_first_write(released, scope):
    before = released.spawn(*scope, "zoom", "0-15").out
    assert released.spawn(*scope, "note", "a new fact").err == ""
    assert released.spawn(*scope, "zoom", "0-15").out == before and "fillers" in before
    woken = undated(released.spawn(*scope, "wake").out)
    assert ("Pinned #1 DATE Never push to main" if scope else "Pinned #1 DATE shop: uses pnpm") in woken
    assert "3000" not in woken


@pytest.mark.parametrize("file", [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"])
def test_installed_hooks_give_the_past_and_start_no_project(released, file):
    event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(released.cwd)}
    assert "shop: uses pnpm" in released.shell(hook_command(released, file), stdin=json.dumps(event).encode()).out
    released.cwd = released.path / "other"
    released.cwd.mkdir()
    released.git("init")
    event["cwd"] = str(released.cwd)
    assert "short answers" in released.shell(hook_command(released, file), stdin=json.dumps(event).encode()).out
    assert released.spawn("note", "still global").out.startswith("Saved as #19.")


@pytest.mark.parametrize("upgrade", [False, True])
def test_a_released_set_up_is_upgraded_and_removed_whole(released, upgrade):
    for agent in ("claude", "codex", "gemini", "opencode", "pi") * upgrade:
        assert released.spawn("setup", agent).status == 0
    assert (released.path / ".claude/CLAUDE.md").read_text().count("## Memory") == 1
    assert len(json.loads((released.path / ".codex/hooks.json").read_text())["hooks"]["SessionStart"]) == 1
    for agent in ("claude", "codex", "gemini", "opencode", "pi"):
        released.spawn("setup", agent, "--remove")
    assert [name for name in snapshot(released.path) if not name.startswith((".optmem", ".local", "shop"))] == []
