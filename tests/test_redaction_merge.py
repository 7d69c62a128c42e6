"""Redaction when two logs meet: by `merge`, by git, or as a conflict copy."""

import shutil

from support import exchange, record


def test_a_redaction_wins_in_both_directions_even_under_another_id(pair):
    a, b = pair
    a.ok("note", "password hunter2")
    b.ok("note", "B note")
    b.ok("merge", a.store)
    b.fill(10).settle(lambda block: "mentions hunter2" if block in ("16-23", "16-31", "0-31") else "clean")
    a.ok("redact", "20", "--yes")
    a.ok("merge", b.store)
    b.ok("merge", a.store)
    for home in pair:
        assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1
        assert "B note" in home.texts()


def test_a_redaction_wins_from_a_bare_copy_of_a_log(pair):
    a, b = pair
    b.ok("redact", "3", "--yes")
    shutil.copy(b.log, b.path / "copy.txt")
    assert "1 redacted" in a.ok("merge", b.path / "copy.txt")
    assert a.texts() == b.texts()
    assert "0-15" not in a.summaries()


def test_a_redaction_never_hits_another_memory_that_has_the_same_id(pair):
    a, b = pair
    a.ok("note", "innocent")
    b.ok("note", "secret")
    b.ok("redact", "20", "--yes")
    a.ok("merge", b.store)
    assert a.texts()[20:] == ["innocent"]


def test_a_bare_log_that_holds_the_same_memories_in_another_order_redacts_none_of_them(pair):
    a, b = pair
    a.fill(["innocent", "[redacted]", "later"])
    b.fill(["[redacted]", "innocent", "later", "[replaces #21] fixed"])
    a.ok("merge", b.log)
    assert a.texts()[20:] == ["innocent [replaced by #23]", "[redacted]", "later", "[replaces #20] fixed"]


def test_a_redaction_that_git_merges_cleanly_takes_our_summaries_and_backups_with_it(home):
    a = home
    b = home.other("laptop")
    a.fill(["password hunter2"]).fill(19).settle(lambda block: "has hunter2" if block[:2] == "0-" else "clean")
    a.cwd = a.store
    a.git("init")
    a.git("add", "-A")
    a.git("commit", "-m", "start")
    b.git("clone", a.store, b.store)
    b.cwd = b.store
    b.ok("redact", "0", "--yes")
    b.ok("note", "B note")
    a.fill(20).settle(lambda block: "has hunter2" if block[:2] == "0-" else "clean")
    for clone in (a, b):
        clone.git("add", "-A")
        clone.git("commit", "-m", "notes")
    a.git("pull", "--no-rebase", b.store, "main")
    a.ok("doctor", "--fix")
    assert a.run("grep", "-r", "--exclude-dir=.git", "hunter2", str(a.store)).status == 1


def test_a_conflict_copy_does_not_carry_redacted_text_into_the_backups(home):
    before = home.fill(["password hunter2"]).log.read_bytes()
    home.ok("redact", "0", "--yes")
    (home.store / "LOG 2.txt").write_bytes(before + record(1, "theirs"))
    home.ok("doctor", "--fix")
    assert home.texts() == ["[redacted]", "theirs"]
    assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1


def test_a_correction_of_a_redacted_note_arrives_once(twins):
    a, b = twins
    b.ok("redact", "1", "--yes")
    a.ok("note", "--replaces", "0", "Z")
    assert exchange(a, b) == ["Z", "own"]


def test_both_redactions_hold_after_a_conflict_copy_of_the_fingerprints(pair):
    a, b = pair
    a.ok("redact", "1", "--yes")
    b.ok("redact", "2", "--yes")
    shutil.copy(b.store / "REDACTED", a.store / "REDACTED (Jo's conflicted copy)")
    a.ok("doctor", "--fix")
    assert a.texts()[1:3] == ["[redacted]"] * 2
    a.assert_clean()


def test_a_merge_of_a_log_that_has_retired_what_we_redacted_brings_no_text_back(home):
    laptop = home.other("laptop").fill(["hunter2", "[replaces #0] [retired] unused", "theirs"])
    home.fill(["hunter2"]).ok("redact", "0", "--yes")
    home.ok("merge", laptop.store)
    assert home.texts() == ["[redacted]", "theirs"]
