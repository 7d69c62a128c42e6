"""Redaction through sync: it reaches other machines, the copies in a place, and restored backups."""

import itertools
import os
import shutil

import pytest
from support import SHOP, contents, holders, is_killed, project, snapshot, sync_all


def test_a_redacted_text_leaves_a_conflict_copy_that_a_sync_tool_made_in_our_copy(home, place):
    home.fill(["hunter2", "kept"])
    home.ok("sync", place)
    (log,) = place.glob("machines/*/global/log-0000.txt")
    shutil.copy(log, log.with_name("log-0000 (conflicted copy).txt"))
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert "kept" in contents(home, place)
    assert "hunter2" not in contents(home, place)


def test_after_a_reinstall_a_redaction_leaves_no_copy_with_the_text(home, place):
    home.fill(["kept", "hunter2"]).ok("sync", place)
    shutil.rmtree(home.path / ".optmem")
    home.ok("init")
    home.ok("sync", place)
    home.ok("redact", "1", "--yes")
    home.ok("sync")
    assert "hunter2" not in str(snapshot(place))
    assert "kept" in str(snapshot(place))


def test_a_teams_copy_with_redacted_text_is_named_and_left(home, laptop, team):
    project(home, "shop").ok("note", "hunter2")
    home.ok("sync", "--project", team)
    project(laptop, "shop").ok("sync", "--project", team)
    home.ok("redact", "0", "--yes")
    assert "holds redacted text" in home("sync").err
    assert "hunter2" in str(snapshot(team))


@pytest.mark.parametrize("restored", ["memory", ""])
def test_a_backup_from_before_a_redaction_is_redacted_again(home, place, restored):
    folder = home.path / ".optmem" / restored
    home.fill(["hunter2", "kept"]).ok("sync", place)
    shutil.copytree(folder, home.path / "backup")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    shutil.rmtree(folder)
    shutil.copytree(home.path / "backup", folder)
    home.ok("sync")
    assert home.standing() == ["kept"]
    assert "hunter2" not in str(snapshot(place))
    assert list(place.glob("machines/*/global/redacted.txt"))


@pytest.mark.parametrize("words", [["doctor"], ["note", "later"]])
def test_a_sync_killed_during_a_redaction_leaves_no_file_with_the_text(home, laptop, place, words):
    home.fill(["hunter2", "kept"]).ok("sync", place)
    laptop.ok("sync", place)
    laptop.ok("redact", "0", "--yes")
    laptop.ok("sync")
    shutil.copytree(home.store, home.path / "before")
    for step in itertools.count():
        shutil.rmtree(home.store)
        shutil.copytree(home.path / "before", home.store)
        was_killed = is_killed(home, step, "sync")
        home(*words)
        assert [name for name in os.listdir(home.store) if name.endswith(".tmp")] == []
        if not was_killed:
            break
    assert step > 4


def test_a_teammates_redaction_leaves_the_owners_place_in_the_same_sync(home, laptop, place, team):
    project(home, "shop", SHOP).ok("note", "hunter2")
    home.ok("sync", place)
    home.ok("sync", "--project", team)
    project(laptop, "shop", SHOP).ok("sync", "--project", team)
    laptop.ok("redact", "0", "--yes")
    laptop.ok("sync")
    home.ok("sync")
    assert "hunter2" not in str(snapshot(place))


@pytest.mark.parametrize("restorer_first", [True, False])
@pytest.mark.parametrize("ending", [["retire", "0"], ["note", "--replaces", "0", "it is in the vault"]])
def test_a_redaction_reaches_what_another_machine_has_restored(home, laptop, place, ending, restorer_first):
    home.fill(["hunter2"]).ok(*ending)
    home.ok("sync", place)
    laptop.ok("sync", place)
    laptop.today = "2026-03-05"
    laptop.ok("restore", "0")
    home.ok("redact", "0", "--yes")
    sync_all(*([laptop, home] if restorer_first else [home, laptop]))
    assert holders("hunter2", home.store, laptop.store, place) == []


def test_words_that_are_noted_again_after_their_redaction_stay(home, laptop, place):
    home.fill(["port 3000"]).ok("retire", "0")
    home.ok("sync", place)
    laptop.ok("sync", place)
    home.ok("redact", "0", "--yes")
    home.today = "2026-03-05"
    home.ok("note", "port 3000")
    sync_all(laptop, home)
    assert laptop.standing() == ["port 3000"]


def test_redact_asks_for_a_sync_only_if_the_hooks_do_none(home, place):
    home.fill(2).ok("sync", place)
    assert "memo sync" not in home.ok("redact", "0", "--yes")
    home.ok("config", "AUTO_SYNC=off")
    assert "run `memo sync`" in home.ok("redact", "1", "--yes")
