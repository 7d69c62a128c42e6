"""What a command in an agent's sandbox can do after `memo setup`."""

from common import assert_has_past_once, only, project_log
from real_agents import Copilot


@only(Copilot)
def test_the_past_a_note_and_other_commands_all_work_in_the_sandbox(agent):
    agent.use_sandbox()
    agent.set_up()
    run = agent.work([{"shell": "echo one two"}, {"shell": f"{agent.memo} note plain"}])
    assert_has_past_once(run)
    assert "one two" in run.tool_outputs()[0]
    assert "plain" in project_log(agent)
    assert '"sandboxApplied":"true"' in next((agent.home.path / ".copilot").rglob("events.jsonl")).read_text()
