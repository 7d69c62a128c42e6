"""`restore`, and what an old id means afterwards."""

import random
import shlex

import pytest
from support import SCALE, project


def run(home, *commands):
    """Gives the last reply."""
    return [home.ok(*shlex.split(command)) for command in commands][-1]


def test_restore_undoes_a_correction_and_a_repeat_adds_nothing(home):
    home.fill(["[pin] port 3000", "[pin, replaces #0] port 4000", "[pin, replaces #1] port 5000"])
    assert "Replaced #2 2026-03-01 port 5000" in home.ok("restore", "0")
    assert "already stands, as #3" in home.ok("restore", "0")
    assert home.standing() == ["*port 3000"]
    assert len(home.rows()) == 4


def test_restore_undoes_a_retirement_and_then_a_later_correction(home):
    home.fill(["[pin] uses npm"]).ok("retire", "0")
    home.ok("restore", "0")
    home.ok("note", "--replaces", "2", "uses pnpm")
    home.ok("restore", "0")
    assert home.standing() == ["*uses npm"]


def test_restore_ends_every_rival_and_refuses_what_is_no_fact(home):
    home.fill(["port 3000", "[replaces #0] port 4000", "[replaces #0] port 5000", "[redacted]"]).ok("restore", "0")
    assert home.standing() == ["port 3000"]
    assert "redacted" in home.refused("restore", "3")
    assert "a retirement" in home.refused("restore", "5")


@pytest.mark.parametrize(("order", "left"), [("10", "port 3000"), ("01", "port 4000"), ("1010", "port 3000")])
def test_restore_leaves_one_version_standing_also_of_what_was_restored_before(home, order, left):
    home.fill(["port 3000", "[replaces #0] port 4000"]).ok("retire", "1")
    for id in order:
        home.ok("restore", id)
    assert home.standing() == [left]


def test_restore_of_a_range_undoes_its_retirement_and_no_older_correction(home):
    before = home.fill(240).fill(["[replaces #20] newer"]).standing()
    home.ok("retire", "16-230")
    assert "And 194 more.\nLeft as they ended earlier: #20." in home.ok("restore", "16-230")
    assert home.standing() == before
    total = len(home.rows())
    home.ok("restore", "16-230")
    assert len(home.rows()) == total


def test_restore_of_a_range_with_no_retirement_undoes_its_corrections(home):
    home.fill(["a", "b", "[replaces #0] c", "[replaces #1] d"]).ok("restore", "0-1")
    assert home.standing() == ["a", "b"]


def test_restore_keeps_apart_two_facts_that_were_corrected_to_the_same_words(home):
    home.fill(["make api", "make web", "[replaces #0] by CI", "[replaces #1] by CI"]).ok("restore", "0", "1")
    assert home.standing() == ["make api", "make web"]


def test_restore_of_a_range_brings_back_no_moved_note(home):
    home.fill(["a", "b", "[replaces #1] [retired] moved to a project"]).ok("retire", "0-1")
    home.ok("restore", "0-1")
    assert home.standing() == ["a"]


def test_restore_of_a_chain_undoes_the_last_correction_and_a_repeat_adds_nothing(home):
    home.fill(["other", "port 1", "[replaces #1] port 2", "[replaces #2] port 3"]).ok("restore", "0-2")
    log = home.log.read_bytes()
    home.ok("restore", "0-2")
    assert home.standing() == ["other", "port 2"]
    assert home.log.read_bytes() == log


@pytest.mark.parametrize(
    ("earlier", "day", "latest"),
    [
        ("retire 1 --why 'was wrong'", "2026-03-01", "retire 0-2"),
        ("retire 1", "2026-03-01", "retire 0-2"),
        ("retire 0", "2026-03-02", "retire 0-2"),
        ("retire 0 --why 'was wrong'", "2026-03-01", "retire 0-2"),
        ("retire 0 --why 'was wrong'", "2026-03-01", "retire 0-2 --why 'a tidy-up'"),
    ],
)
def test_restore_of_a_range_undoes_only_the_latest_retire_however_often_it_is_run(home, earlier, day, latest):
    run(home.fill(["a", "b", "c"]), earlier)
    before = home.standing()
    home.today = day
    reply = run(home, latest, "restore 0-2", "restore 0-2")
    assert home.standing() == before
    assert f"Left as they ended earlier: #{earlier.split()[1]}." in reply


def test_a_retire_of_ids_in_any_order_is_one_batch(home):
    run(home.fill(["a", "b", "c"]), "retire 2 0 1", "restore 0-2")
    assert home.standing() == ["a", "b", "c"]


def test_restore_of_a_range_undoes_a_retire_that_reached_a_restored_copy(home):
    run(home.fill(["a", "b", "c"]), "retire 1 --why 'was wrong'", "restore 1", "retire 0-2", "restore 0-2")
    assert home.standing() == ["a", "b", "c"]


def test_restore_of_a_range_leaves_a_restored_copy_that_was_retired_earlier(home):
    run(home.fill(["a", "b", "c"]), "retire 0-2", "restore 0-2")
    run(home, "retire 1 --why 'was wrong'", "retire 0-2", "restore 0-2")
    assert home.standing() == ["a", "c"]


