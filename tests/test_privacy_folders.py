"""A private plain folder covers the projects beneath it, and stays private under a new name."""

import pytest
from support import SHOP, go_to, is_in, is_private, project, session_in, snapshot, sync_all

GUESS = "This project starts private, as the private folder"


def folder_project(home, path):
    go_to(home, path).ok("init", "--project")
    return home


def hide(home, path):
    return go_to(home, path).ok("config", "PRIVATE=on")


def publishes_a_note(home, place):
    """Whether a note in the current folder reaches the place."""
    text = f"a note in {home.cwd.name}"
    home.ok("note", text)
    home.ok("sync", place)
    return is_in(place, text)


def test_a_folder_with_no_session_becomes_a_private_project(home, place):
    assert "Changed the settings of the project diary." in hide(home, "diary")
    assert not publishes_a_note(home, place)


@pytest.mark.parametrize("start", [folder_project, project])
def test_a_project_that_is_already_beneath_it_becomes_private(home, place, start):
    start(home, "client/docs")
    assert "The project docs lies in this folder, so it is private too." in hide(home, "client")
    assert not publishes_a_note(go_to(home, "client/docs"), place)


@pytest.mark.parametrize("origin", [None, SHOP])
def test_a_new_repository_beneath_it_is_private_and_its_start_says_why(set_up, origin):
    hide(set_up, "client")
    set_up.repository("client/app", origin)
    assert "as it lies in the folder of client" in set_up.event(source="startup")
    assert is_private(set_up)


def test_a_new_folder_beneath_it_is_private(set_up, place):
    hide(set_up, "client")
    session_in(set_up, "client/cases/first")
    assert not publishes_a_note(set_up, place)


def test_a_repository_that_is_moved_beneath_it_becomes_private(home, place):
    hide(home, "client")
    project(home, "shop", SHOP).cwd.rename(home.path / "client/shop")
    assert not publishes_a_note(go_to(home, "client/shop"), place)


@pytest.mark.parametrize("path", ["work", "work/client-two"])
def test_a_folder_above_or_beside_it_is_published(home, place, path):
    hide(home, "work/client")
    assert publishes_a_note(folder_project(home, path), place)


def test_a_repository_beneath_a_private_repository_is_published(home, place):
    project(home, "shop", SHOP).ok("config", "PRIVATE=on")
    assert publishes_a_note(project(home, "shop/library", "host.example:team/library"), place)


@pytest.mark.parametrize("is_old", [True, False])
@pytest.mark.parametrize("start", [folder_project, project])
def test_it_covers_a_project_that_only_another_machine_has(home, laptop, place, start, is_old):
    if is_old:
        start(laptop, "client/docs")
    hide(home, "client")
    home.ok("sync", place)
    laptop.ok("sync", place)
    if not is_old:
        start(laptop, "client/docs")
    assert not publishes_a_note(laptop, place)


@pytest.fixture
def brought(home, laptop, place):
    """`client` is private, and the place has a project beneath it from a machine that has yet to learn that."""
    folder_project(laptop, "client/docs").ok("note", "from before")
    laptop.ok("sync", place)
    hide(home, "client")
    return home


def test_a_store_that_a_sync_brings_for_a_folder_beneath_it_is_private(brought, place):
    assert "lies in a private folder" in brought.ok("sync", place)
    assert len(list(place.glob("machines/*/docs-*"))) == 1


def test_a_dry_run_says_what_a_folder_would_cover_and_changes_nothing(home, place):
    hide(home, "client")
    folder_project(home, "client/docs").ok("config", "PRIVATE=")
    home.ok("note", "confidential")
    before = snapshot(home.path / ".optmem/projects")
    assert "Project docs: 0 would come in, 0 would go out." in home.ok("sync", place, "--dry-run")
    assert snapshot(home.path / ".optmem/projects") == before


def test_private_off_beneath_it_lasts(home, laptop, place):
    hide(home, "client")
    folder_project(home, "client/docs").ok("sync", place)
    folder_project(laptop, "client/docs").ok("sync", place)
    for machine in (home, laptop):
        machine.ok("config", "PRIVATE=off")
    sync_all(home, laptop)
    assert publishes_a_note(home, place)
    assert not is_private(laptop)


def test_making_the_folder_private_overrules_an_earlier_private_off_beneath_it(home):
    folder_project(home, "client/docs").ok("config", "PRIVATE=off")
    hide(home, "client")
    assert is_private(go_to(home, "client/docs"))


def test_a_clone_at_the_path_of_a_private_folder_is_private(set_up, place):
    hide(set_up, "legal")
    set_up.cwd.rmdir()
    set_up.repository("legal", SHOP)
    assert not publishes_a_note(set_up, place)


def test_a_private_folder_stops_covering_a_path_that_a_clone_has_taken(home):
    hide(home, "legal")
    home.cwd.rmdir()
    project(home, "legal", SHOP).ok("config", "PRIVATE=off")
    assert not is_private(project(home, "legal/library", "host.example:team/library"))


def test_it_goes_on_covering_after_git_init(home):
    hide(home, "client")
    home.git("init")
    home.ok("note", "confidential")
    assert is_private(project(home, "client/app", SHOP))


def test_a_private_folder_outside_the_home_folder_covers_those_beneath_it(home):
    hide(home, "../drive/client")
    assert is_private(folder_project(home, "../drive/client/docs"))


