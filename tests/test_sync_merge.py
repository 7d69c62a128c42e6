"""Two machines: merge, git and synced folders."""

import shutil

import pytest
from support import exchange, fact, memo, project, record, snapshot


def diverge(home, name, notes, replaces):
    """Note, correct an old memory and one of the new, and write every summary."""
    ids = [home.ok("note", f"{name} note {number + 1000}").split("#")[1].split(".")[0] for number in range(notes)]
    home.ok("note", "--replaces", ids[0], f"{name} corrects its own")
    home.ok("note", "--pin", "--replaces", replaces, f"{name} corrects an old one")
    home.settle(home.digest)


def assert_merged(home, ours, theirs):
    texts = home.texts()
    assert len(texts) == 20 + ours + theirs + 4 == len(set(texts))
    for name, old in (("A", 2), ("B", 17)):
        own = next(id for id, text in enumerate(texts) if text.startswith(f"{name} note 1000"))
        assert f"[replaces #{own}] {name} corrects its own" in texts
        assert f"[pin, replaces #{old}] {name} corrects an old one" in texts
    assert all(text == home.digest(block) for block, text in home.summaries().items())
    home.assert_clean()


def test_merge_keeps_our_ids_remaps_marks_and_adds_nothing_twice(pair):
    a, b = pair
    diverge(a, "A", 15, 2)
    diverge(b, "B", 5, 17)
    ours = a.log.read_bytes()
    before = snapshot(a.store)
    assert a.ok("merge", b.store, "--dry-run").endswith("Would merge 7 notes as #37 to #43.\n")
    assert snapshot(a.store) == before
    assert a.ok("merge", b.store).startswith("Merged 7 notes")
    assert a.log.read_bytes().startswith(ours)
    assert "16-31" not in a.summaries()
    assert "0-15" in a.summaries()
    b.ok("merge", a.log)
    for here, there in (pair, pair[::-1]):
        assert here.ok("merge", there.store).startswith("Merged 0 notes.")
        assert_merged(here, 15, 5)


def test_merge_keeps_dates_and_lines_that_really_stand_twice(home):
    theirs = record(0, "again", "2020-01-01") + record(1, "again", "2020-01-01")
    (home.path / "copy.txt").write_bytes(theirs)
    for _ in range(2):
        home.ok("merge", home.path / "copy.txt")
        assert home.log.read_bytes() == theirs


def test_merge_refuses_what_is_not_a_log(home):
    (home.path / "notes.md").write_text("- a note\n")
    assert "not a log of notes" in home.refused("merge", home.path / "notes.md")
    assert "No such file" in home.refused("merge", home.path / "nothing")


@pytest.mark.parametrize(
    "name", ["LOG (Jo's conflicted copy).txt", "LOG 2.txt", "LOG.sync-conflict-2026-ABC.txt", "LOG.txt.conflict1"]
)
def test_a_conflict_copy_is_announced_and_merged(pair, name):
    a, b = pair
    diverge(a, "A", 15, 2)
    diverge(b, "B", 12, 17)
    shutil.copy(b.log, a.store / name)
    shutil.copytree(b.store / "TREE", a.store / "TREE", dirs_exist_ok=True)
    warning = a("wake").err.splitlines()[0]
    assert name in warning
    assert a("doctor").status == 1
    assert a.follow(warning).status == 0
    assert not (a.store / name).exists()
    assert_merged(a, 15, 12)


