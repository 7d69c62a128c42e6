"""Private projects: what stays on the machine, and how other machines, clones and folders learn of it."""

import pytest
from support import (
    SHOP,
    clone_of,
    go_to,
    holders,
    is_in,
    later_start,
    memo,
    project,
    session_in,
    snapshot,
    stores_of,
    sync_all,
)

TOLD = "private on another of your machines"


def sync_elsewhere(home, *words):
    inside, home.cwd = home.cwd, home.path
    reply = home.ok("sync", *words)
    home.cwd = inside
    return reply


def is_private(home):
    return "AUTO_SYNC    = off" in home.ok("config")


@pytest.fixture(params=[SHOP, None])
def origin(request):
    return request.param


@pytest.fixture
def private(home, place, origin):
    """An empty private project, whose marker is in the place."""
    project(home, "shop", origin).ok("config", "AUTO_SYNC=off")
    sync_elsewhere(home, place)
    return home


def test_the_place_learns_no_name(private, place):
    assert "shop" not in str(snapshot(place))


def test_another_machine_learns_it_before_it_publishes_and_says_so_once(private, laptop, place, origin):
    project(laptop, "shop", origin).ok("note", "confidential")
    assert "0 would go out" in laptop.ok("sync", place, "--dry-run")
    assert TOLD in laptop.ok("sync", place)
    assert TOLD not in sync_elsewhere(laptop)
    assert holders("confidential", place) == []
    assert len(list(place.glob("machines/*/private.txt"))) == 1


def test_it_binds_a_clone_that_is_made_later_and_no_other_project(private, laptop, place, origin):
    laptop.ok("sync", place)
    project(laptop, "blog", "host.example:team/blog").ok("note", "public")
    project(laptop, "shop", origin).ok("note", "confidential")
    sync_elsewhere(laptop)
    assert holders("confidential", place) == []
    assert holders("public", place) != []


def test_turning_sync_back_on_is_done_on_each_machine_and_lasts(private, laptop, place, origin):
    project(laptop, "shop", origin).ok("sync", place)
    laptop.ok("config", "AUTO_SYNC=on")
    sync_all(private, laptop)
    assert is_private(private)
    assert not is_private(laptop)
    private.ok("config", "AUTO_SYNC=")
    laptop.ok("config", "AUTO_SYNC=off")
    sync_all(private, laptop)
    assert is_private(private)


def test_a_sync_that_is_typed_inside_it_still_carries_its_notes(private, laptop, place, origin):
    private.ok("note", "by hand")
    private.ok("sync")
    project(laptop, "shop", origin).ok("sync", place)
    assert laptop.standing() == ["by hand"]
    assert is_private(laptop)


def test_a_store_that_was_lost_is_private_when_it_is_made_afresh(private, origin):
    memo.remove_folder(str(stores_of(private)[0]))
    sync_elsewhere(private)
    private.ok("init", "--project")
    sync_elsewhere(private)
    assert is_private(private)


def test_the_background_job_sends_and_obeys_a_marker_through_git(home, laptop, remote, monkeypatch):
    monkeypatch.setattr(memo, "START_WAIT", 60)
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("sync", remote)
    home.ok("config", "AUTO_SYNC=off")
    home.event(prompt="go on")
    home.wait_for_job()
    laptop.ok("note", "confidential")
    assert TOLD in laptop.event(source="startup")
    assert home.git("--git-dir", remote, "grep", "confidential", "main").status == 1


@pytest.fixture
def diary(home, synced_laptop):
    """A project with AUTO_SYNC=off and one note."""
    home.repository("diary", "host.example:me/diary")
    home.ok("init", "--project")
    home.ok("config", "AUTO_SYNC=off")
    home.ok("note", "for my eyes")
    return home


