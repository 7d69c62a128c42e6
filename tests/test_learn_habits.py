"""The request for habits, which follows the last page of `learn`."""

import re

import pytest
from support import SHOP, learn_words, memo, project, write_file
from support.transcripts import ALL_LEARNED, all_pages, say, shown

QUESTION = "what did the user ask for, correct or point out in more than one session, however it was put?"


@pytest.fixture
def shop(home):
    return project(home, "shop", SHOP)


def have_sessions(home, days):
    for day in days:
        say(home, "and a test, please", day=f"2026-01-{day:02}")


def request(home):
    have_sessions(home, [1, 2, 3])
    return home.ok(*learn_words(home.ok("learn")))


def test_it_comes_once_after_the_last_page_and_before_the_last_reply(shop):
    have_sessions(shop, [1, 2, 3])
    pages = all_pages(shop)
    assert [QUESTION in page for page in pages] == [False, True, False]
    assert "a step that commits, pushes or publishes as one to offer" in pages[1]
    assert shop.ok("learn") == ALL_LEARNED


def test_a_run_of_fewer_than_three_sessions_has_none_whatever_earlier_runs_read(shop):
    have_sessions(shop, [1, 2])
    all_pages(shop)
    have_sessions(shop, [3, 4])
    assert QUESTION not in "".join(all_pages(shop))


def test_the_sessions_of_all_its_pages_count(shop):
    for day in range(1, 4):
        say(shop, "x" * 990, day=f"2026-01-0{day}")
    shop.ok("config", "PART_CHARS=2200")
    assert [QUESTION in page for page in all_pages(shop)] == [False, False, False, True, False]


def test_files_of_prose_are_no_sessions(shop):
    for name in "abc":
        write_file(shop.cwd / f"docs/{name}.md", f"about {name}")
    assert all_pages(shop, "--from", "docs")[1] == "Read 3 files, and saved 0 notes.\n" + ALL_LEARNED


def test_it_lists_the_pins_that_stand_in_both_memories(shop):
    shop.ok("--global", "note", "--pin", "be brief")
    shop.ok("note", "no pin")
    shop.ok("note", "--pin", "use npm")
    shop.ok("note", "--replaces", "1", "use pnpm")
    assert shown(request(shop)) == ["Pinned #g0 2026-03-01 be brief", "Pinned #2 2026-03-01 use pnpm"]


@pytest.mark.parametrize("ending", ["retire", "unpin"])
def test_it_lists_a_pin_that_was_ended(shop, ending):
    shop.ok("note", "--pin", "squash every branch")
    shop.ok(ending, "0")
    assert shown(request(shop)) == ["Ended, and not to come back: squash every branch"]


def test_a_pin_that_was_restored_is_not_listed_as_ended(shop):
    shop.ok("note", "--pin", "squash every branch")
    shop.ok("retire", "0")
    shop.ok("restore", "0")
    assert [each.split()[0] for each in shown(request(shop))] == ["Pinned"]


def test_a_pin_that_was_redacted_is_not_listed(shop):
    shop.ok("note", "--pin", "the door code is 4711")
    shop.ok("redact", "0", "--yes")
    assert shown(request(shop)) == []


def test_it_lists_only_the_last_twenty_pins_that_were_ended(home):
    home.repository("shop")
    home.fill([f"[pin] rule {number}" for number in range(22)]).ok("retire", "0-21")
    assert [each.split()[-1] for each in shown(request(home))] == [str(number) for number in range(2, 22)]


def test_the_agent_is_to_ask_first_only_where_a_team_shares_the_memory(shop, team):
    assert "ask the user" not in request(shop)
    shop.ok("sync", "--project", team)
    assert "ask the user before you save any" in all_pages(shop, "--again")[1]


def test_a_habit_is_dated_today_whatever_its_line_says(shop):
    reply = shop.ok(*learn_words(request(shop), "[pin] after a fix, add a test", "2026-01-02 offer to push"))
    assert shop.ok("show") == "#0 2026-03-01 [pin] after a fix, add a test\n#1 2026-03-01 offer to push\n"
    assert "Read 3 sessions, and saved 2 notes.\n" in reply


@pytest.mark.parametrize("marks", ["[pin] [replaces #0] [replaces #1]", "[pin, replaces #0, #1]"])
def test_a_habit_replaces_several_notes_and_a_repeat_saves_nothing(shop, marks):
    shop.ok("note", "test the cart")
    shop.ok("note", "test the exporter")
    words = learn_words(request(shop), f"{marks} after a fix, add a test")
    assert re.findall(r"(?m)^Replaced (#\d)", shop.ok(*words)) == ["#0", "#1"]
    assert shop.ok(*words).startswith("Already saved as #2.\n")
    assert shop.standing() == ["*after a fix, add a test"]


@pytest.fixture
def full_pins(home):
    home.repository("shop")
    return home.fill([f"[pin] {number:03} " + "x" * 246 for number in range(memo.PIN_BYTES // 250)])


def test_a_habit_that_would_pass_the_cap_on_pins_is_saved_unpinned(full_pins):
    habit = "after a fix, add a test " + "y" * 250
    reply = full_pins.ok(*learn_words(request(full_pins), f"[pin] {habit}"))
    assert "(Not pinned, as the pins are full.)" in reply
    assert habit in full_pins.standing()


def test_so_is_one_that_would_pass_it_by_replacing_a_shorter_pin(full_pins):
    habit = "after a fix, add a test " + "y" * 250
    full_pins.ok(*learn_words(request(full_pins), f"[replaces #0] {habit}"))
    assert habit in full_pins.standing()


def test_on_a_page_of_sessions_such_a_line_is_asked_for_again(full_pins):
    say(full_pins, "anything")
    result = full_pins(*learn_words(full_pins.ok("learn"), "[pin] add a test " + "y" * 250))
    assert result.err.startswith("Line 1 was not saved. Pins are capped")


def test_a_bad_habit_is_asked_for_again(shop):
    result = shop(*learn_words(request(shop), "[pin] word"))
    assert result.status == 1
    assert shop.ok(*learn_words(result.out, "[pin] add a test")).endswith(ALL_LEARNED)
    assert shop.ok("show") == "#0 2026-03-01 [pin] add a test\n"


def test_one_projects_habits_cannot_be_saved_in_another(shop):
    words = learn_words(request(shop), "[pin] a habit of the shop")
    project(shop, "blog")
    have_sessions(shop, [4, 5, 6])
    all_pages(shop)
    assert "Nothing was saved" in shop.refused(*words)
