"""The lines with which an agent answers a page of `learn`, and the notes that they become."""

import re

import pytest
from support import NOTES, SHOP, learn_words, made_up, project
from support.transcripts import said, say

TOKEN = made_up("ghp_{a36}")
DEADLOCK = "invoice exporter and pgbouncer pooling: session mode chosen, as advisory locks broke nightly batches"
RELATED = "invoice exporter and pgbouncer pooling: ten connections suffice, measured during quarterly audits"


@pytest.fixture
def shop(home):
    return project(home, "shop", SHOP)


def test_one_call_saves_the_notes_with_their_dates_and_prints_the_next_page(shop):
    for day in range(1, 4):
        say(shop, f"decision {day} " + "x" * 900, "ok", day=f"2026-01-0{day}")
    shop.ok("config", "PART_CHARS=2200")
    first = shop.ok("learn")
    assert first.startswith("Learn from")
    assert "2 sessions left" in first
    words = learn_words(first, "2025-12-30 [pin] never push to main", "prices are in cents")
    second = shop.ok(*words)
    assert second.startswith("Saved as #0. [pin] never push to main\nSaved as #1. prices are in cents\nLearn from")
    assert [text[:10] for text in said(second)] == ["decision 2"]
    assert shop.ok("show") == "#0 2025-12-30 [pin] never push to main\n#1 2026-01-01 prices are in cents\n"
    assert said(shop.ok(*words)) == said(second)
    assert len(shop.rows()) == 2
    assert max(len(page.encode()) for page in (first, second)) <= 2200


def test_a_line_may_replace_an_older_note_but_not_a_newer_and_a_newer_similar_one_is_flagged(shop):
    shop.ok("note", "the staging database listens on port 5433 behind pgbouncer")
    say(shop, "anything")
    lines = ["2026-01-01 uses npm", "2026-01-02 [replaces #1] uses pnpm", "2026-01-03 [replaces #0] port is 5432"]
    reply = shop.ok(
        *learn_words(shop.ok("learn"), *lines, "the staging database listens on port 5000 behind pgbouncer")
    )
    assert "Saved as #2. uses pnpm\nReplaced #1 2026-01-01 uses npm\n" in reply
    assert "Dropped 'port is 5432', as it would replace the newer #0 " in reply
    assert re.search(r"Similar #0 .* is newer", reply)
    assert len(shop.standing()) == 3


@pytest.mark.parametrize(
    "bad", ["<your line>", "2026-02-30 no such day", "2027-01-01 not yet", "word", "x " * 150, f"it is {TOKEN}"]
)
def test_a_bad_line_is_asked_for_again_and_holds_the_page(shop, bad):
    say(shop, "anything")
    result = shop(*learn_words(shop.ok("learn"), "a good line", bad))
    assert result.status == 1
    assert result.err.startswith("Line 2 was not saved.")
    assert shop.standing() == ["a good line"]
    assert said(shop.ok("learn")) == ["anything"]
    assert shop.ok(*learn_words(result.out, "a mended line")).startswith("Saved as #1. a mended line\nRead 1 session")


def test_lines_need_a_stamp_of_this_memory(shop):
    say(shop, "anything")
    words = learn_words(shop.ok("learn"), "a fact of the shop")
    assert "--stamp" in shop.refused("learn", "a line alone")
    assert "Nothing was saved" in project(shop, "blog").refused(*words)


@pytest.mark.parametrize("start", ["[pin] 2026-01-01", "- 2026-01-01: [Pin]", "2026-01-01T10:00 [pin]"])
def test_the_date_and_the_marks_may_come_in_either_order(shop, start):
    say(shop, "anything")
    shop.ok(*learn_words(shop.ok("learn"), f"{start} never push"))
    assert shop.ok("show") == "#0 2026-01-01 [pin] never push\n"


def similar_after(home, first, second):
    """The ids that are called similar to a line, when an earlier page has saved another under an earlier date."""
    second_page = home.ok(*learn_words(home.ok("learn"), first))
    return re.findall(r"(?m)^Similar (#\d+)", home.ok(*learn_words(second_page, second)))


@pytest.fixture
def two_pages(home):
    """With other notes, among which a word can be rare."""
    home.fill(NOTES).repository("shop")
    say(home, "x" * 900)
    say(home, "y" * 900, day="2026-01-06")
    home.ok("config", "PART_CHARS=2200")
    return home


def test_a_related_note_of_an_earlier_run_is_called_similar(two_pages):
    two_pages.ok(*learn_words(two_pages.ok("learn"), DEADLOCK))
    assert f"\nSimilar #{len(NOTES)} " in two_pages.ok(*learn_words(two_pages.ok("learn"), RELATED))


def test_a_related_note_of_the_same_run_is_not(two_pages):
    assert similar_after(two_pages, DEADLOCK, RELATED) == []


def test_a_note_of_the_same_run_that_is_nearly_the_same_is(two_pages):
    assert similar_after(two_pages, DEADLOCK, f"{DEADLOCK} again") == [f"#{len(NOTES)}"]
