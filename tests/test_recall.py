"""Memories that come back while the agent works: after a read, an edit or a failed command, and by name."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIXTURES, hook_text, memo, snapshot

NOTES = [line.partition(" | ")[0] for line in (FIXTURES / "questions.txt").read_text().splitlines()[1:]]
MODULE = "import decimal\n\n\ndef ship_fee(kilos):\n    return 4 * kilos\n"
RULE = "ship_fee must round up, as the carrier bills whole units"
ERROR = 'the build says "cannot locate libvips headers" until the submodule is fetched'
FAILURE = "Exit code 2\ncompiling thumbnails\nfatal: cannot locate libvips headers"


def recalled(text):
    return [int(id) for id in re.findall(r"(?m)^Recalled #(\d+) ", text)]


@pytest.fixture
def past(home):
    return home.fill([RULE, ERROR, *NOTES])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("see src/pay.py, then call refund() on the `order`.", ["src/pay.py", "refund", "order"]),
        ("pass --dry-run or set MAX_ROWS; getUser uses db.pool", ["--dry-run", "MAX_ROWS", "getUser", "db.pool"]),
        ("函数ship_fee的结果", ["ship_fee"]),
        ("e.g. on 3.11 and/or later, the API's IDs are well-known", []),
    ],
)
def test_names_are_the_words_that_look_like_code(text, names):
    assert memo.names_in(text) == names


@pytest.mark.parametrize(
    "line",
    [
        "async def refund(order):",
        "func (s *Shop) refund(order Order) error {",
        "pub(crate) fn refund(order: &Order) {",
        "export default function refund(order) {",
        "    public static void refund(Order order) throws Declined {",
        "  def self.refund(order)",
        "const refund = (order) => {",
        "refund() {",
    ],
)
def test_a_definition_is_found_in_any_language(line):
    code = f"for len(queue) > 0 {{\nif (ready) {{\n    total = refund(order)\n{line}\n"
    assert [name for name, _ in memo.definitions_in(code)] == ["refund"]


@pytest.mark.parametrize(
    ("agent", "reads", "failures"),
    [("claude", [0, 1], [4]), ("codex", [0, 1], [2, 8, 9]), ("gemini", [0, 1], [4])],
)
def test_the_real_agents_events_recall_by_file_and_by_error(home, agent, reads, failures):
    home.fill(["src/a.py is generated: edit its template", '"some output Error: boom" means the disk is full', *NOTES])
    lines = (FIXTURES / f"events/{agent}-tools.jsonl").read_text().replace("x = 1", "generated from template")
    events = [{**json.loads(line), "session_id": str(at), "cwd": ""} for at, line in enumerate(lines.splitlines())]
    found = [recalled(home.event(agent, **event)) for event in events]
    assert 0 in found[reads[0]]
    assert [at for at, ids in enumerate(found) if 0 in ids and at not in reads] == []
    assert [at for at, ids in enumerate(found) if 1 in ids] == failures


@pytest.mark.parametrize(
    ("name", "given", "result"),
    [
        ("read", {"filePath": "/shop/fees.py"}, {"output": "1: def ship_fee(kilos):\r\n"}),
        ("Edit", {"file_path": "fees.py", "old_string": "def ship_fee(k):", "new_string": "x"}, {}),
        ("edit", {"path": "fees.py", "edits": [{"oldText": "def ship_fee(k):"}]}, {"output": "done"}),
        ("apply_patch", {"command": "*** Update File: fees.py\n-def ship_fee(k):"}, "Success."),
        ("Bash", {"command": "cd shop && sed -n 1,80p fees.py"}, MODULE + "raise Error"),
        ("Bash", {"command": f"cat > fees.py <<'END'\n{MODULE}END"}, {"stdout": ""}),
        ("Bash", {"command": "nl -ba fees.py | head"}, {"stdout": "     4\tdef ship_fee(kilos):"}),
    ],
)
def test_a_read_or_an_edit_recalls_what_the_text_defines(past, name, given, result):
    assert recalled(past.event(tool_name=name, tool_input=given, tool_response=result)) == [0]


@pytest.mark.parametrize(
    ("name", "given", "result"),
    [
        ("Bash", {"command": "make"}, {"stdout": FAILURE.partition("\n")[2]}),
        ("Bash", {"command": "~/.optmem/memo search libvips"}, {"output": FAILURE, "exit_code": 1}),
        ("Bash", {"command": "memo --global note x"}, {"output": FAILURE, "exit_code": 1}),
        ("mcp__memo__search", {"words": "ship_fee"}, {"content": [{"text": MODULE}]}),
        ("Grep", {"pattern": "fee", "path": "fees.py"}, {"content": MODULE}),
        ("Read", {"file_path": "cart.py"}, {"file": {"content": "total = ship_fee(weight)"}}),
    ],
)
def test_other_calls_and_a_mere_use_of_a_name_recall_nothing(past, name, given, result):
    assert past.event(tool_name=name, tool_input=given, tool_response=result) == ""


@pytest.mark.parametrize(
    "failure",
    [
        {"error": FAILURE},
        {"tool_response": {"output": FAILURE.partition("\n")[2], "exit_code": 2}},
        {"tool_response": {"output": FAILURE.partition("\n")[2], "is_error": True}},
    ],
)
def test_a_failed_command_recalls_the_note_that_quotes_its_error(past, failure):
    assert recalled(past.event(tool_name="Bash", tool_input={"command": "make"}, **failure)) == [1]


def test_a_quoted_error_is_recalled_even_from_a_long_output(past):
    noise = " ".join(f"step{number}" for number in range(70))
    failure = f"Exit code 2\n{noise}\nfatal: cannot locate libvips headers"
    assert recalled(past.event(tool_name="Bash", tool_input={"command": "make"}, error=failure)) == [1]


def test_naming_a_file_is_enough_only_when_all_of_it_was_read(home):
    home.fill(["finance signs off each change to fees.py", *NOTES])
    part = {"file_path": "fees.py", "offset": 900}
    assert home.event(tool_name="Read", tool_input=part, tool_response={"file": {"content": MODULE}}) == ""
    assert home.reads("/shop/old_fees.py", MODULE) == ""
    assert recalled(home.reads("C:\\shop\\fees.py", MODULE)) == [0]


def test_a_rule_spread_over_notes_has_all_arrived_after_the_prompt_and_the_read(home):
    rules = ["is free over 50 euros", "doubles for islands", "ignores gift cards", "is capped at 30", "rounds up"]
    home.fill([*(f"ship_fee {rule}" for rule in rules), *NOTES])
    by_prompt = recalled(home.event(prompt="fix ship_fee"))
    assert len(by_prompt) == 3
    assert sorted(by_prompt + recalled(home.reads("fees.py", MODULE))) == [0, 1, 2, 3, 4]


def test_the_last_prompt_tips_a_weak_sign(home):
    home.fill(["refunds must skip ship_fee for returned parcels", *NOTES])
    assert home.event(prompt="tidy the parcels page") == ""
    assert home.reads("cart.py", "refunds = ship_fee(weight)".rjust(30), session_id="two") == ""
    assert recalled(home.reads("cart.py", "refunds = ship_fee(weight) if returned else 0".rjust(50))) == [0]


def test_reading_again_digs_no_deeper_until_a_compaction(home):
    home.fill([f"ship_fee has rule {number}" for number in range(5)]).fill(300)
    assert len(recalled(home.reads("fees.py", MODULE))) == 3
    assert home.reads("fees.py", MODULE + "\n") == ""
    home.event(source="compact")
    assert len(recalled(home.reads("fees.py", MODULE))) == 3


def test_a_subagent_has_had_no_past_and_keeps_its_own_list(past):
    assert RULE in past.event(source="startup")
    assert past.reads("fees.py", MODULE) == ""
    assert recalled(past.reads("fees.py", MODULE, agent_id="helper")) == [0]
    assert past.reads("fees.py", MODULE, agent_id="helper") == ""


def test_only_what_stands_is_recalled(past):
    past.ok("note", "--replaces", "0", "the carrier now bills by the gram")
    assert past.reads("fees.py", MODULE).endswith("by the gram")
    past.ok("retire", len(NOTES) + 2)
    assert past.reads("fees.py", MODULE, session_id="two") == ""


def test_parallel_hooks_recall_a_note_once(past):
    def read(session):
        call = {"tool_name": "Read", "tool_input": {"file_path": "fees.py"}, "tool_response": MODULE}
        return past.hook("--tool", hook_event_name="PostToolUse", session_id=session, **call)

    with ThreadPoolExecutor(6) as pool:
        assert "".join(pool.map(read, "aaaaaabbbbbb")).count(RULE) == 2


def test_a_hook_recalls_only_while_it_holds_the_sessions_lock(past, monkeypatch):
    monkeypatch.setattr(memo, "HURRY_SECONDS", 0.2)
    past.ok("wake")
    with memo.Lock(str(past.store / ".cache")):
        assert past.reads("fees.py", MODULE) == ""
        assert past.event(source="startup").endswith("You are awake.")


def test_a_session_that_cannot_be_saved_gets_no_line_after_every_call(past):
    (past.store / ".cache").mkdir(exist_ok=True)
    (past.store / ".cache/sessions").touch()
    assert past.reads("fees.py", MODULE) == ""


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        bytes(range(256)) * 50,
        b'{"tool_name": 5, "tool_input": [], "tool_response": null}',
        b'{"tool_name": "Read", "tool_input": {"file_path": "\\u0000\\ud800"}, "tool_response": "\\ud800"}',
        b'{"tool_name": "Read", "tool_input": {"file_path": "a"}, "tool_response": "%s"}' % (b"a_b(c " * 200_000),
        b'{"tool_name": "Bash", "tool_input": {"command": ["x"]}, "error": "%s"}' % (b"z" * 1_000_000),
    ],
    ids=len,
)
def test_the_tool_hook_is_silent_about_whatever_arrives(past, stdin):
    before = snapshot(past.store)
    assert hook_text(past.spawn("hook", "--tool", stdin=stdin)) == ""
    assert snapshot(past.store) == before


def test_after_a_copy_over_a_long_log_hooks_recall_without_an_audit(home, monkeypatch):
    home.fill(10_500).fill([RULE, "ship_fee is flat", "[replaces #10501] [retired]"]).ok("wake")
    shutil.copy(home.log, home.path / "copy")
    shutil.copy(home.path / "copy", home.log)
    monkeypatch.delattr(memo, "Diagnosis")
    assert recalled(home.reads("fees.py", MODULE)) == [10_500]
    assert recalled(home.event(prompt="fix ship_fee", session_id="two")) == [10_500]


def test_a_session_file_holds_nothing_that_the_agent_saw(past):
    past.reads("secret_plans.py", MODULE + "# walrus")
    assert past.run("grep", "-rE", "walrus|secret_plans", str(past.store)).status == 1


@pytest.mark.parametrize(
    ("note", "prompt"),
    [
        ("strutils.slugify returns bytes", "fix slugify"),
        ("parse_flag: " + "takes no dash " * 18, "parse_flag is broken"),
    ],
)
def test_one_exact_name_in_a_prompt_is_enough(home, note, prompt):
    assert recalled(home.fill([note, *NOTES]).event(prompt=prompt)) == [0]


@pytest.mark.parametrize(
    ("note", "small_talk", "task"),
    [
        ("no hay que tocar los archivos de vendor", "no hay que hacer nada por ahora", "edita los archivos de vendor"),
        ("das ist nicht die Datenbank für Kunden", "das ist nicht gut, mach weiter", "leere die Datenbank der Kunden"),
        ("il ne faut pas vider le cache nocturne", "il ne faut pas faire ça", "vide le cache nocturne"),
        ("não é para apagar as faturas antigas", "não é para fazer isso", "apague as faturas antigas"),
    ],
)
def test_small_talk_recalls_nothing_in_other_languages(home, note, small_talk, task):
    home.fill([note, *NOTES])
    assert home.event(prompt=small_talk) == ""
    assert recalled(home.event(prompt=task)) == [0]


@pytest.mark.parametrize("prompt", ["", " \n", f"<task-notification>{ERROR}</task-notification>"])
def test_what_no_one_typed_recalls_nothing_and_brings_no_reminder(past, prompt):
    assert [past.event(prompt=prompt) for _ in range(11)] == [""] * 11


def test_a_long_unspaced_query_is_read_to_its_end(home):
    filler = "".join(map(chr, range(0x6000, 0x6000 + 1100)))
    assert "部署前" in home.fill(["部署前必须先运行数据库迁移脚本"]).ok("search", filler + "数据库迁移脚本")


def test_in_a_small_file_a_plain_word_for_its_module_suffices_but_a_constructor_never(home):
    home.fill(["the retry module gives up on a 410", "Request.__init__ copies the headers", *NOTES])
    assert recalled(home.reads("web/retry/index.js", "def __init__(self):\n    pass")) == [0]
