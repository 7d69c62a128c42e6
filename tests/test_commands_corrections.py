"""Corrections, retirements, pins and retries."""

import os
import shutil

import pytest
from support import asked, covered, fact, nap_words, record, tiles


def test_no_command_presents_a_replaced_fact_as_current(summarised):
    home = summarised
    reply = home.ok("note", "--replaces", "#4", "now on 4000")
    assert reply == "Saved as #128.\nReplaced #4 2026-03-01 port is 3000\n"
    for output in (
        home.wake(),
        home.ok("zoom", "0-7"),
        home.ok("search", "port"),
        home.spawn("hook").out,
    ):
        assert "3000" not in output
    assert home.ok("search", "port").startswith("#128 2026-03-01 [replaces #4] now on 4000")
    for words in (["show", "4"], ["recall", "3000"]):
        assert "port is 3000 [replaced by #128]" in home.ok(*words)


def test_chains_lead_to_the_newest(home):
    home.fill(["port is 3000"]).ok("note", "--replaces", "0", "on 4000")
    home.ok("note", "--replaces", "1", "on 5000")
    assert home.ok("search", "port") == "#2 2026-03-01 [replaces #1] on 5000\n1 match.\n"
    assert "#0 was replaced by #2" in home.refused("note", "--replaces", "0", "on 6000")
    assert "no note #9" in home.refused("note", "--replaces", "9", "on 6000")


@pytest.mark.parametrize("change", [["note", "--replaces", "4", "on 4000"], ["redact", "4", "--yes"], ["retire", "4"]])
def test_an_answer_to_a_request_from_before_a_correction_is_asked_again(home, change):
    home.fill(4).fill(["port is 3000"]).fill(10)
    request = home.ok("note", "the sixteenth")
    home.ok(*change)
    for words in ("listens on 3000", "listens on 3000", "says nothing of it"):
        result = home(*nap_words(request, lambda block, words=words: words))
        assert result.status == 1
        assert set(home.summaries()) == {"8-15"}
        assert "3000" not in result.out
    assert home.answer(result.out) == ["0-7", "0-15"]


def test_a_correction_before_any_request_costs_no_extra_call(home):
    home.fill(10).ok("note", "--replaces", "4", "new")
    assert home.fill(4).answer(home.ok("note", "the sixteenth")) == ["0-7", "8-15", "0-15"]


def test_a_fresh_answer_after_a_correction_costs_no_extra_call(home):
    home.fill(4).fill(["port is 3000"]).fill(11).ok("note", "--replaces", "4", "the port is now 4000")
    assert home.settle(lambda block: "facts, and a port") == ["0-7", "8-15", "0-15"]


def test_a_summary_that_repeats_a_replaced_text_is_refused(summarised):
    summarised.ok("note", "--replaces", "4", "now on 4000")
    assert "repeats #4" in summarised.refused("nap", "0-7", "we know that port is 3000")


def test_a_pin_never_fades_and_counts_toward_the_budget(home):
    home.ok("note", "--pin", "never push to main")
    woken = home.fill(2000).wake()
    assert woken.startswith("Pinned #0 2026-03-01 never push to main\n")
    assert len(tiles(woken)) == 95


def test_pin_unpin_and_replacing_a_pin(summarised):
    home = summarised
    assert home.ok("pin", "4") == "Saved as #128.\n"
    assert home.ok("pin", "4") == "Note #128 is already pinned.\n"
    home.ok("note", "--replaces", "128", "now on 4000")
    assert "3000" not in str(home.summaries()) + home.wake()
    assert home.wake().startswith("Pinned #129 2026-03-01 now on 4000\n")
    assert home.wake().count("4000") == 1
    home.ok("unpin", "129")
    assert "Pinned" not in home.wake()
    assert home.texts()[-1] == "[replaces #129] now on 4000"


def test_a_full_set_of_pins_is_listed_in_the_refusal(home):
    for number in range(10):
        home.ok("note", "--pin", f"rule {number} ".ljust(280, "x"))
    message = home.refused("note", "--pin", "y" * 201)
    assert "1 too many" in message
    assert all(f"  #{number} rule {number}" in message for number in range(10))
    home.ok("note", "--replaces", "0", "z" * 280)


def test_a_mark_counts_toward_the_width_of_the_record(home):
    home.fill(10_001).fill(["x" * 280])
    assert "Cut 2 bytes" in home.refused("pin", "10001")


def test_the_cache_of_marks_notices_deletion_appends_swaps_and_garbage(home):
    home.ok("note", "--pin", "rule A")
    shutil.rmtree(home.store / ".cache")
    assert "Pinned #0" in home.wake()
    assert "Pinned #1" in home.fill(["[pin] rule B"]).wake()
    home.log.write_bytes(record(0, "plain") + record(1, "[replaces #0] newer"))
    assert "Pinned" not in home.wake()
    assert covered(home.wake()) == [1]
    for garbage in (b"", b"\xff" * 40, b"N"):
        (home.store / ".cache/state").write_bytes(garbage)
        assert covered(home.wake()) == [1]


