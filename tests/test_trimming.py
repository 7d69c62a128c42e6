"""A correction is one call: the summaries above it are trimmed at once, and revised with the next request."""

import os
import shutil
import time

import pytest
from support import FORMAT_2, FORMAT_3, asked, memo, nap_words

LINE = "Staging needs the VPN; the port is 3000, logs go to syslog."
TRIMMED = "Staging needs the VPN; … logs go to syslog."
ABOVE = ["0-7", "0-15", "0-31", "0-63"]


def summarise(home, line=LINE):
    """64 notes, of which #4 says 3000, with the line as every summary above it."""
    home.fill(4).fill(["the dev port is 3000"]).fill(59)
    home.settle(lambda block: line if block in ABOVE else "other things")
    home.ok("nap", "0-7", line)
    home.ok("config", "WAKE_LINES=4")
    return home


@pytest.fixture
def corrected(home):
    summarise(home).ok("note", "--replaces", "4", "now on 4000")
    return home


def above(home):
    return [home.summaries().get(block) for block in ABOVE]


@pytest.mark.parametrize("words", [["note", "--replaces", "4", "now on 4000"], ["retire", "4"]])
def test_a_correction_asks_for_nothing_and_keeps_the_rest_of_each_summary(home, words):
    assert "Run:" not in summarise(home).ok(*words)
    assert above(home) == [TRIMMED] * 4
    assert TRIMMED in home.ok("search", "syslog")
    assert "Run:" not in home.wake() + home.event(source="startup") + home.ok("note", "a plain note")
    home.assert_clean()


def test_a_restoration_asks_for_nothing(corrected):
    corrected.fill(15).settle(lambda block: "now on 4000; fillers" if block.startswith("64") else "fine")
    assert "Run:" not in corrected.ok("restore", "4")
    assert corrected.summaries()["64-79"] == "… fillers"


@pytest.mark.parametrize(
    ("line", "fact", "replacement", "left"),
    [
        ("uv, never pip; tabs", "install it with uv and a lock file", "", "… never pip; tabs"),
        ("tabs; yarn builds the web app in two minutes", "use yarn", "", "tabs; …"),
        ("tabs; Server lauscht auf 3000 und startet langsam", "the dev port is now 3000", "", "tabs; …"),
        ("tabs; worker count of 8 in staging", "keep 8 threads per box", "keep 8 threads per pod", None),
        ("端口是三千，使用制表符。", "开发端口是三千", "", "… 使用制表符。"),
        ("… the port; … tabs", "dev port", "", "… tabs"),
        ("… the port", "dev port", "", ""),
    ],
)
def test_which_clauses_are_cut(line, fact, replacement, left):
    assert memo.trimmed(line, fact, replacement) == (line if left is None else left)


@pytest.mark.parametrize("line", ["Der Server lauscht auf dreitausend; VPN", "the port is 3000"])
def test_a_summary_with_no_clause_to_cut_or_none_to_keep_is_dropped_and_asked_for_once(home, line):
    assert asked(summarise(home, line).ok("retire", "4")) == ABOVE
    assert above(home) == [None] * 4
    assert home.ok("retire", "40").splitlines()[1:] == [f"Run: {memo.spell_tool(home.context())} nap"]
    assert "Run:" not in home.ok("note", "a plain note")


def test_the_next_usual_request_carries_one_revision_for_all_changes(corrected):
    corrected.fill(["logs go to syslog"] + [f"other {number}" for number in range(13)])
    corrected.ok("config", "WAKE_LINES=")
    request = corrected.ok("note", "the eightieth")
    assert asked(request) == [*ABOVE, "64-71", "72-79", "64-79"]
    assert "\nEnded: the dev port is 3000\n" in request
    assert request.count("now on 4000") == 1
    assert "\nWas: 0-7 Staging needs the VPN; ~~the port is 3000,~~ logs go to syslog.\n" in request
    assert corrected.ok(*nap_words(request, lambda block: "revised")).endswith("Nothing left to compress.\n")
    assert above(corrected) == ["revised"] * 4


def test_equals_brings_back_a_higher_line_that_quotes_another_note(home):
    home.fill(["use npm"]).fill(20).fill(["in CI use npm ci"]).fill(10)
    home.settle(lambda block: "in CI use npm ci; tabs" if block == "0-31" else "use npm; tabs")
    home.ok("nap", "0-7", "use npm; tabs")
    home.ok("retire", "0")
    result = home(*nap_words(home.ok("nap"), lambda block: "tabs" if block == "0-15" else "="))
    assert "0-7 was not saved. It repeats #0" in result.err
    assert home.summaries()["0-31"] == "in CI use npm ci; tabs"


