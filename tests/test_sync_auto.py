"""Sync that the hooks start by themselves, and what a session's start says of it."""

import os
import shutil

import pytest
from support import is_in, later_start, memo, snapshot, wait_until

pytestmark = pytest.mark.usefixtures("patient_start")


def after_a_note(home):
    home.event(tool_name="Bash", tool_input={"command": "memo note x"}, tool_response={})
    home.wait_for_job()


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_a_note_on_one_machine_is_in_the_next_past_on_another(home, place, kind):
    if kind == "git":
        home.git("init", "--bare", place)
    laptop = home.machine("laptop")
    assert "the hooks sync with it" in home.ok("sync", place)
    laptop.ok("sync", place)
    home.ok("note", "staging needs the VPN")
    after_a_note(home)
    assert "staging needs the VPN" in later_start(laptop)


def test_with_nothing_new_and_a_recent_sync_no_job_is_started(home, synced_laptop):
    home.event(source="startup")
    after_a_note(home)
    assert not (home.store / ".cache/job").exists()


def test_auto_sync_can_be_turned_off(home, synced_laptop):
    assert "AUTO_SYNC    = on" in home.ok("config")
    home.ok("config", "AUTO_SYNC=off")
    home.ok("note", "private for now")
    later_start(home)
    assert not (home.store / ".cache/job").exists()


def test_the_start_waits_only_so_long_and_no_other_hook_waits(home, synced_laptop, monkeypatch):
    monkeypatch.setattr(memo, "START_WAIT", 0.1)
    home.ok("note", "new")
    with memo.Lock(str(home.path / ".optmem/sync")):  # as a sync with a hung remote holds it
        assert home.event(source="startup").endswith("You are awake.")
        home.ok("note", "newer")
        assert home.event(prompt="go on") == ""
    home.wait_for_job()
    assert "2 came in" in synced_laptop.ok("sync")


def test_each_start_names_the_rival_corrections_that_a_sync_brought(home, synced_laptop):
    synced_laptop.ok("note", "--replaces", "0", "port 5000")
    synced_laptop.ok("sync")
    home.ok("note", "--replaces", "0", "port 4000")
    after_a_note(home)
    assert home.event(source="startup").count("#1, #2.") == 1
    assert "Retire the wrong one: #1, #2." in home.event(source="startup")


def test_the_next_start_names_opposite_corrections_as_rivals_once(home, synced_laptop):
    synced_laptop.fill(["uses npm", "[replaces #1] uses pnpm"]).ok("sync")
    after_a_note(home.fill(["uses pnpm", "[replaces #1] uses npm"]))
    assert "rival corrections of a fact, which all stand" in home.event(source="startup")
    assert "rival" not in home.event(source="startup")


def test_the_start_says_when_a_line_came_back(home, synced_laptop):
    home.log.write_bytes(home.log.read_bytes().replace(b"3000", b"3001"))
    assert "edited out of the log by hand: #1." in home.event(source="startup")


def test_the_start_says_when_sync_has_been_failing_for_a_day(home, synced_laptop, place):
    away = place.rename(place.with_name("away"))
    assert "failing" not in later_start(home)
    assert "not there" in home.ok("doctor")
    os.utime(home.path / ".optmem/sync/own/failing", (1, 1))
    assert "Sync has been failing since" in later_start(home)
    away.rename(place)
    assert "failing" not in later_start(home)


def test_a_teams_place_is_never_used_unasked_but_the_start_tells_of_it(home, synced_laptop):
    synced_laptop.repository("shop")
    synced_laptop.ok("sync", "--project", ".memo")
    shutil.copytree(synced_laptop.cwd / ".memo", home.repository("shop") / ".memo")
    assert "sync --project .memo" in home.event(source="startup")
    home.ok("sync", "--project", ".memo")
    assert "team's memory" not in home.event(source="startup")
    synced_laptop.ok("note", "theirs")
    synced_laptop.ok("sync", "--project")
    shutil.copytree(synced_laptop.cwd / ".memo", home.cwd / ".memo", dirs_exist_ok=True)
    home.ok("note", "ours")
    before = snapshot(home.cwd)
    assert "has news" in later_start(home)
    assert snapshot(home.cwd) == before
    assert home.standing() == ["ours"]


def test_a_state_from_the_future_does_not_stop_the_sync(home, synced_laptop):
    synced_laptop.ok("note", "news")
    synced_laptop.ok("sync")
    os.utime(home.path / ".optmem/sync/own/state.json", (2**32, 2**32))
    assert "news" in home.event(source="startup")


def test_a_note_reaches_the_place_while_slow_labels_are_worked_out(home, synced_laptop, place):
    home.repository("shop")
    home.ok("init", "--project")
    home.ok("note", "ship_fee is flat")
    gate = home.path.parent / "gate"
    slow = home.wrap_git(f'case "$*" in *rev-list*) touch {gate}; while [ -e {gate} ]; do sleep 0.1; done;; esac')
    home.event(prompt="go on")
    wait_until(gate.exists)
    home.ok("note", "saved meanwhile")
    home.event(prompt="go on")
    wait_until(lambda: is_in(place, "saved meanwhile"))
    slow.unlink()
    gate.unlink()
    home.wait_for_job()


def test_behind_a_hung_sync_only_one_more_job_waits_and_no_note_is_left_out(home, synced_laptop, place):
    with memo.Lock(str(home.path / ".optmem/sync")):
        for number in range(4):
            home.ok("note", f"note {number}")
            home.event(prompt="go on")
        wait_until(lambda: len(home.jobs()) <= 2)
    home.wait_for_job()
    assert is_in(place, "note 3")


@pytest.mark.parametrize("name", ["global/log-0000.txt", "global/index.txt", "global", "."])
def test_a_cloud_drives_placeholder_draws_a_warning_also_from_the_job(home, synced_laptop, place, name):
    ours = set(place.glob("machines/*"))
    desktop = home.machine("desktop")
    desktop.fill(["news"]).ok("sync", place)
    (folder,) = set(place.glob("machines/*")) - ours
    path = (folder / name).resolve()
    path.rename(home.path / "in the cloud")
    path.with_name(f".{path.name}.icloud").touch()
    assert "Skipped the copy" in home("sync").err
    assert "Skipped the copy" in later_start(home)
    assert "Skipped the copy" in home.ok("doctor")


def test_no_notice_is_lost_when_there_are_several(home):
    memo.leave_notices(str(home.fill(2).store), warnings=["Skipped a copy."], rivals=[0, 1], returned=[1])
    start = home.event(source="startup")
    assert [words for words in ("Skipped a copy", "rival", "by hand") if words not in start] == []
