"""The hints that `note` gives about older notes which the new one may overturn."""

import re

import pytest
from support import NOTES, OLD_FACT, TODAY


def test_note_points_out_what_it_may_overturn_and_saves_regardless(long_past):
    reply = long_past.ok("note", "the invoice exporter no longer deadlocks with pgbouncer").splitlines()
    assert reply[:2] == ["Saved as #306.", f"Similar #5 2026-03-01 {OLD_FACT}"]
    assert len(reply) == 3
    assert "retire" in reply[2]
    assert len(reply[2]) < 60
    assert "Run:" not in reply[2]
    assert long_past.ok("note", "the office plants need water on Mondays") == "Saved as #307.\n"
    assert "Similar #5" not in long_past.ok("note", "--replaces", "5", OLD_FACT + " or statement mode")


def test_hints_reach_the_global_store_with_g_ids(long_past):
    long_past.repository("shop")
    long_past.ok("init", "--project")
    for scope in ([], ["--global"]):
        assert re.search(r"(?m)^Similar #g5 ", long_past.ok(*scope, "note", f"{OLD_FACT}, {len(scope)}"))


@pytest.mark.parametrize(
    ("between", "today", "is_hinted"), [(7, TODAY, False), (8, TODAY, True), (0, "2026-03-02", True)]
)
def test_another_part_of_a_decision_that_was_just_saved_draws_no_hint(home, between, today, is_hinted):
    first = "invoice exporter and pgbouncer pooling: session mode chosen, as advisory locks broke nightly batches"
    second = "invoice exporter and pgbouncer pooling: ten connections suffice, measured during quarterly audits"
    home.fill([*NOTES, first]).fill(between).today = today
    assert ("Similar" in home.ok("note", second)) == is_hinted


def test_a_note_that_nearly_repeats_the_last_one_draws_a_hint(home):
    assert "Similar" in home.fill([*NOTES, OLD_FACT]).ok("note", OLD_FACT.replace("deadlocks", "hangs"))


def test_a_correction_draws_a_hint_only_at_a_near_repeat(home):
    related = "invoice exporter and pgbouncer pooling: ten connections suffice, measured during quarterly audits"
    new = "invoice exporter and pgbouncer pooling: session mode chosen, as advisory locks broke nightly batches"
    home.fill([related, new.replace("session", "statement"), *NOTES])
    assert re.findall(r"Similar #(\d+)", home.ok("note", "--replaces", "5", new)) == ["1"]
