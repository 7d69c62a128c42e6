"""What is particular to some agents: permission, replies, and compactions that no start follows."""

import json
import random
import shlex

import pytest
from support import memo

FACT = "ship_fee must round up, as the carrier bills whole units"
READ = {"tool_name": "Read", "tool_input": {"path": "fees.py"}}
CODE = "def ship_fee(kilos):"


@pytest.fixture
def past(home):
    return home.fill([FACT]).fill(300)


def copilot(home, event, **fields):
    """What the hook that setup installs for an event prints."""
    home.spawn("setup", "copilot")
    hooks = json.loads((home.path / ".copilot/hooks/memo.json").read_text())
    assert hooks["version"] == 1
    (hook,) = hooks["hooks"][event]
    reply = home.shell(hook["command"], stdin=json.dumps({"session_id": "one", **fields}).encode()).out
    return json.loads(reply or "{}")


def test_copilot_gets_both_forms_of_reply_and_the_past_again_after_a_compaction(installed):
    home = installed.fill([FACT]).fill(300)
    start = copilot(home, "SessionStart", hook_event_name="SessionStart", source="new")
    assert start["additionalContext"] == start["hookSpecificOutput"]["additionalContext"]
    read = {**READ, "hook_event_name": "PostToolUse", "tool_result": {"text_result_for_llm": CODE}}
    assert FACT in copilot(home, "PostToolUse", **read)["additionalContext"]
    assert copilot(home, "PreCompact", hook_event_name="PreCompact") == {}
    assert "You are awake." in copilot(home, "PostToolUse", **read)["additionalContext"]
    assert copilot(home, "UserPromptSubmit", prompt="go on") == {}
    assert FACT in copilot(home, "PostToolUse", **read)["additionalContext"]


def test_copilot_is_told_to_allow_note_and_our_tools_and_nothing_of_redact(installed):
    def asks(tool, command=""):
        fields = {"hookName": "permissionRequest", "toolName": tool, "toolInput": {"command": command}}
        return copilot(installed, "permissionRequest", **fields)

    tool = memo.spell_tool(installed.context())
    assert asks("bash", f"""{tool} --global note 'it'"'"'s $5; fine'""") == {"behavior": "allow"}
    assert asks("bash", f"{tool} redact 1 --yes") == {}
    assert asks("memo/note") == {}
    installed.spawn("setup", "copilot", "--mcp")
    assert asks("memo/note") == {"behavior": "allow"}
    assert asks("other/note") == {}


def test_copilots_permission_hook_cannot_fail(installed):
    failure = {"hook_event_name": "PostToolUseFailure", "error": CODE, **READ}
    assert FACT in copilot(installed.fill([FACT]).fill(300), "PostToolUseFailure", **failure)["additionalContext"]
    (hook,) = json.loads((installed.path / ".copilot/hooks/memo.json").read_text())["hooks"]["permissionRequest"]
    (installed.path / ".optmem/memo").unlink()
    result = installed.shell(hook["command"])
    assert (result.status, result.out) == (0, "")


