"""A redaction that arrives by sync leaves its own store only for a copy that `move` made."""

import shutil

import pytest
from support import SHOP, go_to, holders, later_start, project, sync_all

ERASED = "as it was moved to or from a memory that has redacted it"
KEPT = "which was kept"


def redact_and_sync(machine, *ids):
    machine.ok("redact", *ids, "--yes")
    machine.ok("sync")


@pytest.fixture
def shop(home, synced_laptop):
    """In a project that the laptop lacks. Both machines have the global note "port 3000"."""
    return project(home, "shop", SHOP)


@pytest.mark.parametrize("mover_first", [True, False])
def test_a_note_that_was_moved_while_another_machine_redacted_it_is_erased(shop, synced_laptop, place, mover_first):
    shop.ok("move", "g0")
    synced_laptop.ok("redact", "0", "--yes")
    first, second = [shop, synced_laptop] if mover_first else [synced_laptop, shop]
    first.ok("sync")
    assert f"Redacted #0 of the project shop, {ERASED}." in second.ok("sync")
    first.ok("sync")
    assert holders("port 3000", shop.path, synced_laptop.path, place) == []


def test_a_dry_run_erases_no_moved_copy(shop, synced_laptop):
    shop.ok("move", "g0")
    redact_and_sync(synced_laptop, "0")
    assert "Would redact #g0" in shop.ok("sync", "--dry-run")
    assert shop.standing() == ["port 3000"]


def test_the_next_start_names_a_moved_copy_that_the_job_erased_once(shop, synced_laptop):
    shop.ok("move", "g0")
    redact_and_sync(synced_laptop, "0")
    assert f"Redacted #0 of the project shop, {ERASED}." in later_start(shop)
    assert shop.texts() == ["[redacted]"]
    assert ERASED not in later_start(shop)


def test_the_next_start_names_a_twin_that_was_left_once(shop, synced_laptop):
    shop.ok("note", "port 3000")
    redact_and_sync(synced_laptop, "0")
    assert f"#0 of the project shop, {KEPT}" in later_start(shop)
    assert shop.standing() == ["port 3000"]
    synced_laptop.ok("note", "news")
    synced_laptop.ok("sync")
    assert KEPT not in later_start(shop)


def test_a_twin_of_a_note_that_was_only_retired_is_left(shop, synced_laptop):
    shop.ok("note", "port 3000")
    shop.ok("retire", "g0")
    redact_and_sync(synced_laptop, "0")
    shop.ok("sync")
    assert shop.standing() == ["port 3000"]


def test_the_moved_copy_of_a_correction_is_erased(shop, synced_laptop):
    shop.ok("note", "--replaces", "g0", "hunter2")
    sync_all(shop, synced_laptop)
    shop.ok("move", "g1")
    redact_and_sync(synced_laptop, "1")
    shop.ok("sync")
    assert holders("hunter2", shop.path) == []


def test_the_moved_copy_of_a_note_that_was_pinned_on_another_day_is_erased(shop, synced_laptop):
    shop.today = "2026-03-02"
    shop.ok("pin", "g0")
    shop.ok("move", "g1")
    redact_and_sync(synced_laptop, "0")
    shop.ok("sync")
    assert holders("port 3000", shop.path) == []


def test_of_two_redactions_on_one_day_only_the_moved_one_reaches_a_twin(shop, synced_laptop):
    shop.ok("--global", "note", "use pnpm")
    sync_all(shop, synced_laptop)
    shop.ok("move", "g0")
    shop.ok("note", "use pnpm")
    redact_and_sync(synced_laptop, "0", "1")
    reply = shop.ok("sync")
    assert f"#0 of the project shop, {ERASED}" in reply
    assert f"#1 of the project shop, {KEPT}" in reply
    assert shop.texts() == ["[redacted]", "use pnpm"]


def test_with_a_third_twin_no_copy_is_taken_for_the_moved_one(shop, synced_laptop):
    shop.ok("move", "g0")
    project(shop, "blog").ok("note", "port 3000")
    redact_and_sync(synced_laptop, "0")
    assert f"#0 of the project blog and #0 of the project shop, {KEPT}" in shop.ok("sync")
    assert shop.standing() == ["port 3000"]
    assert go_to(shop, "shop").standing() == ["port 3000"]


