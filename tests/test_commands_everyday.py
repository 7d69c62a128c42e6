"""wake, note, nap, zoom, show and forget."""

import json
import re

import pytest
from support import asked, covered, fact, tiles


def test_only_the_sixteenth_note_asks_and_shows_each_memory_once(home):
    replies = [home.ok("note", fact(id)) for id in range(16)]
    assert replies[:15] == [f"Saved as #{id}.\n" for id in range(15)]
    _, request, *sources, step = replies[15].splitlines()
    assert request.startswith("Compress memories #0-15")
    assert sources == [f"  #{id} 2026-03-01 {fact(id)}" for id in range(16)]
    assert re.fullmatch(r"Run: .* nap 0-7 '<your line>' 8-15 '<your line>' 0-15 '<your line>' --stamp \w{12}", step)
    assert home.ok("nap", "0-7", "a", "8-15", "b", "0-15", "c") == (
        "0-7 saved.\n8-15 saved.\n0-15 saved.\nNothing left to compress.\n"
    )
    assert home.ok("nap", "0-7", "again").startswith("0-7 is already settled.")
    assert home.summaries()["0-7"] == "a"


def test_a_larger_block_is_asked_from_its_halves_in_the_same_request(home):
    home.fill(31).settle()
    request = home.ok("note", "the last")
    assert asked(request) == ["16-23", "24-31", "16-31", "0-31"]
    assert "  #0-15 2026-03-01 summary of 0-15\n" in request
    assert fact(3) not in request


@pytest.mark.parametrize(("every", "calls", "summaries"), [(16, 8, 31), (2, 64, 127)])
def test_an_agent_that_answers_every_request(home, every, calls, summaries):
    home.ok("config", f"NAP_EVERY={every}")
    answered = [home.answer(home.ok("note", fact(id))) for id in range(128)]
    assert sum(map(bool, answered)) == calls
    assert len(home.summaries()) == summaries
    assert "not summarised" not in home.wake()


def test_only_the_bad_lines_of_a_batch_are_asked_again(home):
    result = home.fill(32)("nap", "0-7", "ok", "8-15", "x" * 290, "0-15", "ok", "16-31", "x" * 281, "0-31", "ok")
    assert result.status == 1
    assert set(home.summaries()) == {"0-7", "0-15"}
    assert "8-15 was not saved. Too long: 290 bytes, limit 280. Cut 10 bytes." in result.err
    assert asked(result.out) == ["8-15", "16-31", "0-31"]


def test_nap_takes_any_block_whose_sources_exist_in_any_order(home):
    home.fill(33).ok("nap", "2-3", "pair", "0-31", "c", "16-31", "b", "#0-15", "a")
    assert set(home.summaries()) == {"2-3", "0-15", "16-31", "0-31"}


@pytest.mark.parametrize("words", ["0-31 x", "32-47 x", "3-9 x", "4 x", "0-7", "x y"])
def test_nap_refuses_what_is_not_ready_or_not_a_block(home, words):
    assert home.fill(40).refused("nap", *words.split())


def test_a_backlog_blocks_nothing_and_comes_newest_first_in_parts(home):
    home.fill(1000)
    woken = home.wake()
    assert covered(woken) == list(range(1000))
    assert "[not summarised yet]" in woken
    assert woken.count("Compress memories") == 1
    assert woken.index("You are awake.") < woken.index("Compress")
    assert home.ok("note", "no nagging") == "Saved as #1000.\n"
    request = home.ok("nap")
    assert "can wait" in request
    assert len(request.encode()) <= 20_000
    assert int(asked(request)[0].split("-")[0]) > 500
    assert len(home.answer(request)) < 170
    home.answer(home.wake())
    assert "not summarised" not in home.wake()


@pytest.mark.parametrize("lines", [1, 3, 8, 20, 96])
def test_wake_keeps_its_budget_of_lines_and_can_always_be_settled(home, lines):
    home.fill(333).ok("config", f"WAKE_LINES={lines}")
    home.settle()
    woken = home.wake()
    assert covered(woken) == list(range(333))
    assert "not summarised" not in woken
    assert len(tiles(woken)) <= max(lines, bin(333).count("1"))


@pytest.mark.parametrize("limit", [600, 2000, 9000])
def test_wake_keeps_its_budget_of_bytes(home, limit):
    home.fill(["x" * 280] * 500).settle(lambda block: "s" * 280)
    home.ok("config", f"WAKE_CHARS={limit}")
    memories = home.wake().partition("You are awake.")[0]
    assert covered(memories) == list(range(500))
    assert limit / 2 < len(memories.encode()) <= limit


@pytest.mark.parametrize("settings", ["PART_CHARS=2000", "PART_LINES=9", "PART_CHARS=2000 WAKE_CHARS=9000"])
def test_parts_keep_their_limits_and_lose_no_line_to_notes_and_naps_between(home, settings):
    home.fill(700).ok("config", *settings.split())

    def parallel_session():
        home.ok("note", f"meanwhile {home.log.stat().st_size}", "--pin")
        if blocks := asked(home.ok("nap")):
            home.ok("nap", *(word for block in blocks for word in (block, "long " * 50)))

    parts = home.wake_parts(between=parallel_session)
    assert len(parts) > 2
    assert covered("".join(parts)) == list(range(700))
    assert re.search(r"\nNot awake yet\. Run: .* wake 2 700\n$", parts[0])
    assert all(len(part.encode()) <= 2000 if "CHARS" in settings else part.count("\n") <= 9 for part in parts)


