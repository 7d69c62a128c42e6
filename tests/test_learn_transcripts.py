"""What `learn` takes for the user's words in each agent's transcripts, and where it finds those."""

import json
import os
import re

import pytest
from support import FIXTURES, SHOP, add_to_session, project, restore, write_file
from support.transcripts import ALL_LEARNED, all_pages, line, said, say, shown

FOLDERS = {
    "claude": ".claude",
    "codex": ".codex",
    "gemini": ".gemini",
    "qwen": ".qwen",
    "copilot": ".copilot",
    "pi": ".pi/agent",
}
NEVER_SHOWN = """SUBTASK|FILE-BODY|BANG-OUT|checks passed|I should run|The lock explains|Recalled|Your memory
the gist of it all|Got it. Thanks|interrupted|task-notification|AGENTS.md""".replace("\n", "|")
SAMPLES = FIXTURES / "transcripts/shapes"
USUAL_PLACES = {
    "claude": ".claude/projects/shop/s1",
    "codex": ".codex/sessions/2026/12/01/rollout-s1",
    "gemini": ".gemini/tmp/shop/chats/s1",
    "qwen": ".qwen/projects/shop/chats/s1",
    "copilot": ".copilot/session-state/s1/events",
}
# All that a page shows of each sample.
SHAPES = {
    "claude-answer.jsonl": ["User: pick one", "Agent: Which database?", "User: WANTED DuckDB"],
    "claude-old-queue.jsonl": ["User: write the exporter", "User: WANTED semicolons in the CSV", "Agent: Done."],
    "claude-old-rejection.jsonl": ["User: install it", "User: WANTED use pnpm"],
    "claude-own-tag.jsonl": ["User: <build_rules>WANTED never clean</build_rules> go"],
    "claude-peer.jsonl": ["User: run it"],
    "claude-programs.jsonl": ["User: WANTED review the cart"],
    "claude-rejection.jsonl": ["User: install it", "User: WANTED use pnpm"],
    "claude-rewind.jsonl": ["User: set up storage", "Agent: Ready.", "User: WANTED add an index"],
    "claude-script.jsonl": [],
    "claude-slash-arguments.jsonl": ["User: /fix WANTED prices are cents"],
    "codex-answer.jsonl": ["Agent: Which database?", "User: WANTED DuckDB"],
    "codex-archived.jsonl": ["User: WANTED never force-push"],
    "codex-automation.jsonl": [],
    "codex-goal.jsonl": ['User: User set the goal: "WANTED no new packages"'],
    "codex-ide.jsonl": ["User: WANTED keep cents as integers." + " More detail follows here." * 22],
    "copilot-answer.jsonl": ["User: pick one", "User: WANTED DuckDB"],
    "copilot-cwd.jsonl": ["User: hello"],
    "copilot-rejection.jsonl": ["User: install it", "User: WANTED use pnpm"],
    "gemini-answer.jsonl": ["User: pick one", "User: WANTED DuckDB"],
    "gemini-old-json.json": ["User: WANTED use tabs"],
    "qwen-archived.jsonl": ["User: WANTED never force-push"],
}
NOON = "2026-01-05T12:00:00Z"


@pytest.fixture
def shop(home):
    return project(home, "shop", SHOP)


def sample(home, name):
    text = (SAMPLES / name).read_text()
    return text.replace("@HERE@", str(home.cwd)).replace("@OTHER@", str(home.path / "blog"))


def write_session(home, agent, text, suffix=".jsonl"):
    write_file(home.path / ".gemini/tmp/shop/.project_root", str(home.cwd))
    write_file(home.path / (USUAL_PLACES[agent] + suffix), text)


def lines(*records):
    return "".join(json.dumps({"timestamp": NOON, **record}) + "\n" for record in records)


def typed(home, words, **fields):
    return line("user", words, home.cwd, NOON, **fields)


def replied(home, words):
    return line("assistant", [{"type": "text", "text": words}], home.cwd, NOON)


def command(home, name):
    return typed(home, f"<command-name>/{name}</command-name>\n  <command-args></command-args>")


def queued(operation, words):
    return lines({"type": "queue-operation", "operation": operation, "content": words})


def attached(words, **fields):
    attachment = {"type": "queued_command", "prompt": words, "commandMode": "prompt", **fields}
    return lines({"type": "attachment", "attachment": attachment})


