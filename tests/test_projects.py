"""A memory for each repository."""

import os
import re
import shutil

import pytest
from support import Home, asked, clone_of, covered, memo, project_folder, snapshot, stores_of


def start(home):
    """A session's start, through the hook that setup installs."""
    return home.hook("--agent", "claude", "--projects", source="startup")


def fill_project(home, texts):
    (folder,) = stores_of(home)
    return Home(home.path, folder).fill(texts)


def test_worktrees_subfolders_and_a_rename_share_the_store_and_a_clone_does_not(in_app):
    home, app = in_app, in_app.cwd
    home.git("worktree", "add", "../tree")
    home.git("clone", ".", "../clone")
    (app / "src/deep").mkdir(parents=True)
    for folder in (home.path / "tree", app / "src/deep"):
        home.cwd = folder
        assert home.texts() == ["a project fact"]
    home.cwd = app.rename(home.path / "renamed")
    home.ok("init", "--project")
    assert home.texts() == ["a project fact"]
    home.cwd = home.path / "clone"
    assert home.texts()[1] == "a global fact"


def test_repositories_with_like_names_are_separate(home):
    for name in ("a/app", "b/app", "前端", "后端"):
        project_folder(home, name)
        assert home.ok("note", name) == "Saved as #0.\n"


def test_wake_adds_the_global_pins_without_starting_git(in_app):
    lines = in_app.spawn("wake", PATH="/nonexistent").out.splitlines()
    assert lines == [
        "Pinned #g0 2026-03-01 a global rule",
        "#g1 2026-03-01 a global fact",
        "#0 2026-03-01 a project fact",
        "You are awake.",
    ]


def test_global_reaches_the_global_store_and_stays_in_printed_commands(in_app):
    request = in_app.fill(13).ok("--global", "note", "the sixteenth")
    assert " --global nap " in request
    assert in_app.follow(request).status == 0
    assert "0-15" in in_app.summaries()
    assert "a global fact" in in_app.ok("show", "--global")


def test_memory_dir_overrides_both(in_app):
    in_app.env["MEMORY_DIR"] = str(in_app.other("elsewhere").fill(["elsewhere"]).store)
    assert in_app.texts() == ["elsewhere"]
    assert "elsewhere" in in_app.ok("--global", "show")
    assert "MEMORY_DIR" in in_app.refused("init", "--project")


def test_project_needs_a_repository_and_a_pointer_that_stays_inside(in_app):
    (in_app.cwd / ".git/memo-store").write_text("../../elsewhere\n")
    assert "names no memory" in in_app.refused("note", "x")
    in_app.cwd = in_app.path
    assert "can't be a project" in in_app.refused("init", "--project")


def test_the_hook_gives_each_repository_its_own_store_and_shows_no_others(home):
    home.ok("note", "a global fact")
    for name in ("shop", "blog"):
        home.repository(name)
        assert "#g0 2026-03-01 a global fact" in start(home)
        assert "shop fact" not in start(home)
        assert home.ok("note", f"{name} fact") == "Saved as #0.\n"
    assert "blog fact" in start(home)
    assert "shop" not in start(home) + home.ok("search", "fact") + home.ok("recall", "fact")


def test_no_store_is_started_with_one_memory_at_home_or_by_other_commands(home):
    home.ok("setup", "claude", "--one-memory")
    assert "--projects" not in (home.path / ".claude/settings.json").read_text()
    home.git("init")
    start(home)
    home.repository("shop")
    home.hook("--agent", "claude")
    home.ok("note", "x")
    home.wake()
    assert stores_of(home) == []


@pytest.mark.parametrize(
    "origin",
    ["https://jo:pw@Host.example/team/shop.git/", "ssh://git@host.example:22/team/shop", "host.example:team/shop"],
)
def test_another_clone_of_an_origin_finds_the_same_store(home, origin):
    home.repository("first", "git@host.example:team/shop.git")
    start(home)
    home.ok("note", "shared fact")
    home.repository("second", origin)
    assert "shared fact" in start(home)
    assert len(stores_of(home)) == 1
    assert home.ok("projects").startswith(
        "Project first (here): host.example/team/shop, 1 note, 2026-03-01 to 2026-03-01\n"
    )


