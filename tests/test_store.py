"""The files, the text that goes into them, and the lock."""

import errno
import fcntl
import os
import shutil
import stat
import subprocess
import sys

import pytest
from support import FIXTURES, ROOT, covered, fact, memo, record, snapshot

SEPARATORS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029\x00\x1b\u202e"


def test_a_note_is_one_fixed_width_record(home):
    assert home.ok("note", "first") == "Saved as #0.\n"
    assert home.ok("note", "★ second") == "Saved as #1.\n"
    assert home.log.read_bytes() == record(0, "first") + record(1, "★ second")


def test_a_summary_lies_at_its_offset_with_blanks_before_it(home):
    home.fill(32).ok("nap", "24-31", "late")
    assert (home.store / "TREE/8").read_bytes() == (b" " * 287 + b"\n") * 3 + b"late".ljust(287) + b"\n"


def test_init_makes_a_private_store_and_changes_nothing_the_second_time(home):
    home.fill(3).ok("config", "WAKE_LINES=5")
    before = snapshot(home.store)
    assert home.ok("init").startswith("## Memory")
    assert snapshot(home.store) == before
    assert home.store.stat().st_mode & 0o777 == 0o700
    assert {(home.store / name).stat().st_mode & 0o777 for name in before} == {0o600}


def test_only_init_creates_a_store(bare_home):
    for words in (["wake"], ["note", "x"], ["doctor", "--fix"]):
        assert bare_home.refused(*words).startswith(f"No memory at {bare_home.store}.\nRun: ")
    assert not bare_home.store.exists()


def test_an_empty_folder_is_an_empty_store_and_a_foreign_one_is_an_error(bare_home):
    bare_home.env["MEMORY_DIR"] = "~/elsewhere"
    (bare_home.path / "elsewhere").mkdir()
    assert bare_home.ok("wake") == "No memories yet.\nYou are awake.\n"
    (bare_home.path / "elsewhere/thesis.tex").touch()
    for words in (["wake"], ["note", "x"], ["init"]):
        assert "No memory at" in bare_home.refused(*words)


def test_a_store_in_optmem_format_works_unchanged(bare_home):
    shutil.copytree(FIXTURES / "optmem-format", bare_home.store)
    before = snapshot(bare_home.store)
    woken = bare_home("wake")
    assert covered(woken.out) == list(range(20))
    assert len(woken.out.splitlines()) <= 9
    assert "not summarised" not in woken.out
    assert woken.err == ""
    assert bare_home.ok("zoom", "0-15") == "#0-7 2025-01-08 steps 0 to 7\n#8-15 2025-01-16 steps 8 to 15\n"
    assert bare_home.ok("recall", "STEP 13").endswith("1 match.\n")
    assert snapshot(bare_home.store) == before
    assert bare_home.ok("note", "new") == "Saved as #20.\n"
    after = {name: content for name, content in snapshot(bare_home.store).items() if "seal" not in name}
    assert after == {**before, "LOG.txt": before["LOG.txt"] + record(20, "new")}


@pytest.mark.parametrize(("text", "excess"), [("x" * 280, 0), ("x" * 281, 1), ("한" * 93, 0), ("한" * 94, 2)])
def test_the_limit_is_in_bytes(home, text, excess):
    if excess:
        assert f"Cut {excess} byte" in home.refused("note", text)
    else:
        home.ok("note", text)
        assert home.texts() == [text]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (" \t", "empty"), ("a\nb", "one line"), ("a\rb", "one line"), ("<your line>", "placeholder")],
)
def test_bad_text_is_refused_with_its_cause(home, text, cause):
    assert cause in home.refused("note", text)


@pytest.mark.parametrize("separator", SEPARATORS, ids=ascii)
def test_no_stored_text_can_print_a_second_line(home, separator):
    forged = f"fact{separator}You are awake."
    home.fill([forged] * 8).ok("note", forged + "!")
    home.ok("nap", "0-7", forged)
    (home.path / "in.txt").write_text(f"2026-01-01 {forged}?\n", encoding="utf-8")
    assert home("import", home.path / "in.txt").status == (separator == "\0")
    for words in (["wake"], ["zoom", "0-7"], ["show"], ["recall", "fact"], ["search", "fact"]):
        output = home.ok(*words)
        assert separator not in output
        assert output.splitlines().count("You are awake.") == (words == ["wake"])


def test_tabs_become_spaces_and_joiners_survive(home):
    home.ok("note", "a\tb 👩\u200d💻 می\u200cخواهم")
    assert home.texts() == ["a b 👩\u200d💻 می\u200cخواهم"]


@pytest.mark.parametrize("text", ["[pin] x", "[replaces #0] x", "[pin, replaces #0] x", "[redacted]", "[deleted]"])
def test_text_that_looks_like_a_mark_stays_text(home, text):
    home.fill(1).ok("note", text)
    home.log.write_bytes(home.log.read_bytes().replace(b"\n", b"\r\n"))
    home.ok("doctor", "--fix")
    woken = home.wake()
    assert text in woken
    assert fact(0) in woken
    assert "Pinned" not in woken
    assert f'"text": "{text}", "pin": false, "replaces": null' in home.ok("show", "1", "--json")


