"""The log and the tree after editors, git and power cuts."""

import itertools
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import HARMLESS, covered, fact, memo, nap_words, record, snapshot, swap

FACTS = [fact(id) for id in range(40)]


def with_fact(id, text):
    return [*FACTS[:id], text, *FACTS[id + 1 :]]


LONG = fact(5) + " and more" * 40
CHANGING = {
    "shorter": (swap(5, lambda line: line.replace(b"number ", b"")), with_fact(5, "fact 5 of the log")),
    "longer": (swap(5, lambda line: line.replace(b"log", b"long log")), with_fact(5, "fact number 5 of the long log")),
    "retyped": (swap(5, lambda line: b"#5 2026-03-01 new\n"), with_fact(5, "new")),
    "overflow": (
        swap(5, lambda line: b"#5 2026-03-01 %s\n" % LONG.encode()),
        [*with_fact(5, LONG[:303]), LONG[304:]],
    ),
    "appended": (lambda log: log + b"by hand\n2026-01-01 dated", [*FACTS, "by hand", "dated"]),
    "inserted": (swap(5, lambda line: line + b"#1 priority\n"), [*FACTS, "#1 priority"]),
    "id lost": (swap(5, lambda line: line[3:]), FACTS),
    "wild id": (lambda log: log + b"#999999 2026-03-01 typed\n", [*FACTS, "typed"]),
    "copied and edited": (swap(5, lambda line: line + record(5, "variant")), [*with_fact(5, "variant"), fact(5)]),
    "deleted": (swap(5, lambda line: b""), with_fact(5, "[deleted]")),
    "first deleted": (swap(0, lambda line: b""), with_fact(0, "[deleted]")),
    "zeroed": (swap(5, lambda line: bytes(320)), with_fact(5, "[deleted]")),
    "same size": (
        lambda log: log.replace(b"fact number 5 ", b"5 ").replace(b"fact number 7 ", b"fact number fact number 7 "),
        [*with_fact(5, "5 of the log")[:7], "fact number " + fact(7), *FACTS[8:]],
    ),
    "Latin-1": (swap(5, lambda line: line.replace(b"fact", b"f\xe4ct")), with_fact(5, "f\ufffdct number 5 of the log")),
}


@pytest.fixture
def store(home):
    home.fill(40).settle(home.digest)
    home.ok("nap", "0-7", home.digest("0-7"))
    return home


def injure(path, *injuries):
    for injury in injuries:
        path.write_bytes(injury(path.read_bytes()))
    return path.read_bytes()


def assert_survives(home, texts, damaged):
    """wake shows every memory, the next note loses none, and doctor --fix leaves a clean store."""
    before = snapshot(home.store)
    woken = home("wake")
    assert woken.status == 0
    assert len(woken.err.splitlines()) <= 1
    notes = [text for text in texts if text != "[deleted]"]
    assert [line.split(" ", 2)[2] for line in woken.out.splitlines()[:-1]] == notes
    assert home("doctor").status == 1
    assert snapshot(home.store) == before
    assert home.ok("note", "next") == f"Saved as #{len(texts)}.\n"
    home.ok("doctor", "--fix")
    assert home.texts() == [*texts, "next"]
    assert any(content.startswith(damaged) for content in snapshot(home.store / "backups").values())
    assert all(text == home.digest(block) for block, text in home.summaries().items() if "\ufffd" not in texts[5])
    home.assert_clean()


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_injuries_are_undone_byte_for_byte(store, name):
    log = store.log.read_bytes()
    summaries = store.summaries()
    assert_survives(store, FACTS, injure(store.log, HARMLESS[name]))
    assert store.log.read_bytes() == log + record(40, "next")
    assert store.summaries() == summaries or name == "lines joined"


@pytest.mark.parametrize("name", CHANGING)
def test_edits_are_kept_and_no_summary_outlives_them(store, name):
    injury, texts = CHANGING[name]
    assert_survives(store, texts, injure(store.log, injury))


@pytest.mark.parametrize("name", sorted(set(CHANGING) - {"zeroed", "wild id"}))
def test_edits_combined_with_what_editors_do(home, name):
    injury, texts = CHANGING[name]
    home.fill(40)
    for length in (1, 2, 4):
        for extras in itertools.combinations(["stripped", "no last newline", "CRLF", "BOM"], length):
            home.log.write_bytes(b"".join(record(id, text) for id, text in enumerate(FACTS)))
            injure(home.log, injury, *map(HARMLESS.get, extras))
            assert home.texts() == texts, extras


@pytest.mark.parametrize("line", [b"#999999 2026-03-01 typed\n", b"#999999 2026-03-01 typed \n"])
def test_a_wild_id_is_repaired_in_a_store_with_a_redaction_and_a_backup_of_summaries(store, line):
    store.ok("redact", "39", "--yes")
    injure(store.store / "TREE/16", HARMLESS["CRLF"])
    injure(store.log, lambda log: log + line)
    store.ok("doctor", "--fix")
    assert store.texts() == [*with_fact(39, "[redacted]"), "typed"]
    store.assert_clean()