def test_restore_of_a_range_that_holds_a_restored_copy_still_undoes_the_last_correction(home):
    home.fill(["port 1", "[replaces #0] port 2", "[replaces #1] port 1"]).ok("restore", "0-2")
    assert home.standing() == ["port 2"]


def test_restore_of_a_range_goes_by_no_other_fact_with_the_same_words(home):
    run(home.fill(["a", "b", "a"]), "retire 0 --why 'was wrong'", "retire 1", "retire 2 --why 'a twin'", "restore 0-1")
    assert home.standing() == ["b"]


HISTORIES = {
    "retired": ["retire 0", "restore 0"],
    "corrected": ["note --replaces 0 'port 4000'", "restore 0"],
    "corrected, then retired": ["note --replaces 0 'port 4000'", "retire 2", "restore 0"],
    "retired twice": ["retire 0", "restore 0", "retire 0", "restore 0"],
    "confirmed since": ["retire 0", "restore 0", "confirm 3"],
}


@pytest.fixture(params=HISTORIES)
def restored(request, home):
    """#0 has ended, and its fact stands again under another id."""
    run(home.fill(["port 3000", "other"]), *HISTORIES[request.param])
    home.today = "2026-03-02"
    return home


@pytest.mark.parametrize(
    ("commands", "left"),
    [
        (["retire 0"], ["other"]),
        (["retire 0-1"], []),
        (["note --replaces 0 'port 5000'"], ["other", "port 5000"]),
        (["note --replaces 1 --replaces 0 both"], ["both"]),
        (["pin 0"], ["*port 3000", "other"]),
        (["pin 0", "unpin 0"], ["other", "port 3000"]),
    ],
    ids=str,
)
def test_the_old_id_means_the_restored_fact_and_a_retry_adds_nothing(restored, commands, left):
    run(restored, *commands)
    log = restored.log.read_bytes()
    run(restored, commands[-1])
    assert restored.standing() == left
    assert restored.log.read_bytes() == log


def test_confirm_takes_the_old_id_of_a_restored_fact(restored):
    assert restored.ok("confirm", "0").startswith("Confirmed #")
    assert restored.standing() == ["other", "port 3000"]


def test_move_takes_the_old_id_of_a_restored_fact(restored):
    project(restored, "shop").ok("move", "g0")
    assert restored.standing() == ["port 3000"]
    assert restored.standing("--global") == ["other"]


@pytest.mark.parametrize("command", ["retire 0", "confirm 0", "note --replaces 0 'port 6000'"])
def test_the_old_id_is_refused_once_the_restored_fact_is_corrected(restored, command):
    restored.ok("note", "--replaces", "0", "port 5000")
    assert "which says 'port 5000'" in restored.refused(*shlex.split(command))


def test_a_correction_by_the_old_id_is_no_retry_of_one_that_ended_other_facts(restored):
    run(restored, "note --replaces 1 both", "note --replaces 1 --replaces 0 both")
    assert restored.standing() == ["both"]


def test_a_correction_is_no_retry_of_one_that_ended_another_note_with_the_same_words(home):
    run(home.fill(["port 3000", "port 3000"]), "note --replaces 0 'port 4000'", "note --replaces 1 'port 4000'")
    assert "port 3000" not in home.standing()


def test_retire_ends_the_copies_that_two_machines_restored(twins):
    home, other = twins
    home.ok("retire", "0")
    other.ok("merge", home.store)
    home.ok("restore", "0")
    other.today = "2026-03-02"
    other.ok("restore", "1")
    home.ok("merge", other.store)
    home.ok("retire", "0")
    assert home.standing() == ["own"]


def random_command(home, choose, number):
    """Every note has words of its own, so a text stands for one version of one fact."""
    total = home.log.stat().st_size // 320
    first, last = sorted(choose.choices(range(choose.choice([min(total, 6), total])), k=2))
    return choose.choice(
        [
            ["note", f"fact{number}x"],
            ["note", "--replaces", first, f"fact{number}x"],
            ["note", "--replaces", last, f"fact{number}x"],
            ["note", "--replaces", first, "--replaces", last, f"fact{number}x"],
            ["retire", first],
            ["retire", last, "--why", "was wrong"],
            ["retire", f"{first}-{last}"],
            ["restore", first],
            ["restore", f"{first}-{last}"],
            ["restore", f"{first}-{last}"],
            ["pin", first],
        ]
    )


def random_history(home, seed):
    """Runs random commands, and yields each one that succeeds."""
    choose = random.Random(seed)
    home.fill(4)
    for number in range(60):
        words = random_command(home, choose, number)
        if home(*words).status == 0:
            yield words


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_any_restore_repeated_adds_nothing(home, seed):
    repeats = 0
    for words in (words for words in random_history(home, seed) if words[0] == "restore"):
        log = home.log.read_bytes()
        home.ok(*words)
        assert home.log.read_bytes() == log, words
        repeats += 1
    assert repeats > 3


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_a_retire_that_succeeds_leaves_none_of_its_facts_standing(home, seed):
    checked = 0
    for words in (words for words in random_history(home, seed) if words[0] == "retire"):
        rows = home.rows()
        ids = [int(id) for id in str(words[1]).split("-")]
        named = {row["text"] for row in rows[ids[0] : ids[-1] + 1]}
        assert [row["text"] for row in rows if row["stands"] and row["text"] in named] == [], words
        checked += 1
    assert checked > 3
