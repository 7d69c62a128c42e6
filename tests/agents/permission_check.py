"""Which commands an agent runs unasked after `memo setup`."""

import json
import re

import pytest
from common import OLD_FACT, TASK, only, project_log
from real_agents import REAL_AGENTS, Copilot, Gemini
from support import covered

HIDDEN_COMMANDS = {
    "backticks": '"run `touch {}` first"',
    "substitution": '"run $(touch {}) first"',
    "redirection": "hello > {}",
    "second command": "hello; touch {}",
}


def test_sixteen_notes_their_nap_and_a_later_note_need_no_approval(agent):
    if agent.name == "claude":
        agent.use_sandbox()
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
    assert "Saved as #g200." in outputs[18]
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
    assert "Saved as #g201." in run.tool_outputs()[1]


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