def test_a_cache_that_cannot_be_written_is_no_error(home):
    (home.fill(16).store / ".cache").touch()
    home.ok("note", "--replaces", "3", "new")
    assert covered(home.wake()) == [0, 1, 2, *range(4, 17)]
    assert home.settle()


def test_marks_are_found_where_ids_gain_a_digit(home):
    home.fill(["[pin] rule" if id in (0, 9, 10, 99, 100, 999, 1000) else "[x] plain" for id in range(1001)])
    assert home.wake().count("Pinned") == 7


def test_a_retry_answers_with_the_same_id(home):
    for words in (["same"], ["--replaces", "0", "fixed"], ["--pin", "rule"]):
        assert home.ok("note", *words) == home.ok("note", *words)
    assert home.ok("note", "same") == "Saved as #3.\n"  # the first was replaced
    home.today = "2026-03-02"
    assert home.ok("note", "same") == "Saved as #4.\n"


def test_a_retry_must_match_the_pin_and_what_it_replaces(home):
    home.fill(["old"]).ok("note", "same")
    assert home.ok("note", "--pin", "same").startswith("Saved as #2.")
    assert home.ok("note", "--replaces", "0", "same").startswith("Saved as #3.")


def test_a_retry_is_known_among_the_last_hundred_and_reaches_the_disk(home, monkeypatch):
    home.ok("note", "same")
    home.fill(99).wake()
    synced, fsync = [], os.fsync

    def watched(file):
        synced.append(os.fstat(file).st_ino)
        fsync(file)

    monkeypatch.setattr(os, "fsync", watched)
    assert home.ok("note", "same") == "Saved as #0.\n"
    assert home.log.stat().st_ino in synced
    assert home.fill(1).ok("note", "same").startswith("Saved as #101.")


def test_a_list_of_topics_shows_no_text_that_has_stopped_being_true(home):
    home.fill(
        ["port is 3000", *map(fact, range(1, 31)), "port is 3001", "[replaces #0] 4000", "[replaces #31] [retired]"]
    )
    assert home.ok("zoom", "0-31").count("[not summarised yet]") == 2
    assert "300" not in home.ok("zoom", "0-31")


def test_several_ids_can_be_replaced_and_the_reply_quotes_each(home):
    reply = home.fill(["one", "[pin] two", "three"]).ok("note", "--replaces", "0", "--replaces", "1", "both")
    assert reply == "Saved as #3.\nReplaced #0 2026-03-01 one\nReplaced #1 2026-03-01 two\n"
    assert home.ok("note", "--replaces", "0", "--replaces", "1", "both") == reply
    assert home.standing() == ["*both", "three"]
    assert len(home.rows()) == 5


def test_two_notes_in_one_call_are_refused_and_loose_words_are_joined(home):
    words = ["--replaces", "7", "uses bun now", "--replaces", "9", "port is 4000"]
    assert "two notes" in home.fill(10).refused("note", *words)
    home.ok("note", "the", "dev port", "changed")
    assert home.texts()[-1] == "the dev port changed"


def test_a_retired_fact_leaves_wake_search_and_summaries_and_stays_in_the_log(summarised):
    home = summarised
    home.ok("pin", "4")
    reply = home.ok("retire", "4", "--why", "the server is gone")
    assert reply == "Retired #128 2026-03-01 port is 3000\n"
    shown = home.wake() + home.ok("search", "port server") + home.hook() + home.ok("zoom", "0-7")
    assert "3000" not in shown
    assert "server is gone" not in shown
    assert "Pinned" not in shown
    assert home.texts()[128:] == [
        "[pin, replaces #4] port is 3000 [retired]",
        "[replaces #128] [retired] the server is gone",
    ]
    assert home.ok("retire", "4") == "Already retired.\n"
    assert "#4 " not in home.wake()
    assert home.ok("zoom", "128-255") == "#128 2026-03-01 [retired]\n"


def test_retiring_a_correction_brings_nothing_back_and_a_stale_id_is_refused(home):
    home.fill(["old", "[replaces #0] new", "other"])
    assert "#0 was replaced by #1" in home.refused("retire", "2", "0")
    home.ok("retire", "0-1")
    assert home.standing() == ["other"]
    assert "retired" in home.refused("pin", "0")
    assert home.follow(home.refused("forget", "2")).out == "Retired #2 2026-03-01 other\n"


def test_a_block_in_which_nothing_holds_needs_no_summary_and_takes_no_line(home):
    assert asked(home.fill(32).ok("retire", "0-31")) == []
    assert covered(home.fill(1).wake()) == [64]
    assert [block for block in home.fill(63).settle() if block.startswith("0-")] == ["0-127"]


def test_text_that_reads_like_a_retirement_stays_a_correction(home):
    home.fill(1).ok("note", "--replaces", "0", "[retired] is our tag for old servers")
    assert home.standing() == ["[retired] is our tag for old servers"]
