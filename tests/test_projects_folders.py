"""One rule says which memory a folder has, for every command and hook, in git or outside it."""

import shutil

import pytest
from support import SHOP, go_to, project, session_in, snapshot, stores_of


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "pi"])
@pytest.mark.parametrize("words", [["note", "uses pnpm"], ["import", "CLAUDE.md"]])
def test_a_write_before_the_first_session_goes_to_the_project(home, agent, words):
    home.ok("setup", agent)
    (home.repository("shop", SHOP) / "CLAUDE.md").write_text("- uses pnpm\n")
    home.ok(*words)
    assert home.standing("--global") == []
    assert "#0 2026-03-01 uses pnpm" in home.event(source="startup")


def test_a_set_up_in_a_folder_that_a_variable_named_counts_without_that_variable(home):
    home.env["CODEX_HOME"] = str(home.path / "elsewhere")
    home.ok("setup", "codex")
    del home.env["CODEX_HOME"]
    home.repository("shop")
    home.ok("note", "x")
    assert home.standing("--global") == []


def test_someone_who_never_ran_setup_keeps_one_memory(home):
    home.repository("shop")
    assert "the settings of the global memory" in home.ok("config", "WAKE_LINES=9")
    home.ok("note", "x")
    assert stores_of(home) == []


def test_a_reader_before_the_first_session_sees_global_ids_and_writes_nothing(set_up):
    set_up.ok("note", "likes tabs")
    (set_up.repository("shop") / "CLAUDE.md").write_text("- uses pnpm\n")
    before = snapshot(set_up.path)
    assert set_up.wake().startswith("#g0 ")
    assert "They would go to the project shop." in set_up.ok("import", "--dry-run", "CLAUDE.md")
    for words in (["check", "--all"], ["doctor"], ["config"], ["search", "tabs"], ["nap"], ["projects"]):
        set_up.ok(*words)
    assert snapshot(set_up.path) == before
    assert stores_of(set_up) == []


def test_a_reader_finds_the_store_that_a_sync_has_brought(home, laptop, place):
    project(home, "shop", SHOP).ok("note", "uses pnpm")
    home.ok("sync", place)
    laptop.ok("setup", "claude")
    laptop.ok("sync", place)
    laptop.repository("clone", SHOP)
    assert "uses pnpm" in laptop.ok("search", "pnpm")


def test_config_in_a_folder_that_has_had_no_session_says_that_it_is_no_project(set_up):
    assert "no project yet" not in set_up.ok("config", "WAKE_LINES=9")
    assert "the global memory.\nThis folder is no project yet." in go_to(set_up, "acme").ok("config", "WAKE_LINES=9")


def test_a_plain_folder_is_a_project_once_a_session_starts_there(set_up):
    session_in(set_up, "clients/acme")
    go_to(set_up, "clients/acme/docs").ok("note", "acme pays late")
    assert "pays late" not in session_in(set_up, "clients/other") + session_in(set_up, "")
    assert "acme pays late" in session_in(set_up, "clients/acme")
    assert snapshot(set_up.path / "clients") == {}
    assert "notes of their own: acme." in session_in(set_up, "clients")


def test_a_session_gets_its_own_folders_store_and_names_one_above_but_a_compaction_starts_none(set_up):
    session_in(set_up, "acme")
    set_up.ok("note", "acme pays late")
    assert "pays late" in session_in(set_up, "acme/docs", source="compact")
    inner = session_in(set_up, "acme/docs")
    assert "pays late" not in inner
    assert f"notes of their own: {set_up.path}/acme." in inner


@pytest.mark.parametrize("path", ["", "..", "temporary"])
def test_the_home_folder_those_above_it_and_the_temporary_one_are_no_projects(set_up, path):
    set_up.env["TMPDIR"] = str(set_up.path / "temporary")
    session_in(set_up, path)
    assert stores_of(set_up) == []


def test_a_plain_folder_under_a_repository_of_dotfiles_is_a_project(set_up):
    set_up.git("init")
    session_in(set_up, "acme")
    set_up.ok("note", "x")
    assert set_up.standing("--global") == []


def test_a_renamed_folder_finds_its_notes_by_use_and_can_be_detached(set_up):
    for path in ("clients", "clients/acme"):
        go_to(set_up, path).ok("init", "--project")
        set_up.ok("note", f"a fact of {path}")
    set_up.cwd = set_up.cwd.rename(set_up.path / "clients/apex")
    set_up.ok("projects", "--use", "acme")
    assert set_up.standing() == ["a fact of clients/acme"]
    set_up.ok("projects", "--detach")
    assert "a fact of" not in session_in(set_up, "clients/apex")
    assert go_to(set_up, "clients").standing() == ["a fact of clients"]


@pytest.mark.parametrize("origin", [None, SHOP])
def test_a_folders_notes_follow_it_into_git_init_but_not_into_a_clone(set_up, origin):
    session_in(set_up, "shop")
    set_up.ok("note", "uses pnpm")
    shutil.rmtree(set_up.cwd)
    set_up.repository("shop", origin)
    assert set_up.standing() == ([] if origin else ["uses pnpm"])
    start = set_up.event(source="startup")
    assert ("#0 2026-03-01 uses pnpm" in start) == (origin is None)
    assert ("projects --use shop-" in start) == (origin is not None)


def test_a_store_with_no_notes_is_not_published_and_is_listed_only_where_it_is_in_use(set_up, place):
    for name in ("scratch1", "scratch2"):
        set_up.repository(name)
        set_up.event(source="startup")
    set_up.ok("sync", place)
    assert list(place.glob("machines/*/scratch*")) == []
    assert set_up.ok("projects").count("Project ") == 1
    assert "Project scratch2 (here)" in set_up.ok("projects")


def test_projects_counts_the_notes_that_stand_as_the_start_does(home):
    project(home, "shop").ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    assert "no origin, 1 note, " in home.ok("projects")