def test_a_note_that_is_saved_elsewhere_after_both_ends_of_its_move_were_redacted_stands(shop, synced_laptop):
    shop.ok("move", "g0")
    sync_all(shop, synced_laptop)
    shop.ok("redact", "0", "--yes")
    project(shop, "blog").ok("note", "port 3000")
    sync_all(shop, synced_laptop)
    assert shop.standing() == ["port 3000"]


def test_a_redaction_that_arrives_leaves_the_backups_of_the_store_that_the_note_has_left(shop, synced_laptop):
    shop.git("remote", "set-url", "origin", "host.example:me/other")
    shop.ok("note", "hunter2")
    shop.ok("projects", "--new")
    shop.ok("sync")
    project(synced_laptop, "other", "host.example:me/other").ok("sync")
    redact_and_sync(synced_laptop, "0")
    shop.ok("sync")
    assert holders("hunter2", shop.path) == []


@pytest.fixture
def mate(home, team):
    """A teammate. The owner is in the project that the two share."""
    mate = home.machine("mate")
    for machine in (home, mate):
        project(machine, "shop", SHOP).ok("sync", "--project", team)
    return mate


def test_a_teammates_redaction_leaves_the_same_note_in_the_owners_own_project(home, mate):
    project(home, "blog").ok("note", "use pnpm")
    mate.ok("note", "use pnpm")
    mate.ok("sync")
    go_to(home, "shop").ok("sync")
    redact_and_sync(mate, "0")
    assert f"#0 of the project blog, {KEPT}" in home.ok("sync")
    assert go_to(home, "blog").standing() == ["use pnpm"]


def test_a_teammates_redaction_erases_the_note_that_the_owner_moved_to_the_team(home, mate):
    home.ok("--global", "note", "hunter2")
    home.ok("move", "g0")
    sync_all(home, mate)
    redact_and_sync(mate, "0")
    assert f"Redacted #g0 of the global memory, {ERASED}." in home.ok("sync")
    assert holders("hunter2", home.path) == []


def test_a_teammates_move_is_no_proof_against_another_project_of_the_owners(home, mate):
    project(home, "blog").ok("note", "use pnpm")
    mate.ok("note", "use pnpm")
    mate.ok("sync")
    mate.ok("move", "0")
    sync_all(mate, go_to(home, "shop"))
    redact_and_sync(mate, "0")
    home.ok("sync")
    assert go_to(home, "blog").standing() == ["use pnpm"]


def test_a_moved_copy_that_arrives_after_the_redaction_of_its_original_is_erased(shop, synced_laptop, place):
    shop.ok("move", "g0")
    shop.ok("sync")
    (copy,) = place.glob("machines/*/shop-*")
    shutil.move(copy, place.parent / "on its way")
    synced_laptop.ok("sync")
    redact_and_sync(synced_laptop, "0")
    shutil.move(place.parent / "on its way", copy)
    assert ERASED in synced_laptop.ok("sync")
    assert holders("port 3000", synced_laptop.path) == []


def test_a_late_twin_is_left_if_only_one_of_that_days_redacted_notes_was_moved(shop, synced_laptop):
    shop.ok("--global", "note", "use pnpm")
    shop.ok("move", "g0")
    shop.ok("redact", "g0", "g1", "--yes")
    shop.ok("note", "use pnpm")
    sync_all(shop, synced_laptop)
    assert shop.standing() == ["use pnpm"]


def test_a_move_into_a_private_project_is_no_proof_against_a_later_note_elsewhere(shop, synced_laptop):
    shop.ok("config", "PRIVATE=on")
    shop.ok("move", "g0")
    sync_all(shop, synced_laptop)
    shop.ok("redact", "0", "--yes")
    project(shop, "blog").ok("note", "port 3000")
    sync_all(shop, synced_laptop)
    assert shop.standing() == ["port 3000"]


def test_a_copy_that_was_moved_into_a_private_project_is_erased(shop, synced_laptop):
    shop.ok("config", "PRIVATE=on")
    shop.ok("move", "g0")
    redact_and_sync(synced_laptop, "0")
    shop.ok("sync")
    assert shop.texts() == ["[redacted]"]


def test_a_teammates_move_is_no_proof_against_the_owners_global_note(home, mate):
    home.ok("--global", "note", "use pnpm")
    mate.ok("note", "use pnpm")
    mate.ok("sync")
    mate.ok("move", "0")
    sync_all(mate, home)
    redact_and_sync(mate, "0")
    home.ok("sync")
    assert home.standing("--global") == ["use pnpm"]