def test_qwen_gets_no_rule_and_its_hook_allows_only_a_plain_call(installed):
    installed.spawn("setup", "qwen")
    settings = json.loads((installed.path / ".qwen/settings.json").read_text())
    assert "permissions" not in settings

    def asks(rest):
        given = {"command": f"{memo.spell_tool(installed.context())} {rest}"}
        event = {"hook_event_name": "PermissionRequest", "tool_name": "run_shell_command", "tool_input": given}
        hook = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"]
        return installed.shell(hook, stdin=json.dumps(event).encode()).out

    assert json.loads(asks("note 'run `make` first'"))["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
    assert asks('note "run `touch x` first"') == ""


@pytest.mark.parametrize("text", ["a & b", "it\u2019; b", "%PATH%"])
def test_on_windows_single_quotes_are_not_trusted(monkeypatch, text):
    monkeypatch.setattr(memo.sys, "platform", "win32")
    assert memo.is_plain_call("memo note 'a b'", "memo")
    assert not memo.is_plain_call(f"memo note '{text}'", "memo")


@pytest.mark.parametrize(
    "rest",
    [
        "2 note x",
        " note x; rm y",
        " note x && y",
        " note x | y",
        " note $(y)",
        ' note "`y`"',
        ' note "$HOME"',
        " note x > y",
        " note x\ny",
        " note 'x\ny'",
        " note 'open",
        " note \\'x",
        " note *",
        " notes",
        " --global redact 1",
        " note x; /bin/memo learn",
        " note x || /bin/memo wake",
        " note x > /bin/memo wake",
        " note x | /bin/memo wake",
        " note x & /bin/memo wake",
        " note x\r/bin/memo wake",
        " note x\u00a0y",
    ],
)
def test_anything_but_plain_calls_is_not_allowed(rest):
    assert not memo.is_plain_call("/bin/memo" + rest, "/bin/memo")


@pytest.mark.parametrize("joint", ["; ", " && ", "\n", ";\n  "])
def test_several_plain_calls_are_allowed_with_any_letters_in_quotes(joint):
    calls = ["memo retire 3", "memo --global note 'a\u00a0b\u200cc\u3000d'", 'memo search "x y"']
    assert memo.is_plain_call(joint.join(calls) + "\n", "memo")


def random_command(choose):
    """Plain calls, of which most have had a few odd pieces put in anywhere."""
    odd = [*"'\" ;&|$`\\<>()*?~#{}[]!\n\t\r=\u00a0", "a", "other", "$x", "&&", "'\"'\"'", "program redact", "; other"]

    def call():
        words = ["".join(choose.choices(odd, k=choose.randrange(4))) for _ in range(choose.randrange(3))]
        return " ".join(["program", choose.choice(["note", "--global search"]), *map(memo.shell_word, words)])

    command = call()
    for _ in range(choose.randrange(3)):
        command += choose.choice(["; ", " && ", "\n"]) + call()
    for _ in range(choose.randrange(3)):
        at = choose.randrange(len(command) + 1)
        command = command[:at] + choose.choice(odd) + command[at:]
    return command


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_what_is_allowed_is_only_everyday_calls_with_literal_words_to_a_real_shell(bare_home, shell):
    choose = random.Random(0)
    commands = [random_command(choose) for _ in range(1500)]
    allowed = [command for command in commands if memo.is_plain_call(command, "program")]
    assert 200 < len(allowed) < 1000
    (bare_home.path / "a").touch()
    define = "program() { printf 'program\\0'; printf '%s\\0' \"$@\"; printf '\\n'; }\n"
    for command in allowed:
        result = bare_home.run(shell, "-c", define + command, x="expanded")
        calls = [line.split("\0")[:-1] for line in result.out.split("\n")[:-1]]
        words = shlex.shlex(command, posix=True, punctuation_chars=";&")
        words.whitespace_split, words.commenters = True, ""
        literal = [word for word in words if word.strip(";&")]
        assert [word for call in calls for word in call if word.strip(";&")] == literal, command
        assert {call[2] if call[1] == "--global" else call[1] for call in calls} <= {"note", "search"}
        assert result.err == ""
    assert [path.name for path in bare_home.path.iterdir()] == ["a"]


def test_cursor_gets_the_prompt_block_with_the_past_and_recall_under_its_own_names(past):
    def cursor(name, **fields):
        event = {"hook_event_name": name, "conversation_id": "one", "workspace_roots": [str(past.cwd)], **fields}
        reply = past.spawn("hook", "--agent", "claude", stdin=json.dumps(event).encode()).out
        return json.loads(reply)["additional_context"]

    past.fill(['the build says "cannot locate libvips headers" until you fetch them']).fill(["x" * 280] * 100)
    start = cursor("sessionStart")
    assert start.startswith("## Memory")
    assert "You are awake.\n" in start
    assert len(start.encode()) < 9500
    assert FACT in cursor("beforeSubmitPrompt", prompt="fix ship_fee")
    output = json.dumps({"exitCode": 1, "stdout": "cannot locate libvips headers"})
    assert "libvips" in cursor("postToolUse", tool_name="Shell", tool_input={"command": "make"}, tool_output=output)


@pytest.mark.parametrize("event", [{"prompt": "go on"}, {**READ, "tool_response": {"llmContent": "x"}}])
@pytest.mark.parametrize(("kept", "is_sent"), [("", True), (memo.PAST_HEADING, False)])
def test_gemini_gets_the_past_again_once_its_transcript_shows_a_compaction(past, event, kept, is_sent):
    sign = '{"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}\n'
    transcript = past.path / "chat.jsonl"
    transcript.write_text(sign)
    past.event("gemini", source="resume", transcript_path=str(transcript))
    assert past.event("gemini", transcript_path=str(transcript), **event) == ""
    transcript.write_text(sign + sign + kept)
    assert ("You are awake." in past.event("gemini", transcript_path=str(transcript), **event)) == is_sent
    assert past.event("gemini", transcript_path=str(transcript), **event) == ""
