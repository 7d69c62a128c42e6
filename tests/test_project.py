"""A memory for each repository."""

import pytest


def repository(home, name):
    home.cwd = home.path / name
    home.cwd.mkdir(parents=True)
    home.git("init"), home.git("commit", "--allow-empty", "-m", "start")
    home.ok("init", "--project")
    return home.cwd


@pytest.fixture
def project(home):
    home.ok("note", "--pin", "a global rule"), home.ok("note", "a global fact")
    repository(home, "app")
    home.ok("note", "a project fact")
    return home


def test_worktrees_subfolders_and_a_rename_share_the_store_and_a_clone_does_not(project):
    home, app = project, project.cwd
    home.git("worktree", "add", "../tree"), home.git("clone", ".", "../clone")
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
        repository(home, name)
        assert home.ok("note", name) == "Saved as #0.\n"


def test_wake_adds_the_global_pins_without_starting_git(project):
    lines = project.spawn("wake", PATH="/nonexistent").out.splitlines()
    assert lines == [
        "Pinned #g0 2026-03-01 a global rule",
        "#g0 2026-03-01 [pinned above]",
        "#g1 2026-03-01 a global fact",
        "#0 2026-03-01 a project fact",
        "You are awake.",
    ]


def test_global_reaches_the_global_store_and_stays_in_printed_commands(project):
    request = project.fill(13).ok("--global", "note", "the sixteenth")
    assert " --global nap " in request and project.follow(request).status == 0
    assert "0-15" in project.summaries() and "a global fact" in project.ok("show", "--global")


def test_memory_dir_overrides_both(project):
    project.env["MEMORY_DIR"] = str(project.other("elsewhere").fill(["elsewhere"]).store)
    assert project.texts() == ["elsewhere"] and "elsewhere" in project.ok("--global", "show")
    assert "MEMORY_DIR" in project.refused("init", "--project")


def test_project_needs_a_repository_and_a_pointer_that_stays_inside(project):
    (project.cwd / ".git/memo-store").write_text("../../elsewhere\n")
    assert "names no store" in project.refused("note", "x")
    project.cwd = project.path
    assert "not in a git repository" in project.refused("init", "--project")
