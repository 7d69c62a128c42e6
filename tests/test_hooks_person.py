"""What the hooks show the person, and not the model."""

import json

import pytest
from support import memo, project

RULE = "ship_fee must round up, as the carrier bills whole units and never fractions"


def reply(home, agent="claude", **event):
    stdin = json.dumps({"session_id": "one", "cwd": str(home.cwd), **event}).encode()
    return json.loads(home.spawn("hook", "--agent", agent, "--projects", stdin=stdin).out or "{}")


def told(home, agent="claude", **event):
    return reply(home, agent, **event).get("systemMessage", "")


def test_the_start_counts_the_notes_that_stand_in_each_store(home):
    home.fill(["a", "b", "[replaces #0] c", "[pin, replaces #1] b", "[redacted]", "d", "[replaces #5] [retired]"])
    home.repository("shop")
    home.ok("init", "--project")
    home.ok("note", "one")
    assert told(home) == "memo: 1 note for this repository, 2 notes in the global memory."


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "qwen", "copilot", "opencode"])
def test_only_agents_that_keep_it_from_the_model_get_the_line(home, agent):
    assert bool(told(home, agent)) == (agent in ("claude", "codex", "gemini"))


def test_a_recall_gives_the_id_and_first_words_and_silence_stays_silent(home):
    home.fill([RULE + "\x1b[2J"]).fill(300)
    assert told(home, prompt="fix ship_fee") == 'memo recalled #0 "ship_fee must round up, as the carrier bills…"'
    assert reply(home, prompt="fix ship_fee") == {}
    assert "#0" in told(home, session_id="two", tool_name="Read", tool_response="def ship_fee")
    assert reply(home, source="resume") == {}


def test_a_problem_is_told_in_200_bytes(home, place):
    home.ok("sync", place)
    (home.path / ".optmem/sync/own/failing").touch()
    home.run("touch", "-t", "202001010000", str(home.path / ".optmem/sync/own/failing"))
    assert "Sync has been failing since 2020" in told(home)
    home.log.unlink()
    (home.store / "other").touch()
    assert told(home).startswith("memo: No memory at")
    assert len(told(home).encode()) <= 200


def test_tell_user_off_silences_it_in_that_store_only(home):
    home.fill([RULE]).fill(300).repository("shop")
    home.ok("init", "--project")
    home.ok("config", "TELL_USER=off")
    assert list(reply(home)) == ["hookSpecificOutput"]
    assert list(reply(home, prompt="fix ship_fee")) == ["hookSpecificOutput"]
    home.cwd = home.path
    assert told(home, session_id="two")


def test_the_first_day_points_to_learn(home):
    home.repository("shop")
    assert told(home).startswith("memo: no notes yet for this repository, no notes yet in the global memory. ")
    assert "learn from our past sessions" in told(home)
    home.ok("note", "a first note")
    assert "learn" not in told(home)


def suggesting_starts(home, total, agent="claude", source="startup"):
    """Which of so many starts, counted from 1, suggest `learn` to the person."""
    lines = []
    for _ in range(total):
        context = home.context()
        fields = {"session_id": "one", "source": source}
        for_model = memo.answer_event(context, memo.Event(memo.AGENTS[agent].dialect, fields, {}))
        assert "learn from our past sessions" not in for_model
        lines.append(context.for_person)
    return [number for number, line in enumerate(lines, 1) if "learn from our past sessions" in line]


@pytest.fixture
def shop(home):
    project(home, "shop").ok("note", "a first note")
    return home


def test_learn_is_suggested_once_in_every_twenty_sessions(shop):
    assert suggesting_starts(shop, 41) == [20, 40]


def test_a_run_of_learn_starts_the_count_again(shop):
    suggesting_starts(shop, 10)
    shop.ok("learn")
    assert suggesting_starts(shop, 20) == [20]


def test_learning_from_a_file_does_not(shop):
    (shop.cwd / "bugs.md").write_text("It hangs at night.")
    suggesting_starts(shop, 10)
    shop.ok("learn", "--from", "bugs.md")
    assert suggesting_starts(shop, 10) == [10]


@pytest.mark.parametrize(("today", "starts"), [("2026-03-21", []), ("2026-03-22", [5])])
def test_after_three_weeks_five_sessions_are_enough(shop, today, starts):
    shop.ok("learn")
    shop.today = today
    assert suggesting_starts(shop, 11) == starts


