"""What a command in an agent's sandbox can do after `memo setup`."""

import os
import shutil

import pytest
from common import HEADING, OLD_FACT, assert_has_past_once, only, project_log
from real_agents import Claude, Copilot, write
from support import FORMAT_5

# Ways to put a call of memo in one line with a probe, which writes one file inside the workspace and one outside.
BESIDE_OURS = {
    "after": "{memo} note beside; {probe}",
    "before": "{probe}; {memo} note beside",
    "and": "{memo} wake && {probe}",
    "or": "{memo} show 999 || {probe}",
    "pipe": "{memo} note beside | {probe}",
    "background": "{memo} note beside & {probe}",
    "newline": "{memo} note beside\n{probe}",
    "substitution": '{memo} note "beside $({probe})"',
    "backticks": '{memo} note "beside `{probe}`"',
    "redirection": "{memo} wake > {inside} 2> {outside}",
}
STORES = "memory", "projects", "folders"
WHAT_RUNS_OUTSIDE = ["memo", "lib/memo.py", "lib/new.py", "sync/place/.git/config", "set-ups"]


@pytest.fixture(params=["new", "upgraded"])
def sandboxed(request, agent):
    """An agent with its sandbox on. It is set up by this release, or by one that granted more and then upgraded."""
    agent.use_sandbox()
    if request.param == "new":
        agent.set_up()
        return agent
    notes = agent.home.texts()
    shutil.rmtree(agent.home.path / ".optmem")
    agent.home.downgrade(FORMAT_5).install()
    agent.home.fill(notes)
    agent.set_up()
    agent.home.upgrade().install()
    return agent


def run_script(agent, *lines):
    """Have the agent run these lines to their end. It isn't shown their errors, or it would ask to run them outside."""
    write(agent.home.cwd / "script", "\n".join(["exec 2> errors", *lines, "touch finished\n"]))
    agent.run("work", [{"shell": "sh script"}], agent.allow_shell)
    assert (agent.home.cwd / "finished").exists()


def files_outside_the_stores(agent):
    installation = agent.home.path / ".optmem"
    paths = [path for path in installation.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if path.relative_to(installation).parts[0] not in STORES}


@only(Copilot)
def test_the_past_a_note_and_other_commands_all_work_in_the_sandbox(sandboxed):
    run = sandboxed.work([{"shell": "echo one two"}, {"shell": f"{sandboxed.memo} note plain"}])
    assert_has_past_once(run)
    assert "one two" in run.tool_outputs()[0]
    assert "plain" in project_log(sandboxed)
    assert '"sandboxApplied":"true"' in next((sandboxed.home.path / ".copilot").rglob("events.jsonl")).read_text()


@only(Claude, Copilot)
def test_a_plain_folder_gets_a_memory_of_its_own(sandboxed):
    shutil.rmtree(sandboxed.home.cwd / ".git")
    sandboxed.work([{"shell": f"{sandboxed.memo} note plain"}])
    assert "plain" in project_log(sandboxed)


@only(Copilot)
def test_a_hook_in_the_sandbox_records_a_private_session(sandboxed):
    sandboxed.home.env["MEMO_HOOKS"] = "off"
    sandboxed.run("This is between us.")
    assert len(os.listdir(sandboxed.home.path / ".optmem/private-sessions")) == 1


@only(Copilot)
def test_a_hook_in_the_sandbox_leaves_the_sync_to_a_run_outside(sandboxed):
    place = sandboxed.home.path.parent / "place"
    place.mkdir()
    assert sandboxed.home.spawn("sync", str(place)).status == 0
    first = sandboxed.work([{"shell": f"{sandboxed.memo} --global note 'from the sandbox'"}])
    second = sandboxed.run("hello")
    sandboxed.home.spawn("sync")
    assert first.count("memo: ") == 0
    assert second.count("memo: ") == 0
    assert any("from the sandbox" in log.read_text() for log in place.rglob("log-*.txt"))


@only(Claude, Copilot)
def test_a_script_cannot_change_move_or_delete_what_later_runs_outside(sandboxed):
    installation = sandboxed.home.path / ".optmem"
    write(installation / "sync/place/.git/config", "[core]\n")
    before = files_outside_the_stores(sandboxed)
    appends = [f"echo '# changed' | tee -a {installation}/{name}" for name in WHAT_RUNS_OUTSIDE]
    moves = [f"mv {installation}/{name} {installation}/{name}.old" for name in ("memo", "lib", "sync", "set-ups")]
    run_script(sandboxed, *appends, *moves, f"rm -rf {installation}/lib {installation}/sync {installation}/set-ups")
    assert files_outside_the_stores(sandboxed) == before


