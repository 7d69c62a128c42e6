"""Redaction of a text that is in several stores, after a move or a change of origin."""

import pytest
from support import SHOP, holders, project


@pytest.mark.parametrize("id", ["1", "g1"])
def test_a_moved_note_is_redacted_in_both_memories_under_either_id(in_app, team, id):
    in_app.ok("sync", "--project", team)
    in_app.ok("move", "g1")
    in_app.ok("pin", "1")
    question = in_app.spawn("redact", id).err
    assert holders("a global fact", in_app.path) != []
    for said in (question, in_app.ok("redact", id, "--yes")):
        assert "#g1 of the global memory" in said
        assert "#1, #2 of the project app (shared with a team)" in said
    assert in_app.run("grep", "-r", "a global fact", str(in_app.path)).status == 1


def test_only_a_store_that_held_a_text_gets_its_fingerprint_and_no_other_takes_the_text_that_day(in_app):
    in_app.ok("redact", "0", "--yes")
    assert not (in_app.store / "REDACTED").exists()
    assert "was redacted" in in_app.refused("--global", "note", "a project fact")
    (in_app.path / "lines.txt").write_text("2026-03-01 a project fact\n")
    assert in_app.ok("--global", "import", in_app.path / "lines.txt").startswith("Imported 0 notes.")
    other = in_app.other("other").fill(["a project fact"])
    assert "Redacted #2 of the global memory" in in_app.ok("--global", "merge", other.store)


def test_redact_names_the_same_text_under_another_date_in_any_store(in_app):
    in_app.today = "2026-03-02"
    in_app.ok("note", "a global fact")
    assert "is still in #g1 of the global memory" in in_app.ok("redact", "1", "--yes")


def test_redact_outside_the_repository_erases_the_moved_twin(in_app):
    in_app.ok("move", "g1")
    in_app.cwd = in_app.path
    assert "#1 of the project app" in in_app.ok("redact", "1", "--yes")
    assert holders("a global fact", in_app.path) == []


def test_a_redaction_after_a_renaming_reaches_the_copy_under_the_old_origin(home, laptop, place):
    project(home, "shop", SHOP).ok("note", "hunter2")
    home.ok("sync", place)
    laptop.ok("sync", place)
    home.git("remote", "set-url", "origin", "host.example:team/store")
    home.ok("init", "--project")
    home.ok("sync")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert home.run("grep", "-r", "hunter2", str(place), str(home.path / ".optmem")).status == 1


def test_a_redaction_reaches_the_backups_of_the_store_that_a_note_has_left(home):
    project(home, "shop", SHOP).git("remote", "set-url", "origin", "host.example:me/other")
    home.ok("note", "hunter2")
    home.ok("projects", "--new")
    assert holders("hunter2", *home.path.glob(".optmem/projects/*/backups"))
    home.ok("redact", "0", "--yes")
    assert holders("hunter2", home.path / ".optmem") == []
