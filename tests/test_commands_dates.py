"""Ids are in the order of saving, and `learn`, `import` and `sync` save old dates."""

import pytest
from support import NOTES, OLD_FACT, OLD_FACT_TASK, project


def import_old(home, *lines):
    (home.path / "old.txt").write_text("".join(f"{line}\n" for line in lines))
    home.ok("import", home.path / "old.txt")


@pytest.fixture
def shop(home):
    """Neither its first note nor its last has the first or the last date."""
    project(home, "shop").today = "2026-01-01"
    home.ok("note", "uses yarn")
    home.today = "2026-03-01"
    home.ok("note", "uses pnpm")
    import_old(home, "2025-01-05 uses npm")
    import_old(home, "2025-06-01 uses bower")
    return home


@pytest.mark.parametrize("command", ["projects", "doctor"])
def test_the_range_of_dates_is_that_of_all_notes(shop, command):
    assert "4 notes, 2025-01-05 to 2026-03-01" in shop.ok(command)


def test_the_range_of_dates_reaches_the_end_of_a_long_log(home):
    import_old(home.fill(1200), "2025-01-05 uses npm")
    assert "2025-01-05 to 2026-03-01" in home.ok("doctor")


def test_the_start_says_that_notes_come_in_the_order_saved(shop):
    assert "in the order saved" in shop.event(source="startup").splitlines()[0]


def test_the_past_after_a_move_says_that_notes_come_in_the_order_saved(shop):
    folder = shop.cwd
    project(shop, "blog").event(source="startup")
    shop.cwd = folder
    assert "Its memory, in the order saved:" in shop.event(prompt="go on")


def test_a_recalled_note_is_not_called_the_older(home):
    home.fill([OLD_FACT, *NOTES])
    assert home.event(prompt=OLD_FACT_TASK).startswith("Earlier notes from your memory")


def test_a_request_for_summaries_lets_the_later_date_win(home):
    assert "the later date wins" in home.fill(15).ok("note", "the sixteenth")


def test_a_summary_has_the_latest_date_beneath_it(home):
    import_old(home.fill(15), "2025-01-05 uses npm")
    home.fill(16).ok("nap", "0-15", "uses pnpm")
    assert home.ok("zoom", "0-31").startswith("#0-15 2026-03-01 uses pnpm\n")


def test_a_summary_is_not_dated_by_an_old_first_note(home):
    import_old(home, "2025-01-05 uses npm")
    home.fill(31).ok("nap", "0-15", "uses pnpm")
    assert home.ok("zoom", "0-31").startswith("#0-15 2026-03-01 uses pnpm\n")