def codex_session(home, *prompts, **meta):
    parts = ([{"type": "input_text", "text": words}] for words in prompts)
    items = ({"type": "response_item", "payload": {"role": "user", "content": content}} for content in parts)
    return lines({"type": "session_meta", "payload": {"cwd": str(home.cwd), **meta}}, *items)


def pi_session(home, *prompts):
    """Each prompt comes after the id of its parent."""
    messages = ({"parentId": parent, "message": {"role": "user", "content": words}} for parent, words in prompts)
    return lines({"type": "session", "cwd": str(home.cwd)}, *messages)


def claude_shows(home, *records):
    write_session(home, "claude", "".join(records))
    return shown(home.ok("learn"))


@pytest.mark.parametrize("agent", FOLDERS)
def test_each_agents_transcripts_give_the_users_words_once_and_nothing_that_the_program_added(shop, agent):
    restore(FIXTURES / "transcripts" / agent, shop.path)
    for name in {path.name for path in (FIXTURES / "transcripts" / agent).iterdir()}:
        (shop.path / FOLDERS[agent]).mkdir(parents=True, exist_ok=True)
        (shop.path / name).rename(shop.path / FOLDERS[agent] / name)
    pages = all_pages(shop)
    page = pages[0]
    assert "exporter hang behind pgbouncer?\n  Agent: It holds a lock across two transactions.\n" in page
    for words in (
        "Prices are always whole cents, never floats.",
        "Remember that we deploy on Tuesdays only.",
        "QUEUED while busy",
        "after bang",
        "after compaction",
    ):
        assert said(page).count(words) == 1
    assert re.findall(NEVER_SHOWN, page) == []
    assert "Not read" not in pages[-1]
    assert project(shop, "blog").ok("learn") == "No session of this project was found on this machine.\n" + ALL_LEARNED


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_each_shape_gives_all_that_the_user_typed_and_nothing_else(shop, name):
    write_session(shop, name.partition("-")[0], sample(shop, name), os.path.splitext(name)[1])
    assert shown(shop.ok("learn")) == SHAPES[name]


def test_a_rejection_in_both_the_old_and_the_new_form_comes_once(shop):
    text = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm"
    result = [{"type": "tool_result", "is_error": True, "content": text}]
    rejection = typed(shop, result, toolUseResult=f"Error: {text}", userFeedback="use pnpm")
    assert claude_shows(shop, typed(shop, "install it"), rejection) == ["User: install it", "User: use pnpm"]


def test_a_tool_that_prints_the_words_of_a_rejection_is_not_the_user(shop):
    result = [{"type": "tool_result", "content": "The user doesn't want to proceed, the user said:\nuse npm"}]
    assert claude_shows(shop, typed(shop, "read it"), typed(shop, result)) == ["User: read it"]


def test_a_message_in_mid_turn_that_is_written_three_times_comes_once(shop):
    later = attached("semicolons", origin={"kind": "human"}).replace("12:00:00", "12:00:09")
    records = [replied(shop, "Writing."), queued("enqueue", "semicolons"), queued("remove", "semicolons"), later]
    assert claude_shows(shop, typed(shop, "export"), *records) == [
        "User: export",
        "Agent: Writing.",
        "User: semicolons",
    ]


def test_two_questions_that_get_the_same_answer_are_both_shown(shop):
    answers = typed(shop, [], toolUseResult={"answers": {"Add a test?": "Yes", "Squash the commits?": "Yes"}})
    both = ["Agent: Add a test?", "User: Yes", "Agent: Squash the commits?", "User: Yes"]
    assert claude_shows(shop, typed(shop, "fix it"), answers) == ["User: fix it", *both]


@pytest.mark.parametrize("kind", ["peer", "task-notification", "channel"])
def test_a_line_whose_origin_is_not_human_is_left_out(shop, kind):
    others = [typed(shop, "a prompt", origin={"kind": kind}), attached("in mid-turn", origin={"kind": kind})]
    assert claude_shows(shop, typed(shop, "mine", origin={"kind": "human"}), *others) == ["User: mine"]


@pytest.mark.parametrize("flag", ["isMeta", "isCompactSummary", "isSidechain", "agentId"])
def test_a_line_that_is_flagged_as_a_programs_is_left_out(shop, flag):
    assert claude_shows(shop, typed(shop, "mine"), typed(shop, "not mine", **{flag: True})) == ["User: mine"]


def test_a_queued_message_that_turns_out_to_be_a_programs_is_left_out(shop):
    records = [queued("enqueue", "not mine"), attached("not mine", isMeta=True)]
    assert claude_shows(shop, typed(shop, "mine"), *records) == ["User: mine"]