@pytest.fixture
def renamed(set_up):
    """`diary` is private and has a note, and has been renamed to `journal`, which has had no session."""
    hide(set_up, "diary")
    set_up.ok("note", "from before")
    set_up.cwd = set_up.cwd.rename(set_up.path / "journal")
    return set_up


def test_a_renamed_folder_is_not_published(renamed, place):
    session_in(renamed, "journal")
    assert not publishes_a_note(renamed, place)


def test_only_its_first_start_says_why(renamed):
    assert f"{GUESS} {renamed.path}/diary is missing" in session_in(renamed, "journal")
    assert GUESS not in session_in(renamed, "journal", session_id="later")


@pytest.mark.parametrize("origin", [None, SHOP])
def test_while_it_is_missing_a_new_repository_is_private_only_with_no_origin(renamed, origin):
    assert is_private(project(renamed, "shop", origin)) == (origin is None)


def test_a_guess_leaves_no_marker_nor_do_the_folders_beneath_it(renamed, place):
    go_to(renamed, "").ok("sync", place)
    before = snapshot(place)
    folder_project(renamed, "journal")
    folder_project(renamed, "journal/drafts").ok("sync")
    assert snapshot(place) == before


def test_use_finds_the_notes_and_settles_it(renamed):
    session_in(renamed, "journal")
    renamed.ok("projects", "--use", "diary")
    assert renamed.standing() == ["from before"]
    assert is_private(renamed)
    assert not is_private(folder_project(renamed, "other"))


def test_private_off_settles_it(renamed, place):
    assert "no longer start private" in folder_project(renamed, "other").ok("config", "PRIVATE=off")
    assert publishes_a_note(renamed, place)
    assert not is_private(folder_project(renamed, "third"))


def test_private_off_in_a_project_that_was_no_guess_settles_nothing(renamed):
    project(renamed, "shop", SHOP).ok("config", "PRIVATE=off")
    assert is_private(folder_project(renamed, "journal"))


def test_a_missing_folder_that_was_not_private_makes_nothing_private(home):
    folder_project(home, "notes").cwd.rename(home.path / "journal")
    assert not is_private(folder_project(home, "journal"))


def test_a_private_folder_that_this_machine_never_had_is_not_missing(home, laptop, place):
    folder_project(home, "diary").ok("note", "from before")
    home.ok("sync", place)
    hide(home, "diary")
    home.ok("sync")
    assert "1 private project" in laptop.ok("sync", place)
    assert not is_private(folder_project(laptop, "other"))


@pytest.mark.parametrize("gets_team", [True, False])
def test_a_machine_that_syncs_only_after_the_folder_got_an_origin_or_a_team_learns_it(
    home, laptop, place, team, gets_team
):
    folder_project(laptop, "diary")
    hide(home, "diary")
    home.git("init")
    home.ok("sync", place)
    home.ok("note", "confidential")
    if gets_team:
        home.ok("sync", "--project", team)
    else:
        home.git("remote", "add", "origin", SHOP)
    home.ok("sync")
    assert not publishes_a_note(laptop, place)


def test_git_init_above_it_publishes_no_later_note(set_up, place):
    hide(set_up, "work/diary")
    go_to(set_up, "work").git("init")
    session_in(set_up, "work/diary")
    assert not publishes_a_note(set_up, place)


def test_private_off_settles_no_missing_folder_that_the_start_did_not_name(renamed):
    hide(renamed, "legal")
    renamed.cwd.rename(renamed.path / "law")
    assert "legal is missing" not in session_in(renamed, "other")
    renamed.ok("config", "PRIVATE=off")
    assert is_private(folder_project(renamed, "law"))


def test_private_off_beneath_it_lasts_when_another_machine_starts_that_project_later(home, laptop, place):
    hide(home, "client")
    folder_project(home, "client/docs").ok("config", "PRIVATE=off")
    home.ok("sync", place)
    folder_project(laptop, "client").ok("sync", place)
    folder_project(laptop, "client/docs").ok("sync")
    assert publishes_a_note(home, place)


def test_private_on_in_a_subfolder_says_where_its_earlier_notes_are(home):
    folder_project(home, "client")
    assert "Notes saved here so far are in the project client" in hide(home, "client/docs")


@pytest.fixture
def work(set_up):
    """`work` is a project, and the folder `work/diary` in it is a private one."""
    folder_project(set_up, "work")
    hide(set_up, "work/diary")
    return set_up


def test_a_folder_that_is_renamed_inside_another_project_is_not_published_before_its_next_session(work, place):
    work.cwd = work.cwd.rename(work.path / "work/journal")
    assert not publishes_a_note(work, place)
    assert publishes_a_note(go_to(work, "work"), place)


def test_a_folder_that_is_missing_elsewhere_does_not_split_a_project(work):
    folder_project(work, "essays")
    (work.path / "work/diary").rename(work.path / "work/journal")
    go_to(work, "essays/drafts").ok("note", "a note in drafts")
    assert go_to(work, "essays").standing() == ["a note in drafts"]


def test_a_folder_that_is_missing_in_a_private_project_does_not_split_it(work):
    hide(work, "work")
    (work.path / "work/diary").rmdir()
    go_to(work, "work/drafts").ok("note", "a note in drafts")
    assert go_to(work, "work").standing() == ["a note in drafts"]