@pytest.mark.parametrize("style", ["merge", "diff3", "union", "rebase"])
@pytest.mark.parametrize(("ours", "theirs"), [(3, 30), (30, 3), (14, 14)])
def test_two_git_clones_that_both_note_nap_and_correct(home, style, ours, theirs):
    a = home
    b = home.other("laptop")
    a.fill(20).settle(a.digest)
    if style == "union":
        (a.store / ".gitattributes").write_text("* -text\nTREE/* binary\nLOG.txt merge=union\n")
    a.cwd = a.store
    a.git("init")
    a.git("add", "-A")
    a.git("commit", "-m", "start")
    b.git("-c", "core.autocrlf=true", "clone", a.store, b.store)
    b.cwd = b.store
    b.assert_clean()
    diverge(a, "A", ours, 2)
    diverge(b, "B", theirs, 17)
    for clone in (a, b):
        clone.git("add", "-A")
        clone.git("commit", "-m", "notes")
    conflict_style = "diff3" if style == "diff3" else "merge"
    a.git("-c", f"merge.conflictstyle={conflict_style}", "pull", f"--rebase={style == 'rebase'}", b.store, "main")
    assert "A note 1001" in a.wake()
    assert "B note 1001" in a.wake()
    a.ok("doctor", "--fix")
    assert_merged(a, ours, theirs)
    assert style in ("union", "rebase") or a.texts()[21] == "A note 1001"
    assert fact(2) not in a.wake()
    assert fact(17) not in a.wake()
    a.git("add", "-A")
    a.git("commit", "-m", "merged")
    assert not {".lock", "backups", ".cache"} & {name.split("/")[0] for name in a.git("ls-files").out.split()}
    if style != "rebase":
        assert b.git("pull", "--ff-only").status == 0
        assert_merged(b, ours, theirs)


@pytest.mark.parametrize("change", [["note", "--replaces", "0", "Z"], ["retire", "0"], ["redact", "0", "--yes"]])
def test_a_change_reaches_the_other_sides_pinned_copy(twins, change):
    a, b = twins
    b.today = "2026-03-02"
    a.ok(*change)
    b.ok("pin", "1")
    assert [text for text in exchange(a, b) if "X" in text] == []
    assert "X" not in a.wake() + b.wake()


def test_every_step_of_one_day_arrives(twins):
    a, b = twins
    a.ok("note", "--replaces", "0", "Y")
    a.ok("note", "--replaces", "2", "X")
    a.ok("pin", "1")
    a.ok("unpin", "1")
    a.ok("pin", "1")
    a.fill(["p", "q", "r"]).ok("retire", "7-9")
    assert exchange(b, a) == ["*own", "X"]
    assert len(a.rows()) == len(b.rows()) == 13


def test_pins_of_one_fact_on_two_days_stand_once_and_can_be_lifted(twins):
    a, b = twins
    b.today = "2026-03-02"
    a.ok("pin", "0")
    b.ok("pin", "1")
    assert exchange(a, b) == ["*X", "own"]
    a.ok("unpin", "0")
    assert exchange(a, b) == ["X", "own"]


def test_both_sides_agree_whether_a_fact_is_pinned_whatever_the_order_of_arrival(twins):
    a, b = twins
    b.today = "2026-03-02"
    a.ok("pin", "0")
    a.ok("unpin", "0")
    b.ok("pin", "1")
    assert exchange(a, b) == ["X", "own"]


def test_rival_corrections_both_stand_and_are_quoted(twins):
    a, b = twins
    a.ok("note", "--replaces", "0", "Y")
    b.ok("note", "--replaces", "1", "Z")
    assert "\n  #2 2026-03-01 Y\n  #3 2026-03-01 Z\n" in a.ok("merge", b.store)
    assert exchange(a, b) == ["Y", "Z", "own"]


def test_one_text_that_corrects_two_facts_ends_both(twins):
    a, b = twins
    a.ok("note", "--replaces", "0", "Z")
    b.ok("note", "--replaces", "0", "Z")
    assert exchange(a, b) == ["Z"]


def test_a_correction_that_no_longer_fits_with_longer_ids_still_ends_its_target(home):
    other = home.other("laptop").fill(["old", "[pin, replaces #0] " + "w" * 280])
    home.fill(10_001)
    for added in ("3 notes", "0 notes"):
        assert home.ok("merge", other.store).startswith(f"Merged {added}")
    assert "old" not in home.standing()
    assert "*" + "w" * 280 in home.standing()


