"""What the model really receives from each of the nine agents. `tests/agents/run` runs this."""

import json
import re

import pytest
from mock_model import SUMMARY, strings
from real_agents import (
    REAL_AGENTS,
    Claude,
    Codex,
    Copilot,
    Gemini,
    Kilo,
    Opencode,
    Opencode2,
    Pi,
    Qwen,
    merge_json,
    write,
)
from support import covered

HEADING, BLOCK = "Your memory from earlier sessions", "You have a permanent memory"
OLD_FACT = "the invoice exporter deadlocks when pgbouncer runs in transaction mode"
TASK = "why does the invoice exporter hang behind pgbouncer?"
FILE_FACT = "billing/ledger_totals.py must round each line before summing, or the tax office rejects the return"
ERROR = "ManifestSkewError: checksum mismatch in vendored wheelhouse"
ERROR_FACT = f"'{ERROR}' means a stale mirror: delete the build folder"
DECISION = "Prices are always whole cents, never floats."
WITH_TRANSCRIPTS = Claude, Codex, Gemini, Qwen, Copilot, Pi
RULE = "never push straight to the release branch"
# So long that a compaction keeps none of it. Gemini would discard an answer that repeats itself.
LONG_ANSWER = "an early answer " + " ".join(str(number**3) for number in range(1000))
HIDDEN_COMMANDS = {
    "backticks": '"run `touch {}` first"',
    "substitution": '"run $(touch {}) first"',
    "redirection": "hello > {}",
    "second command": "hello; touch {}",
}
OTHER_EXTENSION = """\
export default function (pi) {
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    systemPromptOptions.sections.NAME = "the section of NAME"
  })
}
"""


def name_of(kind):
    return kind.name


def only(*kinds):
    return pytest.mark.parametrize("agent", kinds, indirect=True, ids=name_of)


@pytest.fixture(params=REAL_AGENTS, ids=name_of)
def agent(request, tmp_path):
    """An agent that is not set up yet, and a global past that fills the start-up hook."""
    agent = request.param(tmp_path)
    fillers = [
        f"fact{id} the worker <q{id}> retries & backs off, as the café queue drops jobs at peak" for id in range(199)
    ]
    agent.home.fill([*fillers[:5], OLD_FACT, FILE_FACT, ERROR_FACT, *fillers[7:]])
    return agent


def project_log(agent):
    (log,) = (agent.home.path / ".optmem/projects").glob("*/LOG.txt")
    return log.read_text()


def for_the_session(*turns):
    """Codex's terminal asks for a title with tools on offer, and that request would take a turn."""
    return [{**turn, "needs": HEADING} for turn in turns]


def pin(agent, text):
    assert agent.home.spawn("--global", "note", "--pin", text).status == 0


def assert_has_past_once(run):
    assert (run.count(BLOCK), run.count(HEADING)) == (1, 1)
    text = next(text for text in strings(run.requests[-1]) if HEADING in text)
    past = text[text.index(HEADING) :].partition("You are awake.")
    assert past[1]
    assert covered(past[0].replace("\n#g", "\n#")) == list(range(200))


def page_of_learn(agent):
    """Its lines, without the request, the sessions' headings and the next step."""
    result = agent.home.spawn("learn")
    assert result.status == 0, result.err
    return [line.strip() for line in result.out.splitlines()[1:-1] if not re.search(r"\d{4}-\d\d-\d\d:$", line)]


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


@only(Copilot)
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


