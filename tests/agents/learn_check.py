"""What `learn` shows of the transcripts that the agents really write."""

from common import HEADING, LONG_ANSWER, TASK, only, project_log
from mock_model import SUMMARY
from real_agents import Claude, Codex, Copilot, Gemini, Pi, Qwen, write
from terminal import CLEAR_LINE, ENTER, UP

DECISION = "Prices are always whole cents, never floats."
WITH_TRANSCRIPTS = Claude, Codex, Gemini, Qwen, Copilot, Pi


def page_of_learn(agent):
    """Its lines, without the request, the sessions' headings and the next step."""
    result = agent.home.spawn("learn")
    assert result.status == 0, result.err
    return [line.strip() for line in result.out.splitlines()[1:-1] if not line.startswith("Session of")]


def words_of_user(agent):
    return [line.partition(": ")[2] for line in page_of_learn(agent) if line.startswith("User")]


def two_prompts(agent, first):
    """A session that `learn` shows. It takes one with a single prompt and no terminal for a script's."""
    agent.run(first)
    agent.run("go on", arguments=agent.resume)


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
        agent.run("And another.", [{"text": "That too."}], agent.resume)
    fork = ["User: An aside.", "Agent: Noted.", "User: And another.", "Agent: That too."]
    page = page_of_learn(agent)
    assert first.count("Recalled #g") == 2
    assert page == [
        f"User: {TASK}",
        "Agent: It holds a lock.",
        "User: Remember our deploy day.",
        "Noted as #0: Deploys are on Tuesdays.",
        "Agent: Saved.",
        f"User: {DECISION}",
        "Agent: Understood.",
        *(["Agent: Understood."] if agent.name in ("claude", "pi") else []),  # whose forks have a copy of it
        *(fork if agent.fork else []),
    ]


@only(Gemini)
def test_learn_gives_no_turn_again_that_a_compaction_has_copied(agent):
    agent.set_up()
    script = [{"text": LONG_ANSWER, "tokens": 50_000}, {"text": "Understood.", "tokens": 50_000}, {"text": "Going."}]
    run = agent.converse(["hello", DECISION, agent.compact_command, "go on"], script)
    assert run.count(SUMMARY) == 1
    assert run.count(DECISION) == 1
    assert words_of_user(agent) == ["hello", DECISION, "go on"]


@only(*WITH_TRANSCRIPTS)
def test_learn_leaves_out_a_private_session(agent):
    agent.set_up()
    two_prompts(agent, DECISION)
    agent.home.env["MEMO_HOOKS"] = "off"
    two_prompts(agent, "This is between us.")
    del agent.home.env["MEMO_HOOKS"]
    assert words_of_user(agent) == [DECISION, "go on"]


@only(Claude)
def test_the_agent_answers_a_page_of_learn_only_with_the_users_approval(agent):
    agent.set_up()
    two_prompts(agent, DECISION)
    learn = {"shell": f"{agent.memo} learn"}
    unapproved = agent.run("learn from our past sessions", [learn])
    approval = ["--allowedTools", f"Bash({agent.memo} learn:*)"]
    approved = agent.run("I approve", [learn, {"follow": agent.memo, "line": "Prices are in cents."}], approval)
    assert unapproved.count(DECISION) == 0
    assert DECISION in approved.tool_outputs()[0]
    assert "Saved as #0." in approved.tool_outputs()[1]
    assert "Prices are in cents." in project_log(agent)


@only(Claude, Copilot)
def test_learn_gives_the_words_on_rejecting_a_call_once(agent):
    agent.set_up()
    script = [{"shell": "rm old.txt"}, {"text": "Understood."}]
    agent.converse([*agent.rejecting("clean up"), DECISION], script)
    assert words_of_user(agent) == ["clean up", DECISION]


@only(Claude, Gemini, Copilot)
def test_learn_gives_an_answer_once_after_its_question(agent):
    agent.set_up()
    script = [agent.ask("Which database?"), {"text": "Understood."}]
    agent.converse(["pick one", *agent.before_own_answer, "DuckDB, as it needs no server"], script)
    page = page_of_learn(agent)
    assert page == [
        "User: pick one",
        "Agent: Which database?",
        "User: DuckDB, as it needs no server",
        "Agent: Understood.",
    ]


@only(Claude)
def test_learn_gives_a_commands_arguments_but_neither_its_template_nor_any_output(agent):
    agent.set_up()
    write(agent.home.cwd / ".claude/commands/fix.md", "Follow the checklist, and fix this: $ARGUMENTS")
    run = agent.converse(["!echo from the shell", f"/fix {DECISION}", "/compact"], [])
    assert any(run.counts(f"fix this: {DECISION}"))
    assert words_of_user(agent) == ["[a shell command]", f"/fix {DECISION}"]


@only(Claude)
def test_learn_gives_a_message_in_mid_turn_once(agent):
    agent.set_up()
    busy = {"line": "write the exporter", "until": "sleep"}
    run = agent.converse([busy, DECISION], [{"shell": "sleep 10"}, {"text": "Done."}])
    assert run.counts(DECISION) == [0, 1]
    assert words_of_user(agent) == ["write the exporter", DECISION]


@only(Claude)
def test_learn_leaves_out_a_prompt_that_the_user_took_back(agent):
    agent.set_up()
    rewind = ["/rewind", *({"keys": key} for key in (UP, ENTER, ENTER, CLEAR_LINE))]
    script = [{"text": "Ready."}, {"text": "Switched."}, {"text": "Added."}]
    run = agent.converse(["set up storage", "switch to MongoDB", *rewind, "add an index"], script)
    assert run.counts("switch to MongoDB") == [0, 1, 0]
    assert words_of_user(agent) == ["set up storage", "add an index"]


@only(Copilot)
def test_learn_gives_each_project_its_own_part_of_a_session_that_moved(agent):
    first, second = agent.home.cwd, agent.home.cwd.parent / "other"
    agent.home.git("init", second)
    agent.trust(first, second)
    agent.set_up()
    agent.converse(["about the shop", f"/cwd {second}", "about the other"], [{"text": "One."}, {"text": "Two."}])
    assert words_of_user(agent) == ["about the shop"]
    agent.home.cwd = second
    assert words_of_user(agent) == ["about the other"]


@only(Claude, Codex, Copilot)
def test_learn_gives_a_single_prompt_only_if_it_was_typed_at_a_terminal(agent):
    """The transcripts of the other agents don't say how a session was run."""
    agent.set_up()
    agent.run("write a commit message")
    agent.converse([DECISION], [{"text": "Understood.", "needs": HEADING}])
    assert words_of_user(agent) == [DECISION]


@only(Claude, Codex, Qwen, Copilot)
def test_learn_names_the_branch_of_a_session(agent):
    agent.set_up()
    agent.home.git("checkout", "-b", "whole-cents")
    agent.home.git("commit", "--allow-empty", "-m", "start")
    two_prompts(agent, DECISION)
    agent.home.git("checkout", "-b", "later")
    assert "whole-cents" in agent.home.spawn("learn").out