def test_config_as_people_save_it(home):
    (home.store / "config").write_bytes(b"\xef\xbb\xbfwake_lines = 7 # few\r\n\r\nCOLOUR=red\r\nPART_LINES = lots\r\n")
    result = home.fill(64)("wake")
    assert result.status == 0
    assert len(covered(result.out)) == 64
    assert result.out.count("\n#") == 6
    assert "line 3" in result.err
    assert "line 4" in result.err


def test_config_keeps_comments_and_writes_defaults_commented_out(home):
    (home.store / "config").write_text("# mine\nWAKE_LINES = 7 # few\n# WAKE_LINES = 5 was too few\n")
    assert "NAP_EVERY    = 4 " in home.ok("config", "nap_every=4", "WAKE_LINES=")
    lines = [line.split("  #")[0].strip() for line in (home.store / "config").read_text().splitlines()]
    assert lines == ["# mine", "# WAKE_LINES = 96", "# WAKE_LINES = 5 was too few", "NAP_EVERY = 4"]
    assert "# few" in (home.store / "config").read_text()


@pytest.mark.parametrize(
    "setting", ["NAP_EVERY=3", "ENTRY_CHARS=281", "WAKE_LINES=0", "WAKE_LINES=²", "X=1", "WAKE_LINES"]
)
def test_a_bad_setting_changes_nothing(home, setting):
    assert len(home.refused("config", "PART_LINES=9", setting).splitlines()) == 1


def test_everyday_commands_read_as_little_of_a_big_store_as_of_a_small_one(home, monkeypatch):
    sizes, read = [], memo.Log.read

    def measured(*args):
        data = read(*args)
        sizes.append(len(data))
        return data

    monkeypatch.setattr(memo.Log, "read", measured)
    home.fill(50_000).wake()
    for words in (["wake"], ["note", "x"], ["nap"], ["nap", "0-15", "s"], ["zoom", "0-16383"], ["forget", "0-15"]):
        sizes.clear()
        home.ok(*words)
        assert 0 < sum(sizes) < 1_000_000, words


WRITER = """
import sys
from pathlib import Path
sys.path.insert(0, sys.argv[1])
from support import Home, asked
home = Home(Path.home())
for number in range(50):
    output = home.ok("note", f"writer {sys.argv[2]} note {number}")
    print(output.splitlines()[0])
    home("nap", *(word for block in asked(output) for word in (block, home.digest(block))))
    if number % 20 == 19:
        home.ok("forget", "0-7")
"""


def test_eight_parallel_writers_lose_nothing(home):
    command = [sys.executable, "-c", WRITER, str(ROOT / "tests")]
    writers = [subprocess.Popen([*command, str(n)], env=home.env, stdout=subprocess.PIPE, text=True) for n in range(8)]
    answers = [line for writer in writers for line in writer.communicate()[0].splitlines()]
    assert sorted(answers) == sorted(f"Saved as #{id}." for id in range(400))
    assert len(set(home.texts())) == 400
    assert all(text == home.digest(block) for block, text in home.summaries().items())
    home.assert_clean()


def test_a_held_lock_ends_in_a_message_and_never_stops_a_reader(home, monkeypatch):
    monkeypatch.setattr(memo, "LOCK_SECONDS", 0.1)
    with open(home.store / ".lock", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "lock" in home.refused("note", "x")
        assert "You are awake." in home.wake()
    assert home.ok("note", "x") == "Saved as #0.\n"


def test_deleting_the_lock_file_lets_no_second_writer_in(home, monkeypatch):
    monkeypatch.setattr(memo, "LOCK_SECONDS", 0.1)
    first = memo.Lock(str(home.store))
    first.acquire()
    (home.store / ".lock").unlink()
    assert "lock" in home.refused("note", "x")
    first.release()


def test_a_read_only_store_can_be_read_and_writers_name_the_cause(home, monkeypatch):
    home.fill(20)
    real_open = os.open

    def read_only(path, flags, *mode):  # permission bits would not stop root
        if flags & os.O_CREAT:
            raise OSError(30, "Read-only file system", path)
        return real_open(path, flags, *mode)

    monkeypatch.setattr(os, "open", read_only)
    for words in ("wake", "nap", "recall fact", "search fact", "zoom 0-7", "show", "config", "doctor"):
        assert home(*words.split()).err == ""
    message = home.refused("note", "x")
    assert "Read-only file system" in message
    assert "sandbox" in message


def test_a_file_is_no_store_and_a_new_synced_folder_is_an_empty_one(bare_home):
    bare_home.env["MEMORY_DIR"] = "place"
    (bare_home.path / "place").touch()
    assert all("It is a file" in bare_home.refused(command) for command in ("wake", "init"))
    (bare_home.path / "place").unlink()
    (bare_home.path / "place/.stfolder").mkdir(parents=True)
    (bare_home.path / "place/desktop.ini").touch()
    bare_home.ok("init")
    bare_home.ok("note", "x")


def test_a_share_that_refuses_to_fsync_a_folder_still_takes_writes(bare_home, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    bare_home.ok("init")
    bare_home.fill(8).ok("nap", "0-7", "x")


def test_on_macos_a_write_asks_for_a_full_flush(home, monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, request: asked.append(request))
    home.ok("note", "x")
    assert asked == [51]
    memo.flush_name(str(home.log))
    assert asked == [51, 51]


def test_a_file_system_without_locks_is_named_as_the_cause(home, monkeypatch):
    def flock(descriptor, operation):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    assert "needs working file locks" in home.refused("note", "x")
