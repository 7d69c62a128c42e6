"""Sync between an owner's machines. `test_random_histories.py` has the random histories."""

import re
import shutil

import pytest
from support import SHOP, Home, memo, project, snapshot, sync_all


def test_a_second_machine_takes_the_log_and_summaries_whole_and_pays_for_no_nap(home, any_place):
    home.fill(63).fill(["[replaces #3] corrected"]).ok("redact", "5", "--yes")
    home.settle()
    assert home.ok("sync", any_place).startswith("[your place] Global: 0 came in, 64 went out.")
    laptop = home.machine("laptop")
    assert laptop.ok("sync", any_place).startswith("[your place] Global: 64 came in, 0 went out.")
    assert laptop.log.read_bytes() == home.log.read_bytes()
    assert laptop.summaries() == home.summaries()
    assert laptop.ok("nap") == "Nothing left to compress.\n"
    assert f"Synced through {any_place}, last on" in laptop.ok("doctor")


def test_a_log_that_fills_several_files_arrives_whole(home, place):
    home.fill(2 * 1024 + 1)
    home.ok("sync", place)
    laptop = home.machine("laptop")
    assert laptop("sync", place).err == ""
    assert laptop.texts() == home.texts()


def test_with_nothing_new_no_log_is_parsed_and_nothing_is_written(home, any_place, monkeypatch):
    laptop = home.machine("laptop").fill(["theirs"])
    home.fill(5).ok("sync", any_place)
    laptop.ok("sync", any_place)
    home.ok("sync")
    laptop.ok("sync")
    home.ok("sync")
    before = snapshot(any_place), snapshot(home.store)
    monkeypatch.delattr(memo, "decode_note")
    assert home.ok("sync") == "Nothing new.\n"
    assert (snapshot(any_place), snapshot(home.store)) == before


def test_the_reply_quotes_rivals_and_pins_and_names_redactions(home, any_place):
    laptop = home.machine("laptop")
    home.fill(["port 3000", "hunter2"]).ok("sync", any_place)
    laptop.ok("sync", any_place)
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("redact", "1", "--yes")
    home.ok("note", "--pin", "a rule")
    assert ("history keeps it" in home.ok("sync")) == (any_place / "HEAD").exists()
    laptop.ok("note", "--replaces", "0", "port 5000")
    reply = laptop.ok("sync")
    assert all(text in reply for text in ("2 came in, 1 went out", "port 4000", "port 5000", "Redacted #1", "a rule"))
    home.ok("sync")
    assert home.run("grep", "-r", "hunter2", *map(str, [any_place, home.path, laptop.path])).status == 1


def test_a_copied_home_folder_publishes_under_a_name_of_its_own(home, place):
    home.fill(1).ok("sync", place)
    shutil.copytree(home.path, home.path.parent / "copy")
    copy = Home(home.path.parent / "copy")
    copy.ok("note", "from the copy")
    copy.ok("sync")
    home.ok("sync")
    assert len(list(place.glob("machines/*"))) == 2
    assert "from the copy" in home.texts()


def test_leave_leaves_the_place_that_it_is_given(home, place, team):
    project(home, "shop").ok("sync", place)
    home.ok("sync", "--project", team)
    assert "has not joined" in home.refused("sync", "--leave", "elsewhere")
    assert f"Left {team}" in home.ok("sync", "--leave", team)
    assert f"Synced through {place}" in home.ok("projects")
    assert "Shared" not in home.ok("projects")


def test_a_dry_run_shows_both_ways_and_changes_nothing(home, laptop, place):
    project(laptop.fill(["theirs"]), "shop").ok("note", "a new project")
    laptop.ok("sync", place)
    before = snapshot(place), snapshot(home.fill(["ours"]).path / ".optmem/memory")
    reply = home.ok("sync", place, "--dry-run")
    assert "[your place]   In: #1 2026-03-01 theirs\n[your place]   Out: #0 2026-03-01 ours\n" in reply
    assert "a new project" in reply
    assert (snapshot(place), snapshot(home.store)) == before
    assert not (home.path / ".optmem/projects").exists()
    assert "No place" in home.refused("sync")


def test_a_chmod_does_not_rename_the_machine(home, place):
    home.fill(1).ok("sync", place)
    home.run("chmod", "-R", "u+x", str(home.path / ".optmem"))
    assert home.ok("sync") == "Nothing new.\n"
    assert len(list(place.glob("machines/*"))) == 1


@pytest.mark.parametrize("line", [b"#1 2026-03-01 port 5432", b"", b"#1 2026-03-01 [redacted]"])
def test_a_line_edited_by_hand_comes_back_and_the_reply_says_how_to_end_it(home, place, line):
    home.fill(["first", "port 5433", "last"]).ok("sync", place)
    log = home.log.read_bytes()
    home.log.write_bytes(log[:320] + (line and line.ljust(319) + b"\n") + log[640:])
    reply = home.ok("sync")
    assert "own copy: #3 2026-03-01 port 5433" in reply
    assert "memo retire" in reply
    assert "port 5433" in home.standing()


def test_an_idle_sync_reads_each_projects_record_a_fixed_number_of_times(home, laptop, place, monkeypatch):
    for number in range(6):
        project(laptop, f"project{number}")
    laptop.ok("sync", place)
    home.ok("sync", place)
    read, init = [], memo.Project.__init__
    monkeypatch.setattr(memo.Project, "__init__", lambda self, folder: read.append(folder) or init(self, folder))
    assert home.ok("sync") == "Nothing new.\n"
    assert len(read) <= 3 * 6


def test_a_dry_run_gives_the_counts_that_the_sync_then_does(home, laptop, place, team):
    def counts(machine, *words):
        dry = re.findall(r"(\d+) would come in, (\d+) would go out", machine.ok("sync", *words, "--dry-run"))
        assert re.findall(r"(\d+) came in, (\d+) went out", machine.ok("sync", *words)) == dry
        return dry

    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("note", "withheld")
    home.ok("retire", "2")
    assert counts(home, "--project", team) == [("0", "1")]
    assert counts(home, place) == [("0", "4")]
    project(laptop, "shop", SHOP).ok("note", "from the laptop")
    assert counts(laptop, "--project", team) == [("1", "1")]
    counts(laptop, place)
    laptop.ok("note", "through both places")
    assert counts(laptop) == [("0", "1"), ("0", "1")]


def test_a_copy_whose_folder_comes_back_decomposed_syncs(home, laptop, place):
    project(home, "café", SHOP).ok("note", "first")
    home.ok("sync", place)
    (copy,) = place.glob("machines/*/caf*")
    copy.rename(copy.with_name(copy.name.replace("é", "e\u0301")))
    project(laptop, "shop", SHOP).ok("sync", place)
    home.ok("note", "second")
    sync_all(home, laptop)
    assert laptop.standing() == ["first", "second"]
    assert len(list(place.glob("machines/*/caf*"))) == 1