def test_a_submodule_and_a_link_into_a_repository_use_its_store(in_app):
    home, app = in_app, in_app.cwd
    library = home.repository("library")
    home.cwd = app
    home.git("-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    (home.path / "link").symlink_to(app / "vendor")
    for folder in (app / "vendor", home.path / "link"):
        home.cwd = folder
        assert "a project fact" in start(home)
        assert len(stores_of(home)) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda home: (home.cwd / ".git/memo-store").write_text("\0"), lambda home: shutil.rmtree(stores_of(home)[0])],
)
def test_a_damaged_pointer_or_a_deleted_store_is_one_line_and_no_note_goes_astray(in_app, damage):
    damage(in_app)
    problem, *past = start(in_app).splitlines()
    assert problem.startswith("memo: ")
    assert "init --project" in problem
    assert "#g1 2026-03-01 a global fact" in past
    assert "init --project" in in_app.refused("note", "x")
    in_app.ok("init", "--project")
    assert in_app.ok("note", "x").startswith("Saved as #")
    assert "x" not in in_app.standing("--global")


def test_a_repository_that_cannot_be_written_to_sends_no_note_to_the_global_memory(home, monkeypatch):
    home.ok("setup", "claude")
    home.repository("shop")
    replace = os.replace

    def read_only(source, target):
        if ".git" in target:
            raise OSError(30, "Read-only file system", target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", read_only)
    context = memo.Context(home.tool, home.env, str(home.cwd), memo.shell_phrase)
    problem = memo.answer_event(context, memo.Event(memo.Dialect(), {}, {})).splitlines()[0]
    assert "Read-only" in problem
    assert "only --global notes work" in problem
    assert "Read-only" in home.refused("note", "x")
    assert stores_of(home) == []


def test_detach_deletes_nothing_and_the_hook_respects_it(in_app):
    in_app.ok("projects", "--detach")
    assert "a project fact" not in start(in_app)
    assert in_app.ok("note", "x") == "Saved as #2.\n"
    in_app.ok("init", "--project")
    assert in_app.texts() == ["a project fact"]


@pytest.mark.parametrize(("everywhere", "own", "shares"), [(500, 500, (24, 72)), (500, 3, (93, 3)), (3, 500, (3, 93))])
def test_the_global_store_gets_a_quarter_and_each_gets_what_the_other_leaves(home, everywhere, own, shares):
    project_folder(home.fill(everywhere), "app")
    fill_project(home, own)
    woken = home.wake()
    assert covered(woken) == list(range(own))
    assert woken.index("#g0") < woken.index("\n#0")
    assert (len(re.findall(r"(?m)^#g\d", woken)), len(re.findall(r"(?m)^#\d", woken))) == pytest.approx(shares, abs=1)


def test_paging_loses_no_line_of_either_store(home):
    project_folder(home.fill(300), "app")
    fill_project(home, 200)
    home.ok("config", "PART_LINES=10")
    serial = iter(range(1000))
    woken = "".join(
        home.wake_parts(lambda: [home.ok(*scope, "note", f"n{next(serial)}") for scope in ([], ["--global"])])
    )
    assert covered(woken) == list(range(200))
    assert covered(re.sub(r"(?m)^#(?!g).*", "", woken).replace("#g", "#")) == list(range(300))


def test_global_summaries_are_asked_for_from_a_project_with_g_ids(home):
    project_folder(home.fill(400), "app")
    request = home.wake().partition("You are awake.\n")[2]
    assert request.startswith("Compress memories #g")
    assert asked(request)[0].startswith("g")
    assert home.follow(request).status == 0
    home.settle()
    assert "not summarised" not in home.wake()
    assert home.ok("zoom", "g0-31").startswith("#g0-15 ")


def test_a_plain_id_is_the_projects_and_a_g_id_the_global_stores(in_app):
    assert (
        in_app.ok("note", "--replaces", "g0", "a new rule") == "Saved as #g2.\nReplaced #g0 2026-03-01 a global rule\n"
    )
    assert "both memories" in in_app.refused("note", "--replaces", "g1", "--replaces", "0", "x")
    assert in_app.ok("show", "g2", "0").splitlines() == [
        "#g2 2026-03-01 [pin, replaces #g0] a new rule",
        "#0 2026-03-01 a project fact",
    ]
    in_app.ok("unpin", "g2")
    in_app.ok("retire", "g1")
    in_app.ok("pin", "0")
    assert (in_app.standing("--global"), in_app.standing()) == (["a new rule"], ["*a project fact"])
    assert in_app.ok("--global", "note", "more") == "Saved as #g5.\n"


def test_recall_pages_through_both_stores(in_app):
    in_app.fill(20)
    fill_project(in_app, 20)
    in_app.ok("config", "PART_LINES=9")
    output = in_app.ok("recall", "fact number")
    names = []
    while names.extend(re.findall(r"(?m)^#(g?\d+) ", output)) or "Run: " in output:
        output = in_app.follow(output).out
    assert sorted(names) == sorted([*(f"g{id}" for id in range(2, 22)), *map(str, range(1, 21))])


def test_move_splits_an_old_log_and_a_repeat_finishes_the_job(home):
    home.fill(["shop: old", "blog: theirs", "[replaces #0] shop: new", "[pin] shop: rule", "likes shop: talk"])
    project_folder(home, "shop")
    before = snapshot(home.path / ".optmem")
    log = home.log.read_bytes()
    assert "Would move 2 notes" in home.ok("move", "--matching", "^shop:", "--dry-run")
    assert snapshot(home.path / ".optmem") == before
    home.today = "2026-04-01"
    for _ in range(2):  # the second time as after a crash between the two stores
        home.log.write_bytes(log)
        home.ok("move", "--matching", "^shop:")
        assert home.ok("show") == "#0 2026-03-01 shop: new\n#1 2026-03-01 [pin] shop: rule\n"
        assert home.standing("--global") == ["blog: theirs", "likes shop: talk"]
    home.ok("move", "0")
    home.ok("move", "g7")  # back again, where the retired copy does not count as moved
    assert home.standing() == ["*shop: rule", "shop: new"]
    project_folder(home, "blog")
    assert "shop: rule" not in home.wake() + home.ok("recall", "shop") + home.ok("search", "shop rule")


def test_the_global_log_does_not_name_the_project_that_a_note_was_moved_to(in_app):
    in_app.ok("move", "g1")
    assert "app" not in in_app.log.read_text()


def test_a_project_inherits_the_global_settings_until_it_sets_its_own(in_app):
    in_app.ok("--global", "config", "ENTRY_CHARS=10")
    assert "limit 10" in in_app.refused("note", "x" * 11)
    in_app.ok("config", "ENTRY_CHARS=20")
    in_app.ok("note", "x" * 11)


def test_a_note_from_outside_any_project_says_where_it_went(in_app):
    in_app.cwd = in_app.path
    assert "global memory" in in_app.ok("note", "x")
    assert "global memory" not in in_app.ok("--global", "note", "y")


@pytest.mark.parametrize("content", [b"gitdir: /nonexistent/shop/.git/worktrees/a\n", b"gitdir: \0\0\0"])
def test_a_worktree_that_has_lost_its_repository_says_so_and_creates_nothing(home, content):
    home.cwd = home.path / "worktree"
    home.cwd.mkdir()
    (home.cwd / ".git").write_bytes(content.replace(b"/nonexistent", bytes(home.path)))
    assert "leads to no repository" in home.event(source="startup").splitlines()[0]
    assert "leads to no repository" in home.refused("init", "--project")
    assert sorted(path.name for path in home.path.iterdir()) == [".optmem", "worktree"]


def test_a_checkout_mounted_under_another_home_gets_a_store_there_and_keeps_the_hosts(in_app):
    container = in_app.machine("container")
    container.cwd = in_app.cwd
    assert container.event(source="startup").startswith("memo: This checkout's notes were saved under another")
    container.ok("note", "in the container")
    assert container.standing() == ["in the container"]
    assert in_app.standing() == ["a project fact"]


def test_a_session_that_moves_to_another_repository_gets_its_past_once(in_app):
    app = in_app.cwd
    assert "a project fact" not in clone_of(in_app, "blog", None)
    in_app.cwd = app
    moved = in_app.event(prompt="go on", session_id="blog")
    assert "plain ids have changed" in moved
    assert "a project fact" in moved
    assert "a global fact" not in moved
    assert in_app.event(prompt="go on", session_id="blog") == ""
    in_app.repository("new")
    assert "No memories yet." in in_app.event(prompt="go on", session_id="blog")


def test_the_next_tool_call_tells_of_a_move_before_anything_is_recalled_and_gives_no_past_twice(in_app):
    app = in_app.cwd
    in_app.ok("setup", "claude", "--mcp")
    in_app.event(source="startup")
    in_app.repository("lib")
    event = {
        "hook_event_name": "PostToolUse",
        "session_id": "one",
        "tool_name": "Bash",
        "tool_response": "a global fact",
    }
    moved = in_app.hook("--agent", "claude", "--tool", **event)
    assert moved.startswith(
        "You are in another folder, so plain ids have changed: they are now those of the project lib."
    )
    assert "MCP tools stay" in moved
    assert "Recalled" not in moved
    in_app.cwd = app
    back = in_app.hook("--agent", "claude", "--tool", **event)
    assert "those of the project app" in back
    assert "a project fact" not in back


def test_a_subagent_is_told_of_a_move_too(in_app):
    in_app.reads("a.py", "pass", agent_id="helper")
    project_folder(in_app, "lib")
    assert "plain ids have changed" in in_app.reads("a.py", "pass", agent_id="helper")
