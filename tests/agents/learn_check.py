"""What `learn` shows of the transcripts that the agents really write."""

import re

from common import LONG_ANSWER, TASK, only, project_log
from mock_model import SUMMARY
from real_agents import Claude, Codex, Copilot, Gemini, Pi, Qwen, write

DECISION = "Prices are always whole cents, never floats."
WITH_TRANSCRIPTS = Claude, Codex, Gemini, Qwen, Copilot, Pi


def page_of_learn(agent):
    """Its lines, without the request, the sessions' headings and the next step."""
    result = agent.home.spawn("learn")
    assert result.status == 0, result.err
    return [line.strip() for line in result.out.splitlines()[1:-1] if not re.search(r"\d{4}-\d\d-\d\d:$", line)]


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