def test_a_private_project_goes_only_with_a_sync_that_is_typed_inside_it(diary, place):
    home, inside = diary, diary.cwd
    home.ok("--global", "note", "for all")
    later_start(home)
    assert is_in(place, "for all")
    home.cwd = home.path
    later_start(home)
    home.ok("sync")
    assert not is_in(place, "for my eyes")
    assert "AUTO_SYNC is off" in home.ok("projects")
    home.cwd = inside
    home.ok("sync")
    assert is_in(place, "for my eyes")


def test_a_private_project_is_kept_from_its_team_by_a_sync_elsewhere(diary):
    team = diary.path.parent / "team"
    team.mkdir()
    diary.ok("sync", "--project", team)
    diary.ok("note", "a later one")
    diary.cwd = diary.path
    diary.ok("sync")
    assert not is_in(team, "a later one")


def test_the_job_leaves_out_a_global_store_that_is_off(diary, place):
    diary.ok("config", "AUTO_SYNC=on")
    diary.ok("--global", "config", "AUTO_SYNC=off")
    diary.ok("--global", "note", "not yet")
    later_start(diary)
    assert is_in(place, "for my eyes")
    assert not is_in(place, "not yet")


@pytest.mark.parametrize("choice", [["projects", "--new"], ["init", "--project"]])
def test_privacy_follows_the_notes_after_an_origin_has_changed(diary, place, choice):
    home, inside = diary, diary.cwd
    home.repository("public", "host.example:me/public")
    home.ok("sync", "--project", ".memo")
    home.cwd = inside
    home.git("remote", "set-url", "origin", "host.example:me/public")
    home.ok("note", "for my eyes too")
    home.ok(*choice)
    home.cwd = home.path
    home.ok("sync")
    assert not is_in(place, "for my eyes")


def test_redact_in_a_private_project_asks_for_a_sync_only_if_it_was_published(diary):
    diary.ok("note", "another")
    assert "memo sync" not in diary.ok("redact", "1", "--yes")
    diary.ok("sync")
    assert "run `memo sync` there" in diary.ok("redact", "0", "--yes")


def test_a_clone_that_leaves_a_private_memory_with_no_notes_stays_private(home, place):
    project(home, "renamed", SHOP).ok("config", "AUTO_SYNC=off")
    clone_of(home, "left", SHOP)
    home.cwd = home.path / "renamed"
    home.git("remote", "set-url", "origin", "host.example:team/renamed")
    home.ok("init", "--project")
    home.cwd = home.path / "left"
    home.ok("projects", "--new")
    home.ok("note", "confidential")
    home.cwd = home.path
    home.ok("sync", place)
    assert holders("confidential", place) == []


def test_the_sync_that_joins_a_private_fork_to_its_project_publishes_nothing_of_it(home, laptop, place):
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("note", "upstream")
        project(machine, "fork", "host.example:jo/shop").ok("sync", place)
    sync_all(home, laptop)
    laptop.ok("config", "AUTO_SYNC=off")
    laptop.ok("note", "private")
    home.ok("projects", "--use", "shop")
    home.ok("sync")
    laptop.cwd = laptop.path / "shop"
    laptop.ok("sync")
    assert holders("private", place) == []


def test_a_project_that_is_made_private_before_its_first_session_stays_here(set_up, place):
    set_up.ok("sync", place)
    set_up.repository("secret", SHOP)
    assert "Changed the settings of the project secret." in set_up.ok("config", "AUTO_SYNC=off")
    set_up.event(source="startup")
    set_up.ok("note", "confidential")
    set_up.wait_for_job()
    go_to(set_up, "").ok("sync")
    assert holders("confidential", place) == []


@pytest.mark.parametrize(("path", "origin"), [("legal", SHOP), ("legal/case", None)])
def test_a_new_store_in_or_below_a_private_folder_is_private(set_up, place, path, origin):
    session_in(set_up, "legal")
    set_up.ok("config", "AUTO_SYNC=off")
    if origin:
        set_up.git("init")
        set_up.git("remote", "add", "origin", origin)
    session_in(set_up, path)
    set_up.ok("note", "confidential")
    go_to(set_up, "").ok("sync", place)
    assert holders("confidential", place) == []