@pytest.mark.parametrize("words", ["wake 0", "wake 9", "wake 1 999", "zoom 3-9", "zoom 9-3", "zoom 32-63", "show 99"])
def test_a_number_out_of_range_gets_a_clear_line(home, words):
    assert len([line for line in home.fill(20).refused(*words.split()).splitlines() if "Run: " not in line]) == 1


def test_zoom_shows_halves_or_the_memories_of_a_small_bare_half(home):
    home.fill(64).ok("nap", "0-7", "first eight")
    assert home.ok("zoom", "#0-15").splitlines() == [
        "#0-7 2026-03-01 first eight",
        *(f"#{id} 2026-03-01 {fact(id)}" for id in range(8, 16)),
    ]
    assert home.ok("zoom", "0-31").count("[not summarised yet]") == 2


def test_show(home):
    home.fill(900)
    assert covered(home.ok("show")) == list(range(880, 900))
    assert home.ok("show", "#7") == f"#7 2026-03-01 {fact(7)}\n"
    assert covered(home.ok("show", "895-2000")) == list(range(895, 900))
    assert covered(home.ok("show", "--all")) == list(range(900))
    assert [row["text"] for row in json.loads(home.ok("show", "3-4", "--json"))] == [fact(3), fact(4)]
    first = home.ok("show", "0-899")
    assert len(first.encode()) <= 20_000
    assert first.endswith(f" show {len(covered(first))}-899\n")


def test_forget_drops_a_summary_and_its_ancestors_and_no_others(home):
    home.fill(10_000)
    for size in (2**power for power in range(1, 14)):
        (home.store / "TREE" / str(size)).write_bytes((b"summary".ljust(287) + b"\n") * (10_000 // size))
    log = home.log.read_bytes()
    before = set(home.summaries())
    reply = home.ok("forget", "0-1")
    assert before - set(home.summaries()) == {f"0-{2**power - 1}" for power in range(1, 14)}
    assert home.log.read_bytes() == log
    assert asked(reply) == [f"0-{2**power - 1}" for power in range(3, 14)]


def test_zoom_of_a_block_that_is_not_complete_shows_what_exists(home):
    assert tiles(home.fill(100).ok("zoom", "64-127")) == [range(64, 96), *(range(id, id + 1) for id in range(96, 100))]


def test_a_summary_that_starts_with_its_own_heading_is_saved_without_it(home):
    home.fill(8).ok("nap", "0-7", "#0-7 2026-03-01 the gist")
    assert home.summaries() == {"0-7": "the gist"}


def test_the_owner_reviews_a_week_and_prunes_it(home):
    home.fill(3).today = "2026-03-09"
    for text in ("one", "two", "three", "four"):
        home.ok("note", text)
    assert covered(home.ok("show", "--since", "7d")) == covered(home.ok("show", "--since", "2026/3/2")) == [3, 4, 5, 6]
    assert covered(home.ok("show", "0", "5-6")) == [0, 5, 6]
    assert "not a date" in home.refused("show", "--since", "3/2/26")
    home.ok("retire", "0", "3-4")
    home.ok("redact", "1-2", "6", "--yes")
    assert home.standing() == ["three"]


def test_show_since_pages_without_losing_a_line(home):
    home.fill(40).ok("config", "PART_LINES=12")
    output = home.ok("show", "--since", "2026-03-01")
    ids = []
    while ids.extend(covered(output)) or "Run: " in output:
        output = home.follow(output).out
    assert ids == list(range(40))


def test_show_since_says_what_was_retired_and_import_still_reads_it(home):
    home.fill(["uses npm"])
    home.today = "2026-03-09"
    home.ok("retire", "0", "--why", "gone")
    home.ok("note", "uses pnpm")
    shown = home.ok("show", "--since", "2d")
    assert shown.splitlines()[1] == "  Retired #0 2026-03-01 uses npm"
    (home.path / "week.txt").write_text(shown)
    other = home.machine("other")
    other.ok("import", home.path / "week.txt")
    assert other.standing() == ["uses pnpm"]


def test_doctor_counts_standing_notes_apart_from_ended_ones(home):
    home.fill(["a", "b", "c", "[replaces #0] d", "[replaces #1] [retired]", "[pin, replaces #2] c"])
    assert "Notes: 2 standing, 2 corrected or retired" in home.ok("doctor")


def test_a_reason_without_its_flag_points_to_why(home):
    assert "--why" in home.fill(4).refused("retire", "3", "the proxy is gone")


def test_a_read_only_store_says_to_run_a_plain_command(home, monkeypatch):
    def read_only(lock):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("support.memo.Lock.acquire", read_only)
    assert "one plain command" in home.refused("note", "a fact")
