"""A private project's redaction erases what the place holds, and sends nothing else."""

import pytest
from support import SHOP, contents, go_to, holders, is_in, later_start, project, snapshot, stores_of, sync_all


def publish_then_hide(home, place):
    """The place gets #0 and #1. The project is then made private, and gets #2 and #3."""
    project(home, "shop", SHOP).ok("note", "hunter2")
    home.ok("note", "published")
    home.ok("sync", place)
    home.ok("config", "PRIVATE=on")
    home.ok("note", "swordfish")
    home.ok("note", "confidential")
    home.ok("sync")


def fingerprints_in(place):
    return [line for path in place.glob("machines/*/*/redacted.txt") for line in path.read_text().splitlines()]


@pytest.mark.parametrize("folder", ["shop", ""])
def test_the_old_text_leaves_our_copy_and_nothing_else_goes_out(home, place, folder):
    publish_then_hide(home, place)
    home.ok("redact", "0", "2", "--yes")
    go_to(home, folder).ok("sync")
    (log,) = place.glob("machines/*/shop-*/log-0000.txt")
    assert log.read_text() == "#0 2026-03-01 [redacted]\n#1 2026-03-01 published\n"
    assert len(fingerprints_in(place)) == 1


def test_redacting_a_text_that_the_place_never_held_changes_nothing_there(home, place):
    publish_then_hide(home, place)
    before = snapshot(place)
    home.ok("redact", "2", "--yes")
    home.ok("sync")
    assert snapshot(place) == before


def test_a_dry_run_erases_nothing(home, place):
    publish_then_hide(home, place)
    before = snapshot(place)
    home.ok("redact", "0", "--yes")
    home.ok("sync", "--dry-run")
    assert snapshot(place) == before


def test_a_second_redaction_keeps_the_fingerprint_of_the_first(home, place):
    publish_then_hide(home, place)
    for id in ("0", "1"):
        home.ok("redact", id, "--yes")
        home.ok("sync")
    assert len(fingerprints_in(place)) == 2


def test_the_summaries_leave_our_copy_with_the_text(home, place):
    project(home, "shop", SHOP).ok("config", "NAP_EVERY=2", "WAKE_LINES=4")
    for number in range(16):
        home.ok("note", f"note {number}")
    home.settle(lambda block: "a paraphrase")
    home.ok("sync", place)
    assert is_in(place, "a paraphrase")
    home.ok("config", "PRIVATE=on")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert not is_in(place, "a paraphrase")


def test_through_git_the_reply_says_that_history_keeps_the_text(home, remote):
    publish_then_hide(home, remote)
    home.ok("redact", "0", "--yes")
    assert "git's history keeps it" in home.ok("sync")
    assert home.git("--git-dir", remote, "grep", "hunter2", "main").status == 1
    assert "confidential" not in contents(home, remote)


def test_after_a_push_that_failed_the_next_sync_erases_the_text(home, remote):
    publish_then_hide(home, remote)
    home.ok("redact", "0", "--yes")
    hook = remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert "Redacted text has left" not in home("sync").out
    assert home.git("--git-dir", remote, "grep", "hunter2", "main").status == 0
    hook.unlink()
    home.ok("sync")
    assert home.git("--git-dir", remote, "grep", "hunter2", "main").status == 1


def test_it_reaches_the_other_machine_and_its_copy(home, laptop, place):
    project(home, "shop", SHOP).ok("note", "hunter2")
    home.ok("note", "published")
    home.ok("sync", place)
    project(laptop, "shop", SHOP).ok("sync", place)
    home.ok("config", "PRIVATE=on")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert holders("hunter2", place) == []
    laptop.ok("sync")
    assert laptop.texts() == ["[redacted]", "published"]


def test_a_text_that_only_another_machines_copy_holds_is_erased_there_and_on_that_machine(home, laptop, place):
    project(laptop, "shop", SHOP).ok("note", "hunter2")
    laptop.ok("note", "from the laptop")
    laptop.ok("sync", place)
    project(home, "shop", SHOP).ok("config", "PRIVATE=on")
    home.ok("sync", place)
    home.ok("note", "confidential")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert holders("hunter2", place) == []
    assert holders("confidential", place) == []
    sync_all(laptop, home)
    assert laptop.texts() == ["[redacted]", "from the laptop"]


def test_removing_another_machines_copy_keeps_the_fingerprints_that_it_had(home, laptop, place):
    project(laptop, "shop", SHOP).ok("note", "hunter2")
    laptop.ok("note", "swordfish")
    laptop.ok("redact", "1", "--yes")
    laptop.ok("sync", place)
    project(home, "shop", SHOP).ok("config", "PRIVATE=on")
    home.ok("sync", place)
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert len(fingerprints_in(place)) == 2


@pytest.mark.parametrize("event", [{"prompt": "go on"}, {"source": "startup"}])
def test_the_hooks_start_the_sync_that_erases_it(home, place, patient_start, event):
    publish_then_hide(home, place)
    home.ok("redact", "0", "--yes")
    home.event(**event)
    home.wait_for_job()
    assert holders("hunter2", place) + holders("confidential", place) == []


def test_the_job_obeys_it_on_the_other_machine(home, laptop, place, patient_start):
    publish_then_hide(home, place)
    project(laptop, "shop", SHOP).ok("sync", place)
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    later_start(laptop)
    assert laptop.standing() == ["published"]


def test_the_reply_says_that_the_text_was_erased(home, place):
    publish_then_hide(home, place)
    home.ok("redact", "0", "--yes")
    assert "was erased there, and no note was sent" in home.ok("sync")


def test_a_second_redaction_reaches_the_machine_whose_copy_the_first_removed(home, laptop, place):
    project(laptop, "shop", SHOP).ok("note", "first secret")
    laptop.ok("note", "second secret")
    laptop.ok("note", "harmless")
    laptop.ok("sync", place)
    laptop.ok("config", "PRIVATE=on")
    laptop.ok("sync")
    project(home, "shop", SHOP).ok("sync", place)
    for id in (0, 1):
        home.ok("redact", id, "--yes")
        home.ok("sync")
    laptop.ok("sync")
    assert laptop.standing() == ["harmless"]
    assert holders("secret", place) == []
    assert holders("harmless", place) != []


def test_erasing_from_a_private_copy_that_has_no_index_starts_no_second_store(home, laptop, place):
    project(home, "shop", SHOP).ok("note", "a secret")
    home.ok("note", "harmless")
    home.ok("sync", place)
    next(place.glob("machines/*/shop-*/index.txt")).unlink()  # as a full disk leaves a first copy
    home.ok("config", "PRIVATE=on")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    project(laptop, "shop", SHOP).ok("sync", place)
    assert len(stores_of(laptop)) == 1