def test_trimming_only_the_end_of_the_file_keeps_the_last_memory(home):
    home.fill(3).ok("note", "the last")
    injure(home.log, bytes.rstrip)
    shutil.rmtree(home.store / ".cache")
    assert home.texts()[3:] == ["the last"]


def test_a_log_cut_at_any_byte_keeps_every_whole_memory_and_no_half_one(home):
    log = home.fill(["one", "twö words", "thrée more words"]).log.read_bytes()
    for length in range(320, 720):
        home.log.write_bytes(log[:length])
        texts = home.texts()
        assert texts == ["one", "twö words", "thrée more words"][: len(texts)]
        assert len(texts) >= (length + 1) // 320


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 1600), st.integers(0, 400), st.binary(max_size=8)), min_size=1, max_size=4))
def test_salvage_of_arbitrary_damage_is_sound_and_keeps_untouched_lines(splices):
    log = b"".join(record(id, fact(id)) for id in range(5))
    for start, length, new in splices:
        log = log[:start] + new + log[start + length :]
    lines = re.findall(r"[^\n]*\n|[^\n]+", log.decode(errors="replace").replace("\r", "\n"))
    memories = list(memo.salvage_log(memo.GroupedLines(lines, False), (), "2026-03-01").draft.notes())
    assert all(any(fact(id) in memory.text for memory in memories) for id in range(5) if record(id, fact(id)) in log)


def test_a_clone_with_crlf_keeps_its_summaries(store):
    store.ok("config", "WAKE_LINES=12")
    store.settle(store.digest)
    before = snapshot(store.store)
    woken = store.wake()
    for path in [store.log, *(store.store / "TREE").iterdir()]:
        injure(path, HARMLESS["CRLF"], HARMLESS["BOM"])
    assert store.wake() == woken
    store.ok("doctor", "--fix")
    assert before.items() <= snapshot(store.store).items()


@pytest.mark.parametrize(
    "injury",
    [None, lambda level: level[:400], lambda level: bytes(len(level)), HARMLESS["stripped"], lambda level: b"junk\n"],
)
@pytest.mark.parametrize("levels", ["*", "16"])
def test_damaged_summaries_are_simply_due_again(store, injury, levels):
    store.ok("config", "WAKE_LINES=12")
    for path in (store.store / "TREE").glob(levels):
        if injury:
            injure(path, injury)
        else:
            path.unlink()
    assert covered(store.wake()) == list(range(40))
    store.settle(store.digest)
    store.ok("doctor", "--fix")
    store.settle(store.digest)
    assert "not summarised" not in store.wake()
    assert {"0-15", "16-31", "0-31"} <= set(store.summaries())
    assert all(text == store.digest(block) for block, text in store.summaries().items())
    store.assert_clean()


def test_an_older_log_beside_a_newer_tree(store):
    injure(store.log, lambda log: log[: 20 * 320])
    for number in range(20):
        store.ok("note", f"another history {number}")
    assert set(store.summaries()) == {"0-7", "8-15", "0-15"}


@pytest.mark.parametrize("lose", [lambda log: log.unlink(), lambda log: log.write_bytes(b"")])
def test_a_lost_log_is_an_error_and_never_an_empty_past(store, lose):
    lose(store.log)
    for words in (["wake"], ["note", "x"], ["init"], ["doctor", "--fix"]):
        assert "Restore it" in store.refused(*words)
    shutil.rmtree(store.store / "TREE")
    store.log.touch()
    assert store.ok("note", "afresh") == "Saved as #0.\n"


def test_a_log_saved_as_utf16_is_left_alone(store):
    injure(store.log, lambda log: log.decode().encode("utf-16"))
    assert "UTF-16" in store.refused("note", "x")


def test_doctor_reports_and_draws_the_tree(home):
    home.fill(["[pin] rule"]).fill(63).ok("config", "WAKE_LINES=14")
    home.ok("nap", "0-15", "a", "16-31", "b", "0-31", "c")
    assert home.ok("doctor").splitlines()[1:] == [
        "Size: 64 notes, 2026-03-01 to 2026-03-01, 0.0 MB",
        "Notes: 64 standing, 0 corrected or retired",
        "Pins: 1, 4 of 3000 bytes",
        "Summaries due: 3",
        "       32 |================================                                |",
        "       16 |WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW                                |",
        "        8 |                                ????????????????????????        |",
        "        1 |========================================================WWWWWWWW|",
        "   in the order saved: = written, . due, W shown by wake, ? shown but due",
        "No faults.",
    ]


@pytest.fixture
def sealed(home):
    """Summaries that memo wrote, over a log with one correction."""
    home.fill(63).fill(["[replaces #20] corrected"]).ok("config", "WAKE_LINES=200")
    home.settle(home.digest)
    return home


