"""Every write, fsync and rename of every writing command is made to fail, and to kill, in turn."""

import errno
import itertools
import shutil

import pytest
from support import is_killed, learn_words, record, sabotage, snapshot
from support.transcripts import said, say

COMMANDS = {
    "note": ["note", "new"],
    "replace": ["note", "--replaces", "3", "new"],
    "pin": ["pin", "3"],
    "retire": ["retire", "3", "--why", "gone"],
    "restore": ["restore", "3"],
    "confirm": ["confirm", "3"],
    "nap": ["nap", "40-47", "a", "32-47", "b", "2-3", "c"],
    "forget": ["forget", "0-7"],
    "redact": ["redact", "3", "35", "--yes"],
    "config": ["config", "WAKE_LINES=50"],
    "import": ["import", "lines.txt"],
    "merge": ["merge", "theirs.txt"],
    "doctor": ["doctor", "--fix"],
}


@pytest.fixture(params=COMMANDS)
def scene(request, home, monkeypatch):
    """A store, a command, and a way to start again."""
    monkeypatch.chdir(home.path)
    home.fill(32).settle()
    home.fill(16)
    (home.path / "lines.txt").write_text("".join(f"2026-01-01 line {number}\n" for number in range(3)))
    (home.path / "theirs.txt").write_bytes(home.log.read_bytes()[:1600] + record(5, "[replaces #3] theirs"))
    if request.param == "restore":
        home.ok("note", "--replaces", "3", "wrong")
    if request.param == "doctor":
        shutil.copy(home.path / "theirs.txt", home.store / "LOG 2.txt")
        home.log.write_bytes(home.log.read_bytes().replace(b"\n", b"\r\n") + b"by hand\n")
    shutil.copytree(home.store, home.path / "start")

    def reset():
        shutil.rmtree(home.store)
        shutil.copytree(home.path / "start", home.store)

    return home, COMMANDS[request.param], reset


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


def state(home):
    return home.texts(), home.summaries(), home.ok("config")


def test_a_failure_changes_nothing_and_a_retry_works(scene):
    home, words, reset = scene
    home.ok(*words)
    done = state(home)
    failures = 0
    for step in itertools.count():
        reset()
        before = snapshot(home.store)
        with pytest.MonkeyPatch.context() as patch:
            counter = sabotage(patch, step, disk_full)
            result = home(*words)
        if result.status:  # otherwise only a cache was hit
            failures += 1
            assert snapshot(home.store) == before, step
            assert "No space" in result.err, step
            assert result.out == "", step
            home.ok(*words)
        assert state(home) == done, step
        assert not list(home.store.rglob("*.tmp")), step
        if next(counter) <= step:
            break
    assert failures >= 2


def test_a_kill_leaves_all_or_nothing_and_a_retry_works(scene):
    home, words, reset = scene
    texts, summaries, _ = state(home)
    home.ok(*words)
    done = state(home)
    for step in itertools.count():
        reset()
        was_killed = is_killed(home, step, *words)
        assert home.texts() in (texts, done[0]), step
        if home.texts() != texts:  # nothing untrue stands above a change
            assert home.summaries() == done[1], step
        assert set(home.summaries()) >= set(summaries) & set(done[1])
        home.ok(*words)
        assert state(home) == done, step
        assert "redact" not in words or home.run("grep", "-r", "number 3 ", str(home.store)).status == 1
        home.ok("doctor", "--fix")
        home.assert_clean()
        if not was_killed:
            break
    assert step >= 2


@pytest.fixture
def learning(home):
    """Two pages to learn from, and a way to start again."""
    home.today = "2026-01-01"
    home.ok("note", "push at will")
    home.today = "2026-03-01"
    home.ok("config", "PART_CHARS=2200")
    home.repository("shop")
    say(home, "x" * 900)
    say(home, "y" * 900, day="2026-01-06")
    words = learn_words(home.ok("learn"), "2026-01-05 uses pnpm", "[pin] [replaces #0] never push")
    shutil.copytree(home.store, home.path / "start")

    def reset():
        shutil.rmtree(home.store)
        shutil.copytree(home.path / "start", home.store)

    return home, words, reset


def assert_a_retry_finishes_the_page(home, words):
    assert said(home.ok(*words)) == ["y" * 900]
    assert home.standing() == ["*never push", "uses pnpm"]
    assert len(home.rows()) == 3
    home.ok("doctor", "--fix")
    home.assert_clean()


def test_a_killed_learn_passes_no_page_before_its_notes_are_saved_and_a_retry_works(learning):
    home, words, reset = learning
    for step in itertools.count():
        reset()
        was_killed = is_killed(home, step, *words)
        assert said(home.ok("learn")) == ["x" * 900] or len(home.rows()) == 3, step
        assert_a_retry_finishes_the_page(home, words)
        if not was_killed:
            break
    assert step >= 6


def test_a_learn_that_fails_says_why_and_a_retry_works(learning):
    home, words, reset = learning
    failures = 0
    for step in itertools.count():
        reset()
        with pytest.MonkeyPatch.context() as patch:
            counter = sabotage(patch, step, disk_full)
            result = home(*words)
        assert result.status == 0 or "No space" in result.err, step
        failures += result.status
        assert_a_retry_finishes_the_page(home, words)
        if next(counter) <= step:
            break
    assert failures >= 6


def test_a_kill_at_the_start_of_a_run_loses_no_progress(learning):
    home, words, _ = learning
    home.ok(*words)
    for step in itertools.count():
        was_killed = is_killed(home, step, "learn")
        assert said(home.ok("learn")) == ["y" * 900], step
        if not was_killed:
            break
    assert step >= 4


def test_a_killed_move_loses_no_fact_and_a_retry_finishes_it(home):
    home.repository("shop")
    home.ok("init", "--project")
    for step in itertools.count():
        facts = [f"shop {step}: first", f"shop {step}: second"]
        home.fill(facts)
        was_killed = is_killed(home, step, "move", "--matching", "^shop")
        assert set(facts) <= {*home.standing(), *home.standing("--global")}, step
        home("move", "--matching", "^shop")
        assert home.standing("--global") == [], step
        assert len(home.standing()) == 2 * (step + 1), step
        if not was_killed:
            break
    assert step >= 4


def test_a_killed_nap_leaves_no_summary_that_would_outlast_a_change_beneath_it(home):
    for step in itertools.count():
        store = home.other(f"step {step}").fill(16)
        was_killed = is_killed(store, step, "nap", "0-7", "all about facts")
        store.log.write_bytes(store.log.read_bytes().replace(b"fact number 5 ", b"fake number 5 "))
        assert "all about facts" not in store.ok("zoom", "0-15"), step
        if not was_killed:
            break
    assert step >= 4


@pytest.mark.parametrize("words", [["init"], ["setup", "codex"]])
def test_init_and_setup_undo_a_failure(bare_home, words):
    def broken():
        raise OSError(errno.EIO, "Input/output error")

    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            sabotage(patch, step, broken)
            if bare_home(*words).status == 0:
                break
        assert list(bare_home.path.iterdir()) == [], step
    assert step >= 8