def test_a_merge_over_the_pin_cap_says_so_and_pins_can_still_shrink(home):
    home.fill([f"[pin] ours {number} ".ljust(280, "x") for number in range(10)])
    theirs = home.other("laptop").fill([f"[pin] theirs {number} ".ljust(280, "x") for number in range(10)])
    assert "over their cap" in home.ok("merge", theirs.store)
    assert len(home.hook().encode()) < 9500
    home.ok("unpin", "0")
    home.ok("note", "--replaces", "1", "shorter")
    assert "capped" in home.refused("note", "--pin", "more")


@pytest.mark.parametrize("style", ["merge", "union"])
@pytest.mark.parametrize("corrector", [0, 1])
@pytest.mark.parametrize("identical", [1, 5])
def test_marks_stay_on_their_targets_when_git_joins_identical_lines(home, style, corrector, identical):
    clones = a, b = home, home.other("laptop")
    if style == "union":
        (a.store / ".gitattributes").write_text("* -text\nLOG.txt merge=union\nREDACTED merge=union\n")
    a.cwd = a.store
    a.git("init")
    a.git("add", "-A")
    a.git("commit", "-m", "start")
    b.git("clone", a.store, b.store)
    b.cwd = b.store
    for name, clone in zip("AB", clones):
        clone.fill([f"[pin] {name} rule", *(f"{name} secret {number}" for number in range(identical))])
        clone.ok("redact", f"1-{identical}", "--yes")
    clones[corrector].ok("note", "--replaces", "0", "corrected")
    for clone in clones:
        clone.git("add", "-A")
        clone.git("commit", "-m", "notes")
    a.git("pull", "--no-rebase", b.store, "main")
    a.ok("doctor", "--fix")
    assert a.standing() == [f"*{'BA'[corrector]} rule", "*corrected"]


def converge(home, other):
    """Merge both ways until nothing changes, and give the first reply."""
    reply = home.ok("merge", other.store)
    other.ok("merge", home.store)
    home.ok("merge", other.store)
    assert "Merged 0" in other.ok("merge", home.store)
    assert "Merged 0" in home.ok("merge", other.store)
    assert home.standing() == other.standing()
    return reply


def test_a_fact_that_one_side_pinned_and_the_other_corrected_has_its_correction_pinned(home):
    other = home.other("laptop").fill(["port 3000", "[replaces #0] port 4000"])
    converge(home.fill(["port 3000", "[pin, replaces #0] port 3000"]), other)
    assert home.standing() == ["*port 4000"]
    home.ok("unpin", "0")
    converge(other, home)
    assert home.standing() == ["port 4000"]


def test_opposite_corrections_of_one_day_both_stand_as_rivals(home):
    other = home.other("laptop").fill(["port 4000", "[replaces #0] port 3000"])
    assert "Retire the wrong one" in converge(home.fill(["port 3000", "[replaces #0] port 4000"]), other)
    assert home.standing() == ["port 3000", "port 4000"]


def test_a_fact_that_was_moved_on_one_side_and_corrected_on_the_other_is_flagged(home):
    other = home.other("laptop").fill(["port 3000", "[replaces #0] port 4000"])
    reply = converge(home.fill(["port 3000", "[replaces #0] [retired] moved to the project shop"]), other)
    assert "Retire the moved twin, which still stands:\n  #0 2026-03-01 port 3000" in reply


@pytest.mark.parametrize("merges_first", [True, False])
def test_the_same_words_on_two_days_show_once_and_end_together(home, merges_first):
    other = home.other("laptop").fill(0)
    other.today = "2026-03-02"
    home.ok("note", "use npm")
    other.ok("note", "use npm")
    if merges_first:
        converge(home, other)
        assert home.ok("search", "npm").endswith("\n1 match.\n")
    home.today = "2026-03-03"
    home.ok("note", "--replaces", "0", "use pnpm")
    assert home.standing() == ["use pnpm"]
    converge(home, other)
    assert home.standing() == ["use pnpm"]


