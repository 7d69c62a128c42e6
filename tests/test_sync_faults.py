"""Sync after kills, full disks, restores and damaged copies: nothing is lost."""

import itertools
import json
import shutil

import pytest
from support import SHOP, is_killed, memo, project, snapshot


def test_a_half_copied_file_is_skipped_with_a_warning_until_it_is_whole(home, place):
    home.machine("laptop").fill(["one", "two"]).ok("sync", place)
    (log,) = place.glob("machines/*/global/log-0000.txt")
    whole = log.read_bytes()
    log.write_bytes(whole.splitlines(keepends=True)[0])
    assert "Skipped the copy" in home("sync", place).err
    assert home.texts() == []
    log.write_bytes(whole)
    assert "2 came in" in home.ok("sync")
    log.unlink()
    assert home("sync").status == 0
    assert home.texts() == ["one", "two"]


def test_a_place_that_cannot_be_reached_fails_in_one_line_and_loses_nothing(home, any_place):
    home.fill(1).ok("sync", any_place)
    home.ok("note", "later")
    away = any_place.rename(any_place.with_name("away"))
    assert len(home.refused("sync").splitlines()) == 1
    assert not any_place.exists()
    away.rename(any_place)
    assert "1 went out" in home.ok("sync")
    assert "neither a folder" in home.refused("sync", "typo")
    assert home.ok("sync") == "Nothing new.\n"
    assert "Left" in home.ok("sync", "--leave")
    assert "No place" in home.refused("sync")


def test_a_kill_at_any_point_loses_nothing(home, any_place):
    laptop = home.machine("laptop")
    home.fill(["first"]).ok("sync", any_place)
    laptop.ok("sync", any_place)
    for step in itertools.count():
        laptop.ok("note", f"theirs {step}")
        laptop.ok("sync")
        home.ok("note", f"ours {step}")
        was_killed = is_killed(home, step, "sync")
        home.ok("sync")
        laptop.ok("sync")
        assert home.standing() == laptop.standing()
        assert len(home.standing()) == 2 * step + 3
        if not was_killed:
            break
    assert step >= 6


def test_a_log_restored_from_a_backup_gets_back_what_it_had_published(home, place):
    older = home.fill(2).log.read_bytes()
    home.fill(3).ok("sync", place)
    home.log.write_bytes(older)
    assert "3 came in" in home.ok("sync")


def test_a_full_disk_while_a_lost_store_comes_back_leaves_the_place_untouched(home, place, monkeypatch):
    home.fill(5).ok("sync", place)
    shutil.rmtree(home.store)
    home.ok("init")
    before = snapshot(place)

    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(memo.Store, "write_log", full)
        assert "No space" in home.refused("sync")
    assert snapshot(place) == before
    assert "5 came in" in home.ok("sync")


def test_our_own_damaged_copy_is_not_overwritten_before_it_has_been_taken_in(home, place):
    home.fill(5).ok("sync", place)
    shutil.rmtree(home.store)
    home.ok("init")
    (log,) = place.glob("machines/*/global/log-0000.txt")
    whole = log.read_bytes()
    log.write_bytes(whole[:-9])
    assert "can't be read whole" in home.refused("sync")
    log.write_bytes(whole)
    log.with_name("index.txt").unlink()
    assert "5 came in" in home.ok("sync")


@pytest.mark.parametrize(
    "change", [{"place": 5}, {"copies": []}, {"pairs": {"a": 1}}, {"stores": {"a": {"b": "c"}}}, {"machine": "../x"}]
)
def test_a_state_with_a_wrong_value_gets_a_clear_line(home, place, change):
    home.fill(1).ok("sync", place)
    state = home.path / ".optmem/sync/own/state.json"
    state.write_text(json.dumps({**json.loads(state.read_text()), **change}))
    assert "state.json is damaged" in home.refused("sync")
    home.ok("sync", place)


def test_a_first_copy_that_lacks_its_index_becomes_no_second_project(home, place, team):
    project(home, "shop", SHOP).ok("note", "a fact of the shop")
    home.ok("sync", "--project", team)
    home.ok("sync", place)
    (index,) = place.glob("machines/*/shop-*/index.txt")
    index.unlink()
    home.ok("sync")
    assert len(list(home.path.glob(".optmem/projects/*"))) == 1
    assert SHOP.replace(":", "/") in index.read_text()
