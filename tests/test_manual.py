"""A newcomer follows the README in an empty home. Each command is taken from it, and run word for word."""

import json
import os
import re
import shlex
import shutil
import sys

import pytest
from support import ROOT, SHOP, Home, add_to_session, holders, learn_words, memo, turn

README = (ROOT / "README.md").read_text(encoding="utf-8")
SECTIONS = dict(zip(re.findall(r"(?m)^##? (.*)", README), re.split(r"(?m)^##? .*", README)[1:]))
WAYS = dict(re.findall(r"(?m)^\| (A .*?) \| `(.*)` \|", SECTIONS["Install"]))


def recipe(section):
    """The lines of a section's shell code, comments and all."""
    return re.search(r"(?s)```sh\n(.*?)\n```", SECTIONS[section])[1].splitlines()


def run(home, *lines, **options):
    """Gives what the last line printed."""
    for line in lines:
        result = home.shell(line, **options)
        assert result.status == 0, (line, result.err)
    return result.out


def with_path(home):
    home.env["PATH"] = f"{home.path}/.local/bin:{home.env['PATH']}"
    return home


def newcomer(home):
    """Follow the first screen, and go into a fresh clone that has had no session."""
    with_path(home).cwd = ROOT
    run(home, *recipe("memo"))
    home.repository("shop", SHOP)
    return home


@pytest.fixture
def user(bare_home):
    return newcomer(bare_home)