def test_a_correction_that_arrives_ends_the_same_words_from_another_day(home):
    other = home.other("laptop").fill(0)
    home.ok("note", "use npm")
    other.today = "2026-03-02"
    other.ok("note", "use npm")
    other.ok("note", "--replaces", "0", "use pnpm")
    home.ok("merge", other.store)
    assert home.standing() == ["use pnpm"]


def test_retire_names_a_twin_that_still_stands(home):
    home.fill(["use npm"]).today = "2026-03-02"
    home.ok("note", "use npm")
    assert "Note #1 has the same text" in home.ok("retire", "0")


def test_taking_in_one_note_does_not_parse_a_log_of_many_corrections(home, monkeypatch):
    corrections = [f"[replaces #{id}] new{id}" for id in range(100)]
    home.fill([*(f"fact{id}" for id in range(2000)), *corrections]).ok("wake")
    home.settle()  # or it reads notes for the lists of topics that a start would show
    laptop = home.machine("laptop").fill(["theirs"])
    parsed = set()
    decode = memo.decode_note
    monkeypatch.setattr(memo, "decode_note", lambda record, id: parsed.add(id) or decode(record, id))
    assert "Merged 1 note" in home.ok("merge", laptop.store)
    assert len(parsed) < 500


RIVALS = "These correct the same fact, and all stand. Retire the wrong one:"


@pytest.fixture
def rivals(twins):
    """Days ago, #2 here and #3 on another machine corrected one fact."""
    home, other = twins
    home.ok("note", "--replaces", "0", "port 4000")
    other.ok("note", "--replaces", "1", "port 5000")
    home.ok("merge", other.store)
    home.today = "2026-03-09"
    return home


def test_every_start_names_the_rivals(rivals):
    for session in ("one", "two"):
        assert f"{RIVALS} #2, #3." in rivals.event(source="startup", session_id=session)


def test_wake_names_the_rivals(rivals):
    assert f"{RIVALS} #2, #3." in rivals("wake").err


def test_check_quotes_the_rivals(rivals):
    assert rivals.ok("check").startswith(f"{RIVALS}\n  #2 2026-03-01 port 4000\n  #3 2026-03-01 port 5000\n")


def test_in_a_project_global_rivals_have_their_g(rivals):
    project(rivals, "shop")
    assert f"{RIVALS} #g2, #g3." in rivals.event(source="startup")
    assert "  #g3 2026-03-01 port 5000\n" in rivals.ok("check")


@pytest.mark.parametrize("words", [["pin", "3"], ["note", "--replaces", "3", "port 6000"]], ids=" ".join)
def test_a_rival_is_named_by_the_id_that_stands_for_it_now(rivals, words):
    rivals.ok(*words)
    assert f"{RIVALS} #2, #4." in rivals.event(source="startup")


@pytest.mark.parametrize(
    "words",
    [["retire", "2"], ["retire", "3"], ["restore", "0"], ["note", "--replaces", "2", "--replaces", "3", "port 6000"]],
    ids=" ".join,
)
def test_rivals_are_named_no_more_once_one_is_left(rivals, words):
    rivals.ok(*words)
    assert RIVALS not in rivals.event(source="startup") + rivals("wake").err + rivals.ok("check")


def test_a_later_merge_does_not_announce_old_rivals_as_new(rivals):
    assert RIVALS not in rivals.ok("merge", rivals.other("desktop").fill(["more"]).store)


def test_only_the_first_page_of_a_review_quotes_the_rivals(rivals):
    rivals.fill(30).ok("config", "PART_LINES=12")
    first = rivals.ok("check", "--all")
    assert first.count("\n") <= 12
    assert RIVALS not in rivals.ok(*first.split()[-4:])
