"""What the model really receives from each of the nine agents: the past, and recalled notes."""

from common import ERROR, ERROR_FACT, FILE_FACT, HEADING, LONG_ANSWER, OLD_FACT, TASK, assert_has_past_once, only
from mock_model import SUMMARY
from real_agents import REAL_AGENTS, Claude, Codex, Copilot, Gemini, Kilo, Opencode, Opencode2, Pi, merge_json, write

RULE = "never push straight to the release branch"
OTHER_EXTENSION = """\
export default function (pi) {
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    systemPromptOptions.sections.NAME = "the section of NAME"
  })
}
"""


def for_the_session(*turns):
    """Codex's terminal asks for a title with tools on offer, and that request would take a turn."""
    return [{**turn, "needs": HEADING} for turn in turns]


def pin(agent, text):
    assert agent.home.spawn("--global", "note", "--pin", text).status == 0


def record_events(agent):
    """Keep what the agent sends its hooks, for fixtures/events."""
    if agent.hooks_file:
        path = agent.home.path / agent.hooks_file
        hook = {"hooks": [{"type": "command", "command": f"(cat; echo) >> {agent.home.path.parent}/events.jsonl"}]}
        merge_json(path, {"hooks": {"SessionStart": [hook], agent.prompt_event: [hook]}})


def test_the_past_comes_once_at_start_and_after_a_resume_a_fork_and_a_compaction(agent):
    record_events(agent)
    agent.set_up()
    assert_has_past_once(agent.run("hello", [{"text": "an early answer"}]))
    resumed = agent.run("again", arguments=agent.resume)
    assert_has_past_once(resumed)
    assert resumed.count("an early answer") == 1
    if agent.fork:
        assert_has_past_once(agent.run("aside", arguments=agent.fork))
    if agent.compact:
        run = agent.compact()
        assert_has_past_once(run)
        assert run.count("an early answer") == 0


@only(*(kind for kind in REAL_AGENTS if kind.compact_command))
def test_the_past_comes_once_after_the_user_compacts_a_live_session(agent):
    agent.set_up()
    summary = {"text": f"<state_snapshot>{SUMMARY}</state_snapshot>", "tokens": 40_000}
    script = [{"text": LONG_ANSWER, "tokens": 50_000}, summary]
    run = agent.converse(["hello", agent.compact_command, "go on", "and on"], script)
    assert run.count(SUMMARY, request=-2) == 1
    assert run.count("an early answer") == 0
    assert run.count(HEADING, request=-2) == 1
    assert_has_past_once(run)


@only(Gemini)
def test_a_tool_call_brings_the_past_back_after_an_automatic_compaction(agent):
    agent.set_up()
    path = agent.home.cwd / "empty.txt"
    write(path, "")
    script = [{"text": LONG_ANSWER, "tokens": 900_000}, agent.read(path), agent.read(path), {"text": "done"}]
    run = agent.converse(["hello", "go on"], script)
    assert run.count(SUMMARY) == 1
    assert run.count("an early answer") == 0
    assert run.count(HEADING, request=-2) == 1
    assert_has_past_once(run)


@only(Opencode, Opencode2, Kilo)
def test_the_past_adds_no_second_system_message(agent):
    agent.use_chat_completions()
    agent.set_up()
    run = agent.run("hello")
    roles = [message["role"] for message in run.requests[-1]["messages"]]
    assert roles.count("system") == 1
    assert_has_past_once(run)


@only(Pi)
def test_the_sections_of_extensions_before_and_after_ours_are_kept(agent):
    for name in ("earlier", "subsequent"):
        write(agent.home.path / f".pi/agent/extensions/{name}.js", OTHER_EXTENSION.replace("NAME", name))
    agent.set_up()
    run = agent.run("hello")
    assert run.count("the section of earlier") == 1
    assert run.count("the section of subsequent") == 1
    assert_has_past_once(run)


def test_a_recalled_line_reaches_the_model_once(agent):
    agent.set_up()
    recalled = f"Recalled #g5 2026-03-01 {OLD_FACT}"
    assert agent.run(TASK).count(recalled) == 1
    assert agent.run(TASK, arguments=agent.resume).count(recalled) == 1


@only(Claude, Codex, Gemini)
def test_the_person_sees_our_lines_and_the_model_does_not(agent):
    agent.set_up()
    path = agent.home.cwd / "billing/ledger_totals.py"
    write(path, "def total(amounts):\n    return sum(amounts)\n")
    run = agent.converse([TASK], for_the_session(agent.read(path), {"text": "done"}))
    for line in ("200 notes in the global memory", 'memo recalled #g5 "the invoice', 'memo recalled #g6 "billing'):
        assert run.shows(line)
        assert sum(run.counts(line)) == 0