def numbered(home, total):
    """Each note has a word of its own, and each summary lists those of its first notes."""
    home.fill([f"topic{id}x" for id in range(total)])

    def listing(block):
        first, last = map(int, block.split("-"))
        return "; ".join(["kept", *(f"topic{id}x" for id in range(first, last + 1)[:16])])

    home.settle(listing)
    return home


def test_a_revision_in_several_parts_leaves_the_tree_whole(home):
    numbered(home, 256).ok("config", "PART_CHARS=2500")
    blocks = set(home.summaries())
    replies = [home.ok("note", "--replaces", id, f"new{id}y") for id in range(0, 240, 4)]
    request = home.ok("nap")
    parts = 0
    while asked(request):
        assert len(request.encode()) <= 2500
        request = home.ok(*nap_words(request, lambda block: "revised"))
        parts += 1
    assert parts > 2
    assert sum("Compress" in reply for reply in replies) == 3  # each sixteenth, as ever
    assert blocks <= set(home.summaries())
    assert "…" not in str(home.summaries())
    home.assert_clean()


def touch(home):
    os.utime(home.log, (1, 1))


def lose_cache(home):
    shutil.rmtree(home.store / ".cache")


def redact_another(home):
    home.ok("note", "hunter2")
    home.ok("redact", len(home.rows()) - 1, "--yes")


def fix(home):
    home.ok("doctor", "--fix")


@pytest.mark.parametrize("mishap", [touch, lose_cache, redact_another, fix])
def test_trimmed_lines_outlive_the_cache_and_old_lines_an_audit(corrected, mishap):
    mishap(corrected)
    assert TRIMMED in corrected.event(source="startup")
    assert ("Was: 0-7" in corrected.ok("nap")) == (mishap is not lose_cache)


def test_an_old_line_goes_when_its_notes_were_edited(corrected):
    corrected.log.write_bytes(corrected.log.read_bytes().replace(b"number 40 ", b"numero 40 "))
    assert "Was: 0-31" in corrected.ok("nap")
    assert "Was: 0-63" not in corrected.ok("nap")


def test_equals_is_refused_once_the_old_line_is_lost(corrected):
    request = corrected.ok("nap")
    lose_cache(corrected)
    result = corrected(*nap_words(request, lambda block: "="))
    assert "no old line" in result.err
    assert corrected.answer(result.out) == ABOVE


def test_twelve_corrections_in_a_block_and_one_of_a_correction_ask_for_nothing(home):
    numbered(home, 64)
    replies = [home.ok("note", "--replaces", id, f"new{id}y") for id in range(0, 60, 5)]
    replies.append(home.ok("note", "--replaces", "64", "newest"))
    assert "Run:" not in "".join(replies)
    assert home.summaries()["0-63"].startswith("kept; … topic1x; ")
    assert home.ok("nap").count("Ended: ") == 13


@pytest.mark.parametrize("store", [[], ["--global"]])
def test_after_two_weeks_one_plain_note_in_either_store_asks_for_the_revision(corrected, store):
    corrected.repository("shop")
    corrected.ok("init", "--project")
    corrected.today = memo.date_at(time.time() + 12 * memo.DAY)
    assert "Compress" not in corrected.ok(*store, "note", "too early")
    corrected.today = memo.date_at(time.time() + 15 * memo.DAY)
    assert "\nWas: " in corrected.ok(*store, "note", "in time")
    assert "Compress" not in corrected.ok(*store, "note", "no nagging")


def test_a_redaction_never_trims_and_takes_the_old_lines_along(corrected):
    corrected.ok("redact", "5", "--yes")
    assert above(corrected) == [None] * 4
    assert corrected.run("grep", "-r", "syslog", str(corrected.store)).status == 1


def test_a_correction_that_comes_by_sync_trims_too_even_with_a_redaction(home, place):
    summarise(home).ok("note", "hunter2")
    home.ok("sync", place)
    laptop = home.machine("laptop")
    laptop.ok("sync", place)
    home.ok("note", "--replaces", "4", "now on 4000")
    home.ok("redact", "64", "--yes")
    home.ok("sync")
    laptop.ok("sync")
    assert above(laptop) == [TRIMMED] * 4
    assert "Was: 0-7" in laptop.ok("nap")
    assert home.run("grep", "-r", "the port is 3000", str(place)).status == 1


@pytest.mark.parametrize("release", [None, FORMAT_2, FORMAT_3])
def test_a_new_machine_on_any_release_takes_the_trimmed_summaries(corrected, place, release):
    corrected.ok("sync", place)
    laptop = corrected.machine("laptop")
    if release:
        laptop.downgrade(release)
    laptop.ok("sync", place)
    assert TRIMMED in laptop.ok("zoom", "0-63")
    laptop.assert_clean()
