"""How far a redaction reaches among one machine's stores, and which of them refuse its text."""

import pytest
from support import FORMAT_4, SHOP, add_to_session, go_to, holders, later_start, learn_words, project, stores_of, turn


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


def test_only_a_store_that_held_a_text_gets_its_fingerprint(in_app):
    in_app.ok("redact", "0", "--yes")
    assert (stores_of(in_app)[0] / "REDACTED").exists()
    assert not (in_app.store / "REDACTED").exists()


def test_redact_names_and_erases_the_same_note_in_another_project(home, team):
    project(home, "shop").ok("note", "hunter2")
    home.ok("sync", "--project", team)
    project(home, "blog").ok("note", "hunter2")
    names = "#0 of the project blog and #0 of the project shop (shared with a team)"
    assert f"Erase {names} for good?" in home.spawn("redact", "0").err
    assert len(holders("hunter2", home.path)) == 2
    assert f"Redacted {names}," in home.ok("redact", "0", "--yes")
    assert holders("hunter2", home.path) == []


def test_redact_follows_a_pin_of_another_day_from_store_to_store(home):
    home.ok("note", "hunter2")
    project(home, "shop").ok("note", "hunter2")
    home.today = "2026-03-02"
    home.ok("pin", "0")
    project(home, "blog").ok("note", "hunter2")
    assert "#0 of the project blog" in home.ok("redact", "g0", "--yes").splitlines()[0]
    assert holders("hunter2", home.path) == []


def test_redact_says_where_to_sync_for_a_team(home, team):
    project(home, "shop").ok("note", "hunter2")
    home.ok("sync", "--project", team)
    assert "run `memo sync` in the project shop" in home.ok("redact", "0", "--yes")


def test_a_note_from_the_wrong_project_can_be_saved_in_the_right_one_that_day(home, laptop, place):
    project(home, "wrong").ok("note", "use pnpm")
    home.ok("redact", "0", "--yes")
    project(home, "right", SHOP).ok("note", "use pnpm")
    (home.path / "lines.txt").write_text("something else\n")
    home.ok("import", home.path / "lines.txt")
    for machine in (home, laptop, home):
        machine.ok("sync", place)
    assert home.standing() == ["something else", "use pnpm"]
    assert project(laptop, "right", SHOP).standing() == ["something else", "use pnpm"]


def test_a_note_that_release_2_2_saved_in_the_right_project_stands_after_an_update(home, place, patient_start):
    project(home.downgrade(FORMAT_4), "wrong").ok("note", "use pnpm")
    home.ok("redact", "0", "--yes")
    project(home, "right").ok("note", "use pnpm")
    home.ok("sync", place)
    later_start(home.upgrade())
    home.ok("sync")
    assert home.standing() == ["use pnpm"]


def test_a_moved_copy_that_release_2_2_left_is_erased_after_an_update(home, place):
    home.downgrade(FORMAT_4).ok("note", "hunter2")
    project(home, "shop").ok("move", "g0")
    go_to(home, "").ok("redact", "0", "--yes")
    home.ok("sync", place)
    assert holders("hunter2", home.path) != []
    home.upgrade().machine("laptop").fill(["news"]).ok("sync", place)
    assert "Redacted #0 of the project shop" in home.ok("sync")
    assert holders("hunter2", home.path, place) == []


def test_pinning_older_words_that_another_project_has_redacted_today_loses_nothing(home):
    project(home, "blog").ok("note", "use pnpm")
    home.today = "2026-03-02"
    project(home, "shop").ok("note", "use pnpm")
    home.ok("redact", "0", "--yes")
    go_to(home, "blog").ok("pin", "0")
    (home.path / "lines.txt").write_text("something else\n")
    home.ok("import", home.path / "lines.txt")
    assert home.standing() == ["*use pnpm", "something else"]


def test_merge_takes_a_text_that_only_another_store_has_redacted(in_app):
    in_app.ok("redact", "0", "--yes")
    in_app.ok("--global", "merge", in_app.other("other").fill(["a project fact"]).store)
    assert "a project fact" in in_app.standing("--global")


def test_a_redaction_that_merge_brings_erases_the_moved_copy(home):
    other = home.fill(["hunter2"]).other("other").fill(["hunter2"])
    other.ok("redact", "0", "--yes")
    project(home, "shop").ok("move", "g0")
    assert "Redacted #0 of the project shop" in home.ok("--global", "merge", other.store)
    assert holders("hunter2", home.path) == []


@pytest.mark.parametrize("line", ["a project fact", "2025-01-01 a project fact", "#0 2025-01-01 a project fact"])
def test_import_skips_and_counts_what_any_store_has_redacted_under_any_date(in_app, line):
    in_app.ok("redact", "0", "--yes")
    (in_app.path / "lines.txt").write_text(f"{line}\n")
    assert "Skipped 1 text that you have redacted." in in_app.ok("--global", "import", in_app.path / "lines.txt")
    assert holders("a project fact", in_app.path / ".optmem") == []


def test_import_keeps_the_correction_of_a_log_line_that_it_skips(in_app):
    in_app.ok("redact", "0", "--yes")
    (in_app.path / "log.txt").write_text("#0 2025-01-01 a project fact\n#1 2025-01-02 [replaces #0] corrected\n")
    in_app.ok("--global", "import", in_app.path / "log.txt")
    assert in_app.standing("--global") == ["*a global rule", "a global fact", "corrected"]


def test_learn_skips_and_counts_what_another_store_has_redacted_under_another_date(in_app):
    in_app.ok("redact", "g1", "--yes")
    add_to_session(in_app.path, "one", turn(in_app.cwd, "2026-01-05T12:00:00.123Z", "remember the fact", "I will."))
    assert "Skipped 1 line" in in_app.ok(*learn_words(in_app.ok("learn"), "a global fact"))
    assert in_app.standing() == ["a project fact"]


def test_move_refuses_a_text_that_its_destination_has_redacted(in_app):
    in_app.ok("redact", "0", "--yes")
    in_app.ok("--global", "note", "a project fact")
    assert "was redacted" in in_app.refused("move", "g2")
    assert in_app.standing() == []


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