@only(Claude, Codex, Gemini)
def test_the_person_sees_each_write_and_the_model_pays_nothing_for_that(agent):
    agent.set_up()
    pin(agent, RULE)
    script = [{"shell": f"{agent.memo} note 'prices are whole cents'"}, {"shell": f"{agent.memo} retire g200"}]
    run = agent.converse(["work"], for_the_session(*script, {"text": "done"}))
    for line in ('memo saved #0 "prices are', 'memo retired the pin #g200 "never push'):
        assert run.shows(line)
        assert sum(run.counts(line)) == 0


@only(Claude, Codex, Copilot)
def test_a_subagent_starts_with_the_pins_and_not_the_past(agent):
    agent.set_up()
    pin(agent, RULE)
    run = agent.run("hand this over", agent.delegate("count the files"), agent.allow_shell)
    subagent = run.without("hand this over")
    assert subagent.counts(RULE) == [1]
    assert subagent.counts("fact198") == [0]
    assert run.count(RULE) == 1


@only(Claude)
def test_a_compacted_subagent_gets_the_pins_again_and_not_the_past(agent):
    agent.set_up()
    pin(agent, RULE)
    work = [{"shell": "echo one"}, {"shell": "echo two"}, {"shell": "echo three", "tokens": 990_000}]
    script = [*agent.delegate("count the files"), *work, {"text": f"<summary>{SUMMARY}</summary>"}]
    run = agent.run("hand this over", script, agent.allow_shell)
    subagent = run.without("hand this over")
    assert subagent.count(SUMMARY) == 1
    assert subagent.count(RULE) == 1
    assert subagent.count("fact198") == 0


@only(Codex)
def test_a_session_without_the_daemon_is_private_while_a_daemon_runs(agent):
    write(agent.home.path / ".codex/config.toml", "\n".join(agent.terminal_settings) + "\n")
    agent.set_up()
    line = f"{agent.program} app-server daemon start && MEMO_HOOKS=off {agent.program} --no-daemon"
    run = agent.isolated(["/bin/sh", "-c", line], agent.env, [{"text": "done"}], [TASK])
    assert any(run.counts(TASK))
    assert not any(run.counts(HEADING))
    assert not any(run.counts(OLD_FACT))


def test_a_note_on_a_file_comes_once_after_the_file_is_read(agent):
    agent.set_up()
    path = agent.home.cwd / "billing/ledger_totals.py"
    write(path, "def total(amounts):\n    return sum(amounts)\n")
    run = agent.run("continue", [agent.read(path), agent.read(path)])
    assert "return sum(amounts)" in run.tool_outputs()[0]
    assert run.count(FILE_FACT, request=0) == 0
    assert run.counts(f"Recalled #g6 2026-03-01 {FILE_FACT}") == [0, 1, 1]


def test_a_note_on_an_error_comes_once_after_a_command_fails(agent):
    agent.set_up()
    # Qwen can lose the output of a command that exits at once.
    write(agent.home.cwd / "check", f"echo '{ERROR}' >&2\nsleep 1\nexit 3\n")
    failure = {"shell": "sh check"}
    run = agent.run("continue", [failure, failure], agent.allow_shell)
    assert ERROR in run.tool_outputs()[0]
    assert run.count(ERROR_FACT, request=0) == 0
    assert run.counts(f"Recalled #g7 2026-03-01 {ERROR_FACT}") == [0, 1, 1]


@only(Copilot, Opencode2)
def test_a_note_on_a_file_comes_after_a_tool_fails_to_read_it(agent):
    agent.set_up()
    run = agent.run("continue", [agent.read(agent.home.cwd / "billing/ledger_totals.py")])
    assert "does not exist" in run.tool_outputs()[0]
    assert run.counts(f"Recalled #g6 2026-03-01 {FILE_FACT}") == [0, 1]


def test_a_note_on_a_command_comes_after_it_succeeds_but_not_if_our_search_has_shown_it(agent):
    agent.set_up()
    write(agent.home.cwd / "check", f"echo '{ERROR}'\necho billing/ledger_totals.py\nsleep 1\n")
    script = [{"shell": f"{agent.memo} search -n 1 tax office"}, {"shell": "sh check"}]
    run = agent.run("continue", script, agent.allow_shell)
    assert run.count(f"Recalled #g7 2026-03-01 {ERROR_FACT}") == 1
    assert run.count("Recalled #g6") == 0