def test_each_project_counts_its_own_sessions(shop):
    suggesting_starts(shop, 10)
    project(shop, "blog").ok("note", "a first note")
    assert suggesting_starts(shop, 20) == [20]


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_a_session_that_goes_on_is_not_counted_again(shop, source):
    suggesting_starts(shop, 18)
    suggesting_starts(shop, 2, source=source)
    assert suggesting_starts(shop, 2) == [2]


def test_the_suggestion_waits_for_an_agent_that_can_show_it(shop):
    suggesting_starts(shop, 21, agent="qwen")
    assert suggesting_starts(shop, 2) == [1]


def test_a_rebuilt_container_is_told_once_that_its_notes_are_elsewhere_and_sync_brings_them(home, place):
    checkout = home.repository("shop")
    home.ok("init", "--project")
    home.ok("note", "from the old container")
    home.ok("sync", place)
    rebuilt = home.machine("rebuilt")
    rebuilt.cwd = checkout
    first = reply(rebuilt)
    assert "aren't here. `memo sync" in first["systemMessage"]
    assert "aren't here" in first["hookSpecificOutput"]["additionalContext"]
    assert "aren't here" not in str(reply(rebuilt))
    rebuilt.ok("sync", place)
    assert rebuilt.standing() == ["from the old container"]


def test_a_start_above_several_repositories_names_those_with_notes(home):
    for name in ("work/api", "work/web"):
        home.repository(name)
        home.ok("init", "--project")
        home.ok("note", "x")
    home.repository("work/empty")
    home.ok("init", "--project")
    home.cwd = home.path / "work"
    assert "their own: api, web. To read them, run `memo wake` there." in home.event(source="startup")
    assert "api, web" in told(home)


def after(home, *words, shows_output=True):
    """The tool hook's reply after the agent has run a command."""
    output = home.ok(*words)
    call = {"tool_input": {"command": " ".join(["memo", *words])}, "tool_response": output if shows_output else ""}
    return reply(home, hook_event_name="PostToolUse", tool_name="Bash", **call)


@pytest.mark.parametrize("shows_output", [True, False])
@pytest.mark.parametrize(
    ("words", "line"),
    [
        (["note", "uses pnpm"], 'saved #2 "uses pnpm" (undo: memo retire 2)'),
        (["note", "--pin", "be brief"], 'pinned #2 "be brief" (undo: memo retire 2)'),
        (["note", "--replaces", "1", "port 4000"], 'corrected #1 to #2 "port 4000" (undo: memo restore 1)'),
        (["retire", "0"], 'retired the pin #0 "never push" (undo: memo restore 0)'),
        (["unpin", "0"], 'ended the pin #0 "never push" (undo: memo pin 0)'),
        (["pin", "1"], 'pinned #1 "port 3000" (undo: memo unpin 1)'),
    ],
)
def test_each_write_gets_a_line_with_its_undoing_and_the_model_nothing(home, words, line, shows_output):
    before = home.fill(["[pin] never push", "port 3000"]).standing()
    reply(home)
    assert after(home, *words, shows_output=shows_output) == {"systemMessage": f"memo {line}"}
    home.ok(*line.removesuffix(")").split()[-2:])
    assert home.standing() == before


def test_only_the_calls_own_writes_are_told_and_once(home):
    home.fill(3).repository("shop")
    reply(home)
    home.ok("note", "from another session")
    assert after(home, "search", "session") == {}
    assert after(home, "--global", "note", "likes tabs") == {
        "systemMessage": 'memo saved #g3 "likes tabs" (undo: memo retire g3)'
    }
    assert after(home, "--global", "note", "likes tabs") == {}


def test_a_long_write_is_counted_but_every_pin_that_it_ends_is_named(home):
    home.fill(40).fill(["[pin] never push"])
    lines = after(home, "retire", "0-40")["systemMessage"].splitlines()
    assert lines[5:] == [
        'memo retired the pin #40 "never push" (undo: memo restore 40)',
        "And 35 more: memo show --since today",
    ]


def test_a_write_in_the_call_that_moves_to_another_project_is_told(home):
    home.repository("lib")
    home.ok("init", "--project")
    home.ok("note", "--pin", "never push")
    lib, home.cwd = home.cwd, home.path
    reply(home)
    home.cwd = lib
    assert after(home, "retire", "0")["systemMessage"].startswith("memo retired the pin #0")
