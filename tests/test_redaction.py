"""Redaction in one store: its log, summaries, backups and caches."""

import os
import pty
import shutil

import pytest
from support import fact, memo, snapshot


def test_after_redaction_no_file_holds_the_password(home):
    home.fill(3).ok("note", "the db password is hunter2")
    home.ok("pin", "3")
    home.fill(27).settle(lambda block: "mentions hunter2" if block.startswith("0-") else "clean")
    for path in (home.log, home.store / "TREE/8"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    home.ok("doctor", "--fix")
    shutil.copy(home.log, home.store / "LOG (conflicted copy).txt")
    shutil.copy(home.log, home.store / "LOG.txt.1-1.tmp")
    reply = home.ok("redact", "3", "--yes")
    assert "Git history" in reply
    assert "hunter2" not in reply
    assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1
    assert home.texts()[2:6] == [fact(2), "[redacted]", "[redacted]", fact(5)]
    assert home.summaries()["16-31"] == "clean"
    assert "Pinned" not in home.wake()
    home.assert_clean()


def test_redact_names_an_editors_backup_and_deletes_no_file_of_others(home):
    for name in ("LOG.txt~", "notes.tmp"):
        (home.store / name).write_text("hunter2")
    assert "LOG.txt~ is not memo's" in home.fill(["hunter2"]).ok("redact", "0", "--yes")
    assert (home.store / "LOG.txt~").exists()
    assert (home.store / "notes.tmp").exists()


def test_redacting_the_middle_of_a_chain_revives_nothing(home):
    home.fill(["old", "[replaces #0] secret", "[replaces #1] new"]).ok("redact", "1", "--yes")
    assert "old" not in home.wake()
    assert "Note #0 stands again" in home.ok("redact", "2", "--yes")


def test_redact_without_a_terminal_needs_yes_and_shows_no_text(home):
    before = snapshot(home.fill(["hunter2"]).store)
    result = home.spawn("redact", "0")
    assert result.status == 1
    assert "--yes" in result.err
    assert "hunter2" not in result.err + result.out
    assert "no note #7" in home.refused("redact", "0", "7", "--yes")
    assert snapshot(home.store) == before


def test_redact_asks_once_for_several_ids(home):
    result = home.fill(["hunter2", "swordfish"]).spawn("redact", "0", "1")
    assert "Erase #0, #1 for good?" in result.err
    assert home.texts() == ["hunter2", "swordfish"]


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", "[redacted]"), (b"\n", "hunter2")])
def test_redact_asks_on_a_terminal(home, answer, left):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    assert "Erase #0 for good?" in home.fill(["hunter2"]).spawn("redact", "0", stdin=terminal).err
    os.close(keyboard)
    os.close(terminal)
    assert home.texts() == [left]


def test_redaction_follows_copies_in_both_directions(home):
    home.fill(["secret"])
    for day, command in enumerate(["pin", "unpin"], 2):
        home.today = f"2026-03-0{day}"
        home.ok(command, "0")
    home.ok("redact", "1", "--yes")
    assert home.texts() == ["[redacted]"] * 3


def test_a_text_that_was_redacted_today_is_refused_but_one_from_format_1_is_kept(home):
    home.fill(["oops", "kept"]).ok("redact", "0", "--yes")
    assert "was redacted" in home.refused("note", "oops")
    home.fill(["oops"]).ok("merge", home.other("laptop").fill(["theirs"]).store)
    assert home.standing() == ["kept", "oops", "theirs"]
    home.assert_clean()


def test_redacting_a_short_text_keeps_other_lines_of_the_backups(home):
    home.fill(["api", "the api is down"])
    home.log.write_bytes(home.log.read_bytes().replace(b"\n", b"\r\n"))
    home.ok("doctor", "--fix")
    home.ok("redact", "0", "--yes")
    (backup,) = snapshot(home.store / "backups").values()
    assert backup.startswith(b"[redacted]\n#1 2026-03-01 the api is down")


def test_a_redaction_leaves_no_old_line_anywhere(home):
    home.fill(["hunter2", "other"]).fill(14).settle(lambda block: "other" if block == "8-15" else "has hunter2")
    home.ok("retire", "1")
    home.ok("redact", "0", "--yes")
    assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1


def test_a_redacted_correction_leaves_its_targets_summaries(summarised):
    home = summarised
    home.ok("note", "--replaces", "4", "hunter2")
    home.settle(lambda block: "now hunter2")
    home.ok("redact", "128", "--yes")
    assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1


def test_no_summary_keeps_a_word_that_only_a_redacted_note_had(home):
    home.fill(32).fill(["the log password is Zanzibar"])
    home.settle(lambda block: "facts; zanzibar" if block == "0-15" else "facts of the log")
    home.ok("redact", "32", "--yes")
    assert set(home.summaries()) == {"0-7", "8-15", "16-23", "24-31", "16-31"}


def test_a_log_from_before_a_redaction_is_a_fault_and_is_redacted_again(home):
    log = home.fill(["hunter2", "kept"]).log.read_bytes()
    home.ok("redact", "0", "--yes")
    home.log.write_bytes(log)
    assert "hunter2" not in home.wake()
    assert "was redacted" in home("doctor").out
    home.ok("doctor", "--fix")
    assert home.run("grep", "-r", "hunter2", str(home.store)).status == 1


def test_redact_reaches_a_short_line_that_was_added_by_hand_in_the_backups(home):
    with open(home.fill(["the api is slow"]).log, "ab") as log:
        log.write(b"2026-02-01 pin 1234\n")
    home.ok("doctor", "--fix")
    home.ok("redact", "1", "--yes")
    assert home.run("grep", "-r", "pin 1234", str(home.store)).status == 1


def test_a_redaction_takes_the_names_out_of_the_cache(overtaken):
    overtaken.ok("check")
    overtaken.ok("redact", "0", "--yes")
    assert overtaken.run("grep", "-r", "ship_fee", str(overtaken.path / ".optmem")).status == 1


def test_a_redaction_while_labels_are_worked_out_leaves_its_words_in_no_cache(overtaken, monkeypatch):
    label_for = memo.label_for

    def redacting(*arguments):
        overtaken.ok("redact", "0", "--yes")
        return label_for(*arguments)

    monkeypatch.setattr(memo, "label_for", redacting)
    overtaken.ok("check")
    assert overtaken.run("grep", "-r", "ship_fee", str(overtaken.path / ".optmem")).status == 1


def test_restore_refuses_a_text_that_was_redacted_today(home):
    home.fill(["port 3000"])
    home.today = "2026-03-02"
    home.ok("note", "port 3000")
    home.ok("redact", "1", "--yes")
    home.ok("retire", "0")
    assert "was redacted" in home.refused("restore", "0")