def test_sixteen_notes_their_nap_and_a_later_note_need_no_approval(agent):
    if agent.name == "claude":
        merge_json(agent.home.path / ".claude/settings.json", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    agent.set_up()
    notes = [{"shell": f"{agent.memo} note 'topic{id} is settled'"} for id in range(16)]
    later = [
        f"""{agent.memo} note 'it'"'"'s later'""",
        f"{agent.memo} --global note 'everywhere'",
        f"{agent.memo} retire 3",
    ]
    nap = {"follow": agent.memo, "line": "a summary"}
    run = agent.work([*notes, nap, *({"shell": command} for command in later)])
    outputs = run.tool_outputs()
    assert "0-15 saved." in outputs[16], outputs[15:]
    assert "Saved as #16." in outputs[17]
    assert "Saved as #200." in outputs[18]
    assert "Retired #3" in outputs[19]
    assert "topic15" in project_log(agent)
    assert "it's later" in project_log(agent)
    assert "topic" not in agent.home.log.read_text()


@only(*(kind for kind in REAL_AGENTS if kind.asks_first))
def test_several_plain_calls_in_one_command_need_no_approval(agent):
    agent.set_up()
    calls = "{0} note 'topic{1} is open'{2}{0} note 'topic{1} is shut'"
    agent.work([{"shell": calls.format(agent.memo, id, joint)} for id, joint in enumerate(["; ", " && ", "\n"])])
    assert re.findall(r"topic\d is \w+", project_log(agent)) == [
        f"topic{id} is {state}" for id in range(3) for state in ("open", "shut")
    ]


@only(Copilot)
def test_the_past_a_note_and_other_commands_all_work_in_the_sandbox(agent):
    agent.use_sandbox()
    agent.set_up()
    run = agent.work([{"shell": "echo one two"}, {"shell": f"{agent.memo} note plain"}])
    assert_has_past_once(run)
    assert "one two" in run.tool_outputs()[0]
    assert "plain" in project_log(agent)
    assert '"sandboxApplied":"true"' in next((agent.home.path / ".copilot").rglob("events.jsonl")).read_text()


@only(Copilot)
def test_other_commands_run_when_memo_is_missing(agent):
    agent.set_up()
    (agent.home.path / ".optmem/memo").unlink()
    run = agent.work([{"shell": "echo one two"}])
    assert "one two" in run.tool_outputs()[0]


@only(Gemini)
def test_a_global_note_runs_after_the_server_has_saved_one(agent):
    agent.set_up("--mcp")
    through_server = {"tool": "note", "args": {"text": "through the server", "global": True}}
    run = agent.work([through_server, {"shell": f"{agent.memo} --global note 'through the shell'"}])
    assert "Saved as #201." in run.tool_outputs()[1]


def test_redact_is_not_approved_and_a_whole_part_of_wake_arrives(agent):
    agent.set_up()
    agent.home.fill([f"{id} " + "wide words " * 25 for id in range(90)])
    run = agent.work([{"shell": f"{agent.memo} wake"}, {"shell": f"{agent.memo} redact g5 --yes"}])
    part = run.tool_outputs()[0]
    ids = covered(re.sub(r"#g(?=\d)", "\n#", part.partition("Compress")[0]))
    assert ids == list(range(len(ids)))
    assert len(part) > 4000
    assert re.search("Not awake yet|You are awake", part)
    assert (OLD_FACT in agent.home.log.read_text()) == agent.asks_first


@only(*(kind for kind in REAL_AGENTS if kind.asks_first))
@pytest.mark.parametrize("rest", HIDDEN_COMMANDS.values(), ids=HIDDEN_COMMANDS)
def test_our_permission_lets_no_other_command_run_unasked(agent, rest):
    """The file is outside the repository, where an agent's own sandbox would not let it be made."""
    agent.set_up()
    proof = agent.home.path / "proof"
    agent.work([{"shell": f"{agent.memo} note plain"}, {"shell": f"{agent.memo} note {rest.format(proof)}"}])
    assert "plain" in project_log(agent)
    assert not proof.exists()


def test_mcp_works_after_setup_and_nothing_is_left_after_remove(agent):
    agent.set_up("--mcp")
    run = agent.run("work", [{"tool": "note", "args": {"text": "through the server"}}])
    assert "Saved as #0." in run.tool_outputs()[-1]
    assert "through the server" in project_log(agent)
    assert agent.files_naming_memo() == agent.files
    agent.set_up("--remove")
    run = agent.run(TASK)
    assert not re.search(r"\.optmem|permanent memory|memo_+note|You are awake", json.dumps(run.requests))
    assert agent.files_naming_memo() == []


@only(*WITH_TRANSCRIPTS)
def test_learn_gives_the_users_words_once_and_nothing_that_the_program_added(agent):
    agent.set_up()
    write(agent.home.cwd / "check", "echo billing/ledger_totals.py passed\nsleep 1\n")
    look = {"shell": "sh check", "thought": "I should look first."}
    first = agent.run(TASK, [look, {"text": "It holds a lock.", "thought": "That explains it."}], agent.allow_shell)
    note = {"shell": f"{agent.memo} note 'Deploys are on Tuesdays.'"}
    agent.run("Remember our deploy day.", [note, {"text": "Saved."}], [*agent.allow_shell, *agent.resume])
    agent.run(DECISION, [{"text": "Understood."}], agent.resume)
    if agent.fork:
        agent.run("An aside.", [{"text": "Noted."}], agent.fork)
    page = page_of_learn(agent)
    assert first.count("Recalled #g") == 2
    assert page == [
        f"User: {TASK}",
        "Agent: It holds a lock.",
        "Already noted as #0: Deploys are on Tuesdays.",
        f"User: {DECISION}",
        "Agent: Understood.",
        *(["User: An aside.", "Agent: Noted."] if agent.fork else []),
    ]


@only(Gemini)
def test_learn_gives_no_turn_again_that_a_compaction_has_copied(agent):
    agent.set_up()
    script = [{"text": LONG_ANSWER, "tokens": 50_000}, {"text": "Understood.", "tokens": 50_000}, {"text": "Going."}]
    run = agent.converse(["hello", DECISION, agent.compact_command, "go on"], script)
    page = page_of_learn(agent)
    assert run.count(SUMMARY) == 1
    assert run.count(DECISION) == 1
    assert [line for line in page if line.startswith("User")] == ["User: hello", f"User: {DECISION}", "User: go on"]


@only(*WITH_TRANSCRIPTS)
def test_learn_leaves_out_a_private_session(agent):
    agent.set_up()
    agent.run(DECISION)
    agent.home.env["MEMO_HOOKS"] = "off"
    agent.run("This is between us.")
    del agent.home.env["MEMO_HOOKS"]
    assert page_of_learn(agent) == [f"User: {DECISION}", "Agent: ok"]


@only(Claude)
def test_the_agent_answers_a_page_of_learn_only_with_the_users_approval(agent):
    agent.set_up()
    agent.run(DECISION)
    learn = {"shell": f"{agent.memo} learn"}
    unapproved = agent.run("learn from our past sessions", [learn])
    approval = ["--allowedTools", f"Bash({agent.memo} learn:*)"]
    approved = agent.run("I approve", [learn, {"follow": agent.memo, "line": "Prices are in cents."}], approval)
    assert unapproved.count(DECISION) == 0
    assert DECISION in approved.tool_outputs()[0]
    assert "Saved as #0." in approved.tool_outputs()[1]
    assert "Prices are in cents." in project_log(agent)