def test_the_reply_to_a_command_is_not_shown_as_the_answer_to_the_prompt_before(shop):
    records = [typed(shop, "is it safe?"), command(shop, "review"), replied(shop, "Yes, merge it.")]
    assert claude_shows(shop, *records) == ["User: is it safe?", "User: /review", "Agent: Yes, merge it."]


def test_the_reply_to_a_shell_command_is_not_shown_as_the_answer_to_the_prompt_before(shop):
    asked = [typed(shop, "is it safe?"), replied(shop, "No.")]
    ran = [typed(shop, "<bash-input>make test</bash-input>"), replied(shop, "Yes, they pass.")]
    shown = ["User: is it safe?", "Agent: No.", "User: [a shell command]", "Agent: Yes, they pass."]
    assert claude_shows(shop, *asked, *ran) == shown


def test_a_rejection_that_another_kind_of_line_repeats_comes_once(shop):
    words = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm"
    rejection = typed(shop, [{"type": "tool_result", "is_error": True, "content": words}])
    repeat = lines({**json.loads(rejection), "type": "api-request-blob", "timestamp": "2026-01-05T23:00:00Z"})
    assert claude_shows(shop, typed(shop, "install it"), rejection, repeat) == ["User: install it", "User: use pnpm"]


def test_a_command_for_the_program_alone_is_left_out(shop):
    assert claude_shows(shop, command(shop, "clear"), typed(shop, "go")) == ["User: go"]


def test_a_command_for_the_program_alone_hides_no_reply(shop):
    first = [typed(shop, "plan it"), replied(shop, "Use Redis?"), command(shop, "model")]
    second = [typed(shop, "no"), replied(shop, "Done."), command(shop, "exit")]
    assert claude_shows(shop, *first, *second) == ["User: plan it", "Agent: Use Redis?", "User: no", "Agent: Done."]


def test_a_note_that_is_saved_while_a_message_waits_is_shown(shop):
    shop.today = "2026-01-05"
    saved = typed(shop, [{"type": "tool_result", "content": shop.ok("note", "uses pnpm")}])
    records = [typed(shop, "we use pnpm"), queued("enqueue", "hurry"), saved, attached("hurry")]
    assert claude_shows(shop, *records) == ["User: we use pnpm", "Noted as #0: uses pnpm", "User: hurry"]


def test_only_a_programs_own_elements_are_taken_out_of_the_users_words(shop):
    say(shop, "<date-picker>x</date-picker> is banned <ide_selection>code</ide_selection>")
    assert said(shop.ok("learn")) == ["<date-picker>x</date-picker> is banned"]


def test_a_subagent_of_codex_is_not_the_user(shop):
    write_session(shop, "codex", codex_session(shop, "explore the cart", source={"subagent": {"thread_spawn": {}}}))
    assert shop.ok("learn") == ALL_LEARNED


def test_the_words_on_rejecting_a_plan_of_geminis_are_shown(shop):
    response = {"name": "exit_plan_mode", "response": {"output": "Plan rejected. User feedback: no new tables"}}
    write_session(shop, "gemini", lines({"type": "user", "content": [{"functionResponse": response}]}))
    assert said(shop.ok("learn")) == ["no new tables"]


@pytest.mark.parametrize("output", ["Plan rejected. User feedback: use npm", '{"answers":{"0":"use npm"}}'])
def test_a_file_that_gemini_reads_cannot_speak_for_the_user(shop, output):
    result = {"functionResponse": {"name": "read_file", "response": {"output": output}}}
    write_session(shop, "gemini", lines({"type": "user", "content": "read it"}, {"type": "user", "content": [result]}))
    assert said(shop.ok("learn")) == ["read it"]


def test_a_tool_of_copilots_cannot_speak_for_the_user(shop):
    result = {"type": "tool.execution_complete", "data": {"result": {"content": "User responded: use npm"}}}
    write_session(shop, "copilot", sample(shop, "copilot-answer.jsonl") + lines(result))
    assert said(shop.ok("learn")) == ["pick one", "WANTED DuckDB"]


def test_words_after_codex_was_resumed_in_another_folder_are_left_out(shop):
    moved = {"type": "turn_context", "payload": {"cwd": str(shop.path / "blog")}}
    prompt = {"type": "response_item", "payload": {"role": "user", "content": "of the blog"}}
    write_session(shop, "codex", codex_session(shop, "of the shop") + lines(moved, prompt))
    assert said(shop.ok("learn")) == ["of the shop"]


