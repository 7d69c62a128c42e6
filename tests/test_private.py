"""A project that is private on one machine is private on all."""

import pytest
from support import SHOP, holders, memo, project, snapshot, stores_of, sync_all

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