def hook(home, event, **fields):
    """The reply of a hook as Claude Code's settings have it."""
    command = json.loads((home.path / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
    fields = {"hook_event_name": event, "session_id": "one", "cwd": str(home.cwd), **fields}
    reply = run(home, command, stdin=json.dumps(fields).encode())
    home.wait_for_job()
    return json.loads(reply or "{}")


def past_in_another_project(home):
    home.repository("blog")
    return str(hook(home, "SessionStart", session_id="two"))


@pytest.fixture
def checkout(tmp_path):
    """The project's files as a repository of their own."""
    home = Home(tmp_path / "checkout")
    for name in ("memo", "install.sh", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, home.path)
    home.git("init")
    home.commit("2026-01-01", {})
    return home


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_install_leads_to_a_session_that_learns_and_remembers(bare_home, checkout, site, way):
    home = with_path(bare_home)
    line = WAYS[way].replace("\\|", "|")
    if line.startswith("pip"):  # offline, so with this environment's pip and build tools
        checkout.run(sys.executable, "-m", "hatchling", "build", "-t", "wheel")
        (wheel,) = checkout.path.glob("dist/*.whl")
        line = line.replace("WHEEL", shlex.quote(str(wheel))).replace("URL", checkout.path.as_uri())
        line = f"{shlex.quote(sys.executable)} -m {line} --no-index --no-build-isolation --target ~/.local"
        home.env["PYTHONPATH"] = str(home.path / ".local")
    home.cwd = checkout.path
    run(home, line.replace("URL", site[1]), "memo setup claude")
    add_to_session(home.path, "old", turn(home.repository("shop"), "2026-01-05T12:00:00Z", "prices are in cents"))
    assert "learn from our past sessions" in hook(home, "SessionStart")["systemMessage"]
    step = run(home, "memo learn").rpartition("Run: ")[2]
    run(home, step.replace("<your line>", "prices are in cents"))
    assert "#0 2026-01-05 prices are in cents" in str(hook(home, "SessionStart", session_id="two"))


def test_the_habits_on_the_first_screen_are_what_a_session_starts_with(user):
    pins = re.search(r"(?s)```text\n(.*?)\n```", SECTIONS["memo"])[1]
    for day in (1, 2, 3):
        add_to_session(user.path, f"old-{day}", turn(user.cwd, f"2026-01-0{day}T12:00:00Z", "and a test?"))
    habits = user.ok(*learn_words(user.ok("learn")))
    user.ok(*learn_words(habits, *(f"[pin] {line.split(' ', 3)[3]}" for line in pins.splitlines())))
    assert pins in hook(user, "SessionStart")["hookSpecificOutput"]["additionalContext"]


def test_the_lines_that_the_user_sees_are_real(user):
    start, saved, recalled = re.search(r"(?s)```text\n(.*?)\n```", SECTIONS["What you see"])[1].splitlines()
    user.commit("2025-01-10", {"fees.py": "def ship_fee(kilos):\n    return 4 * kilos\n", "setup.py": ""})
    notes = ["setup.py has " + word for word in ("a", "b", "c")] + [f"note {number}" for number in range(209)]
    run(user.fill(14), "memo import -", stdin="".join(f"2025-01-10 {text}\n" for text in notes).encode())
    user.commit("2025-06-01", {"setup.py": None})
    run(user, "memo check")
    assert hook(user, "SessionStart")["systemMessage"] == start
    command = "memo note 'ship_fee charges a flat rate for each kilo'"
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": run(user, command)}
    assert hook(user, "PostToolUse", **call) == {"systemMessage": saved}
    read = {"tool_name": "Read", "tool_response": "def ship_fee(kilos):", "session_id": "two"}
    assert hook(user, "PostToolUse", **read)["systemMessage"] == recalled


def test_start_full_fills_this_project_and_no_other(user):
    user.commit(
        "2026-01-01", {"docs/bugs.md": "Uploads hang at night.\n", "docs/rules.md": "- deploy with make ship\n"}
    )
    learn, dry_run, save = recipe("Start full")
    assert "Uploads hang at night." in run(user, learn)
    assert "make ship" in run(user, dry_run)
    assert user.standing() == []
    run(user, save)
    assert user.standing() == ["deploy with make ship"]
    assert "make ship" not in past_in_another_project(user)


def test_keep_it_true(user):
    run(user, *(f"memo note '{text}'" for text in ("the port is 3000", "uses pnpm", "the door code is 4711")))
    typed, terminal = os.openpty()
    os.write(typed, b"y\n")
    run(user, *recipe("Keep it true"), stdin=terminal)
    assert user.standing() == ["*never push to main", "the port is 4000", "uses pnpm"]
    assert holders("4711", user.path / ".optmem") == []


def test_projects(user):
    run(user, "memo --global note 'shop: uses pnpm'")
    save, move, listing, use, one_memory = recipe("Projects")
    assert "Project shop (here)" in run(user, save, move, listing)
    user.repository("fork", "host.example:jo/shop")
    run(user, use, one_memory)
    assert user.standing() == ["shop: uses pnpm"]
    user.repository("new")
    assert user.standing() == ["prefers tabs"]


def test_sync_carries_all_but_a_private_project_from_either_machine(user):
    place = user.path / "Dropbox/memo"
    place.mkdir(parents=True)
    laptop = newcomer(Home(user.path.parent / "laptop"))
    (laptop.path / "Dropbox").symlink_to(place.parent)
    for machine in (user, laptop):
        run(machine, *recipe("Sync between machines"))
    run(user, *recipe("Keep something private"))
    for machine in (user, laptop):
        run(machine, "memo note 'a confidential fact'", f"memo --global note 'seen on {machine.path.name[-3:]}'")
        run(machine, "memo sync")
        hook(machine, "SessionStart")
    assert laptop.standing("--global") == ["seen on ome", "seen on top"]
    assert holders("confidential", place) == []


def test_a_new_laptop_gets_the_private_projects_and_keeps_them_private(user):
    run(user, *recipe("Keep something private"), "memo note 'a confidential fact'")
    laptop = with_path(Home(user.path.parent / "laptop"))
    (laptop.path / "old-laptop").symlink_to(user.path)
    laptop.cwd = ROOT
    run(laptop, *recipe("Move to a new laptop"))
    laptop.repository("shop", SHOP)
    assert "a confidential fact" in str(hook(laptop, "SessionStart"))
    assert "PRIVATE      = on" in run(laptop, "memo config")


def test_a_team_gets_this_project_and_nothing_else(user):
    join, who_added = recipe("Share with a team")
    run(user, "memo --global note 'prefers tabs'", "memo note 'uses pnpm'", join)
    user.commit("2026-01-01", {})
    teammate = newcomer(Home(user.path.parent / "teammate"))
    teammate.git("pull", "--allow-unrelated-histories", "--no-rebase", "--no-edit", user.cwd, "main")
    assert "Author: test" in run(teammate, join, who_added)
    assert teammate.standing() == ["uses pnpm"]
    assert holders("tabs", user.cwd) == []


def test_every_recipe_has_a_test_and_every_command_in_the_prose_exists():
    tested = set(re.findall(r'recipe\("(.*?)"\)', (ROOT / "tests/test_manual.py").read_text()))
    assert {name for name, text in SECTIONS.items() if "```sh" in text} == tested
    for words in (shlex.split(line) for line in re.findall(r"`memo (?!--help)([^`]+)`", README)):
        assert memo.parse(words)[0].name == words[0]


def test_the_manual_stays_short():
    assert len(README.split()) <= 2300