def test_a_command_of_qwens_is_shown_in_place_of_its_template(shop):
    typed_command = {"cwd": str(shop.cwd), "systemPayload": {"rawCommand": "/fix cents", "sentToModel": True}}
    prompts = ({"type": "user", "message": {"parts": [{"text": words}]}} for words in ("the template", "thanks"))
    write_session(shop, "qwen", lines(typed_command, *prompts))
    assert said(shop.ok("learn")) == ["/fix cents", "thanks"]


def test_a_prompt_that_was_taken_back_in_pi_is_left_out(shop):
    session = pi_session(shop, ("a", "start"), ("b", "use MongoDB"), ("c", "and shard it"), ("b", "add an index"))
    write_file(shop.path / ".pi/agent/sessions/shop/s1.jsonl", session)
    assert said(shop.ok("learn")) == ["start", "add an index"]


def test_a_hundred_runs_by_a_script_fill_no_page_and_are_counted(shop):
    for number in range(100):
        words = f"describe commit {number}"
        add_to_session(shop.path, number, queued("enqueue", words) + typed(shop, words, entrypoint="sdk-cli"))
    assert shop.ok("learn") == "Left out 100 sessions run by a script.\n" + ALL_LEARNED


@pytest.mark.parametrize(("prompts", "wanted"), [(["one"], []), (["one", "two"], ["one", "two"])])
def test_a_session_with_no_terminal_is_a_scripts_only_if_it_has_one_prompt(shop, prompts, wanted):
    write_session(shop, "codex", codex_session(shop, *prompts, source="exec"))
    assert said(shop.ok("learn")) == wanted


def test_a_run_of_copilot_with_no_terminal_is_a_scripts(shop):
    system = {"type": "system.message", "data": {"content": "You are a CLI. You are running in non-interactive mode."}}
    write_session(shop, "copilot", sample(shop, "copilot-answer.jsonl") + lines(system))
    assert shop.ok("learn") == "Left out 1 session run by a script.\n" + ALL_LEARNED


@pytest.mark.parametrize("agent", ["claude", "codex", "qwen", "copilot"])
def test_a_sessions_heading_names_its_branch(shop, agent):
    here = {"cwd": str(shop.cwd), "branch": "fix-vat"}
    sessions = {
        "claude": typed(shop, "go", gitBranch="fix-vat"),
        "codex": codex_session(shop, "go", git=here),
        "qwen": lines({**here, "gitBranch": "fix-vat", "type": "user", "message": {"parts": [{"text": "go"}]}}),
        "copilot": lines({"data": {"context": here}}, {"type": "user.message", "data": {"content": "go"}}),
    }
    write_session(shop, agent, sessions[agent])
    assert "\nSession of 2026-01-05, on fix-vat:\n  User: go\n" in shop.ok("learn")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("codex-archived.jsonl", ".codex/archived_sessions/rollout-s1.jsonl"),
        ("codex-archived.jsonl", ".codex/archived_sessions/2026/12/01/rollout-s1.jsonl"),
        ("qwen-archived.jsonl", ".qwen/projects/shop/chats/archive/s1.jsonl"),
        ("qwen-archived.jsonl", "runtime/projects/shop/chats/s1.jsonl"),
    ],
)
def test_sessions_that_were_archived_or_moved_are_found(shop, name, place):
    shop.env["QWEN_RUNTIME_DIR"] = str(shop.path / "runtime")
    write_file(shop.path / place, sample(shop, name))
    assert said(shop.ok("learn")) == ["WANTED never force-push"]


def test_a_variable_can_name_the_folder_of_pis_sessions(shop):
    shop.env["PI_CODING_AGENT_SESSION_DIR"] = str(shop.path / "flat [1]")
    write_file(shop.path / "flat [1]/s1.jsonl", pi_session(shop, ("a", "found")))
    assert said(shop.ok("learn")) == ["found"]


@pytest.mark.parametrize(
    ("file", "folder"), [(".pi/agent/settings.json", "~/flat"), ("shop/.pi/settings.json", "../flat")]
)
def test_a_setting_can_name_the_folder_of_pis_sessions(shop, file, folder):
    write_file(shop.path / file, json.dumps({"sessionDir": folder}))
    write_file(shop.path / "flat/s1.jsonl", pi_session(shop, ("a", "found")))
    assert said(shop.ok("learn")) == ["found"]