def drop_line(number):
    return lambda content: b"".join(line for row, line in enumerate(content.splitlines(True)) if row != number)


@pytest.mark.parametrize(
    ("name", "injury", "due"),
    [
        ("LOG.txt", lambda log: log.replace(b"fact number 5 ", b"fake number 5 "), "0-7 0-15 0-31 0-63"),
        ("LOG.txt", drop_line(63), "16-23 16-31 0-31 56-63 48-63 32-63 0-63"),
        ("LOG.txt", lambda log: log.replace(b"corrected", b"rewritten"), "16-23 16-31 0-31 56-63 48-63 32-63 0-63"),
        ("TREE/8", drop_line(6), "48-55 56-63"),
        ("TREE/16", lambda level: b"0" * 32 + level[32:], "0-15 0-31 0-63"),
    ],
)
def test_only_the_summaries_that_a_change_touches_are_due_again(sealed, name, injury, due):
    before = set(sealed.summaries())
    injure(sealed.store / name, injury)
    assert sealed("doctor").status == 1
    for block in due.split():
        assert sealed.ok("search", sealed.summaries().get(block, "none")) == "No match.\n" or name == "TREE/8"
    sealed.ok("pin", "40")
    assert before - set(sealed.summaries()) == set(due.split())
    sealed.assert_clean()


def test_a_log_in_another_order_gets_no_summary_and_no_late_nap_over_other_memories(home):
    home.fill(16).settle()
    request = home.fill(15).ok("note", "the last")
    home.log.write_bytes(b"".join(record(id, fact(31 - id)) for id in range(32)))
    assert "summary of" not in home.ok("zoom", "0-15") + home.ok("zoom", "0-31")
    assert "have changed" in home.refused(*nap_words(request))


def test_an_unsealed_summary_is_trusted_and_sealed_by_the_next_writer(sealed):
    for seals in (sealed.store / "TREE").glob("seal-*"):
        seals.unlink()
    assert sealed.digest("0-7") in sealed.ok("zoom", "0-15")
    sealed.ok("note", "next")
    injure(sealed.log, lambda log: log.replace(b"fact number 5 ", b"fake number 5 "))
    assert "fake number 5" in sealed.ok("zoom", "0-15")


def test_the_owners_files_are_never_merged_or_deleted(store):
    own = {
        name: record(0, "mine")
        for name in ("LOG-notes.txt", "LOG-notes.tmp", "LOG 2025.txt", "TREE/16.bak", "backups/mine")
    }
    (store.store / "backups").mkdir()
    for name, content in own.items():
        (store.store / name).write_bytes(content)
    store.ok("doctor", "--fix")
    store.ok("redact", "3", "--yes")
    assert own.items() <= snapshot(store.store).items()
    assert "mine" not in store.texts()


def test_a_conflict_in_config_is_a_fault_that_fix_mends(home):
    (home.store / "config").write_text("<<<<<<< HEAD\nWAKE_LINES = 7\n=======\nWAKE_LINES = 9\n>>>>>>> main\n")
    assert "config" in home("doctor").out.partition("Fault")[2]
    home.ok("doctor", "--fix")
    assert (home.store / "config").read_text() == "WAKE_LINES = 7\n"


def test_backups_stay_bounded(store):
    for _ in range(25):
        injure(store.log, HARMLESS["CRLF"])
        store.ok("doctor", "--fix")
    assert len(snapshot(store.store / "backups")) == 10


def test_a_failed_command_leaves_even_a_repair_undone(store):
    shutil.copy(store.log, store.store / "LOG 2.txt")
    injure(store.log, HARMLESS["CRLF"])
    for words in (["redact", "99", "--yes"], ["note", ""], ["nap", "32-39", ""]):
        assert "Repaired" not in store.refused(*words)


def test_a_reader_skips_a_torn_record_without_reading_the_log(home, monkeypatch):
    home.fill(20_000).wake()
    injure(home.log, lambda log: log + b"#20000 2026-03-01 half")
    monkeypatch.delattr(memo, "mend_log")
    woken = home("wake")
    assert covered(woken.out) == list(range(20_000))
    assert "unfinished" in woken.err


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_tree_that_was_never_sealed_is_trusted_only_over_a_sound_log(home, is_damaged):
    home.fill(16).settle()
    for seals in (home.store / "TREE").glob("seal-*"):
        seals.unlink()
    if is_damaged:
        home.log.write_bytes(home.log.read_bytes().replace(b"number 3 ", b"number three "))
    home.ok("note", "a writer seals or drops them")
    assert len(home.summaries()) == (0 if is_damaged else 3)


def test_a_summary_with_no_seal_in_a_sealed_level_is_due_again(home):
    home.fill(16).ok("nap", "0-7", "sealed")
    with open(home.store / "TREE/8", "ab") as level:
        level.write(b"from another program".ljust(287) + b"\n")
    assert "another program" not in home.ok("zoom", "0-15")
