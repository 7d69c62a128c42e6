"""A plain folder keeps its one store after `git init`."""

import pytest
from support import FORMAT_5, SHOP, go_to, is_in, is_private, project, session_in, stores_of, sync_all


@pytest.fixture
def shop(home):
    """A plain folder with one note. No agent is set up."""
    go_to(home, "shop").ok("init", "--project")
    home.ok("note", "port 3000")
    return home


@pytest.fixture
def paired(shop, laptop, place):
    """Both machines have the folder. The first has since run `git init` there, and started a session."""
    shop.ok("sync", place)
    go_to(laptop, "shop").ok("init", "--project")
    laptop.ok("sync", place)
    shop.git("init")
    shop.ok("init", "--project")
    return shop


def test_there_is_still_one_store_with_its_settings(shop):
    shop.ok("config", "WAKE_LINES=50")
    shop.git("init")
    shop.ok("note", "uses pnpm")
    assert len(stores_of(shop)) == 1
    assert shop.standing() == ["port 3000", "uses pnpm"]
    assert "WAKE_LINES   = 50" in shop.ok("config")


def test_a_reader_sees_the_store_before_any_write(shop):
    shop.git("init")
    assert shop.standing() == ["port 3000"]


def test_making_it_private_afterwards_keeps_its_notes_out_of_the_place(shop, place):
    shop.git("init")
    shop.ok("config", "PRIVATE=on")
    shop.ok("sync", place)
    assert len(stores_of(shop)) == 1
    assert not is_in(place, "port 3000")


def test_it_stays_private_when_it_gets_an_origin(shop, place):
    shop.ok("config", "PRIVATE=on")
    shop.git("init")
    shop.ok("note", "uses pnpm")
    shop.git("remote", "add", "origin", SHOP)
    shop.ok("sync", place)
    assert not is_in(place, "port 3000")


def test_the_store_follows_a_renaming_of_the_repository_and_no_folder_is_missing(shop):
    shop.ok("config", "PRIVATE=on")
    shop.git("init")
    shop.ok("note", "uses pnpm")
    shop.cwd = shop.cwd.rename(shop.path / "store")
    assert shop.standing() == ["port 3000", "uses pnpm"]
    assert not is_private(project(shop, "other"))


def test_a_folder_that_was_detached_gives_the_repository_no_store(shop):
    shop.ok("projects", "--detach")
    shop.git("init")
    shop.ok("note", "uses pnpm")
    assert shop.standing("--global") == ["uses pnpm"]


def test_a_correction_reaches_the_machine_on_which_it_is_still_a_plain_folder(paired, laptop):
    paired.ok("note", "--replaces", "0", "port 4000")
    sync_all(paired, laptop)
    assert laptop.standing() == ["port 4000"]


def test_a_note_comes_from_the_machine_on_which_it_is_still_a_plain_folder(paired, laptop):
    laptop.ok("note", "uses pnpm")
    sync_all(laptop, paired)
    assert paired.standing() == ["port 3000", "uses pnpm"]


def test_an_origin_is_no_change_and_a_clone_of_it_gets_the_notes(paired, place):
    paired.git("remote", "add", "origin", SHOP)
    assert paired("sync").err == ""
    desktop = project(paired.machine("desktop"), "clone", SHOP)
    desktop.ok("sync", place)
    assert desktop.standing() == ["port 3000"]


def test_an_origin_ends_the_pairing_with_the_folder(paired, laptop):
    paired.git("remote", "add", "origin", SHOP)
    paired.ok("note", "of the repository")
    laptop.ok("note", "of the folder")
    sync_all(paired, laptop)
    assert paired.standing() == ["of the repository", "port 3000"]
    assert laptop.standing() == ["of the folder", "port 3000"]


def test_a_team_never_gets_what_the_folder_on_another_machine_saves_later(paired, laptop, team):
    paired.ok("sync", "--project", team)
    laptop.ok("note", "of the folder")
    sync_all(laptop, paired)
    assert is_in(team, "port 3000")
    assert not is_in(team, "of the folder")


def test_the_folder_on_another_machine_gets_nothing_more_once_a_team_shares_the_repository(paired, laptop, team):
    paired.ok("sync", "--project", team)
    paired.ok("note", "of the team")
    sync_all(paired, laptop)
    assert laptop.standing() == ["port 3000"]


def test_another_repository_of_that_name_does_not_pair_with_the_folder(paired, laptop):
    project(laptop, "elsewhere/shop").ok("note", "of a stranger")
    sync_all(laptop, paired)
    assert paired.standing() == ["port 3000"]


def test_the_two_stores_that_release_3_0_made_become_one(home):
    go_to(home.downgrade(FORMAT_5), "shop").ok("init", "--project")
    home.ok("note", "port 3000")
    home.git("init")
    home.ok("init", "--project")
    home.ok("note", "uses pnpm")
    assert len(stores_of(home)) == 2
    session_in(home.upgrade(), "shop")
    assert len(stores_of(home)) == 1
    assert home.standing() == ["port 3000", "uses pnpm"]
