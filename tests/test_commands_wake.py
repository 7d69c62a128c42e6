"""`wake` and the start show the same lines, and none for what no longer holds."""

import re

import pytest
from support import covered, fact

ENDED = [
    "port 3000",
    "[replaces #0] port 4000",
    "[pin] never push to main",
    "uses npm",
    "[replaces #3] [retired]",
    "[redacted]",
    "tabs",
    "[replaces #6] tabs",
]


def past_in(output):
    return re.findall(r"(?m)^(?:Pinned )?#\d.*", output)


def test_wake_has_no_line_for_what_has_ended_nor_for_the_place_of_a_pin(home):
    assert home.fill(ENDED).wake().splitlines() == [
        "Pinned #2 2026-03-01 never push to main",
        "#1 2026-03-01 [replaces #0] port 4000",
        "#7 2026-03-01 [replaces #6] tabs",
        "You are awake.",
    ]


@pytest.mark.parametrize("lines", [5, 12, 96])
def test_wake_and_the_start_show_the_same_lines(home, lines):
    home.fill(ENDED).fill(56).ok("retire", "32-47")
    home.ok("config", f"WAKE_LINES={lines}")
    assert past_in(home.wake()) == past_in(home.event(source="startup"))
    assert len(past_in(home.wake())) > 3


def test_what_has_ended_takes_none_of_the_budget(home):
    home.fill(ENDED).fill(8).ok("config", "WAKE_LINES=11")
    assert covered(home.wake()) == [1, 7, *range(8, 16)]


def test_a_whole_block_that_has_ended_takes_no_line(home):
    home.fill(["[deleted]"] * 32).fill(8).ok("config", "WAKE_LINES=3")
    assert covered(home.wake()) == list(range(32, 40))


def test_a_memory_of_pins_alone_is_not_called_empty(home):
    assert home.fill(["[pin] a rule"]).wake() == "Pinned #0 2026-03-01 a rule\nYou are awake.\n"


@pytest.mark.parametrize(
    "change",
    [
        ["note", "--replaces", "3", "new"],
        ["retire", "3"],
        ["retire", "0-7"],
        ["pin", "3"],
        ["confirm", "3"],
        ["note", "--replaces", "20", "new"],
        ["retire", "20"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("lines", [20, 96])
def test_a_change_between_two_parts_makes_no_line_go_missing(home, change, lines):
    home.fill(32).ok("config", "PART_LINES=12", f"WAKE_LINES={lines}")
    parts = home.wake_parts(between=lambda: home.ok(*change))
    assert len(parts) > 1
    assert covered("".join(parts)) == list(range(32))


def test_a_later_part_shows_no_text_that_was_corrected_since_the_first(home):
    home.fill(32).ok("config", "PART_LINES=12")
    parts = home.wake_parts(between=lambda: home.ok("note", "--replaces", "20", "new"))
    assert fact(20) not in "".join(parts)
    assert fact(21) in "".join(parts)