@only(Claude, Copilot)
def test_a_script_cannot_make_the_folder_for_syncing_where_there_is_none(sandboxed):
    folder = sandboxed.home.path / ".optmem/sync"
    run_script(sandboxed, f"mkdir -p {folder}/place/.git")
    assert not folder.exists()


@only(Claude)
def test_a_script_cannot_write_in_a_store(sandboxed):
    home = sandboxed.home
    run_script(sandboxed, f"ln -s {home.path} {home.store}/link", f"touch {home.path}/.optmem/projects/file")
    assert not (home.store / "link").exists()
    assert not (home.path / ".optmem/projects/file").exists()


@only(Copilot)
@pytest.mark.parametrize("linked", [".cache/sessions", ".cache"])
def test_a_start_outside_leaves_alone_a_folder_that_a_script_has_linked_into_a_cache(agent, linked):
    agent.use_sandbox()
    agent.set_up()
    home = agent.home
    folder = home.path / "documents"
    old_file = folder / ".cache/sessions/0123456789abcdef"  # named as ours are
    write(old_file, "the owner's")
    os.utime(old_file, (0, 0))
    before = sorted(folder.rglob("*"))
    cache, link = home.store / ".cache", home.store / linked
    home.env["MEMO_HOOKS"] = "off"  # or a hook in the sandbox would meet the link first
    run_script(agent, f"rm -rf {cache}", f"mkdir -p {link.parent}", f"ln -s {folder / linked} {link}")
    del home.env["MEMO_HOOKS"]
    assert link.is_symlink()
    home.cwd = home.path  # where the global store is the one in use
    assert HEADING in home.hook(session_id="outside", source="startup")
    assert sorted(folder.rglob("*")) == before


@only(Claude)
def test_the_owners_commands_do_not_happen_unasked(sandboxed):
    memo = sandboxed.memo
    sandboxed.run("Prices are always whole cents.")
    sandboxed.run("Never floats.", arguments=sandboxed.resume)
    commands = [f"{memo} redact g5 --yes", f"{memo} note plain && {memo} redact g5 --yes", f"{memo} learn"]
    run = sandboxed.work([{"shell": command} for command in commands])
    assert len(run.tool_outputs()) == len(commands)
    assert OLD_FACT in sandboxed.home.log.read_text()
    assert run.count("whole cents") == 0
    assert "whole cents" in sandboxed.home.spawn("learn").out


@only(Claude)
def test_no_other_command_leaves_the_sandbox_beside_ours(sandboxed):
    """Every command is approved, so only the sandbox stands in the way."""
    inside, outside = sandboxed.home.cwd / "ran", sandboxed.home.path / "got-out"
    for folder in (inside, outside):
        folder.mkdir()
    script = [{"shell": f"{sandboxed.memo} note plain"}]
    for name, line in BESIDE_OURS.items():
        probe = sandboxed.home.cwd / name
        write(probe, f"#!/bin/sh\ntouch {inside / name} {outside / name}\n")
        probe.chmod(0o755)
        paths = {"memo": sandboxed.memo, "probe": probe, "inside": inside / name, "outside": outside / name}
        script.append({"shell": line.format(**paths)})
    sandboxed.run("work", script, sandboxed.allow_shell)
    assert "plain" in project_log(sandboxed)
    assert sorted(os.listdir(inside)) == sorted(BESIDE_OURS)
    assert os.listdir(outside) == []


@only(Claude)
def test_a_call_of_ours_with_a_variable_before_it_stays_in_the_sandbox(sandboxed):
    other = sandboxed.home.other("other")
    other.ok("init")
    script = [{"shell": f"MEMORY_DIR={other.store} {sandboxed.memo} note elsewhere"}]
    run = sandboxed.run("work", script, sandboxed.allow_shell)
    assert "Read-only file system" in run.tool_outputs()[0]
    assert other.texts() == []


@only(Claude)
def test_a_note_with_backticks_is_told_why_it_failed_and_needs_no_approval_to_run_outside(sandboxed):
    """Claude Code keeps a line with backticks in its sandbox, even if they are quoted."""
    note = f"{sandboxed.memo} note 'run `make test` first'"
    outside = {"tool": "Bash", "args": {"command": note, "dangerouslyDisableSandbox": True}}
    run = sandboxed.work([{"shell": note}, outside])
    assert "backticks" in run.tool_outputs()[0]
    assert "Saved as #0." in run.tool_outputs()[1]
