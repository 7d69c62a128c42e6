"""Memories that come back while the agent works: after any tool call, and by name."""

import json
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIXTURES, NOTES, hook_text, memo, project, snapshot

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


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_the_real_agents_events_recall_by_file_and_by_error(home, agent):
    home.fill(["src/a.py is generated", '"some output Error: boom" means the disk is full', *NOTES])
    for number, line in enumerate((FIXTURES / f"events/{agent}-tools.jsonl").read_text().splitlines()):
        event = {**json.loads(line), "session_id": str(number)}
        if event["hook_event_name"] in memo.EVENT_KINDS:
            found = recalled(home.event(agent, **event))
            assert 0 in found or "src/a.py" not in line
            assert (1 in found) == ("boom" in line)


@pytest.mark.parametrize(
    ("name", "given", "result"),
    [
        ("read", {"filePath": "/shop/fees.py"}, {"output": "1: def ship_fee(kilos):\r\n"}),
        ("Edit", {"file_path": "fees.py", "old_string": "def ship_fee(k):", "new_string": "x"}, {}),
        ("edit", {"path": "fees.py", "edits": [{"oldText": "def ship_fee(k):"}]}, {"output": "done"}),
        ("apply_patch", {"command": "*** Update File: fees.py\n-def ship_fee(k):"}, "Success."),
        ("Bash", {"command": "cd shop && sed -n 1,80p fees.py"}, MODULE + "raise Error"),
        ("Bash", {"command": f"cat > fees.py <<'END'\n{MODULE}END"}, {"stdout": ""}),
        ("Grep", {"pattern": "fee"}, {"mode": "content", "content": "fees.py:4:def ship_fee(kilos):"}),
        ("mcp__code__symbols", {"query": "fees"}, [{"type": "text", "text": "function shipFee"}]),
        ("Bash", {"command": "nl -ba fees.py | head"}, {"stdout": "     4\tdef ship_fee(kilos):"}),
    ],
)
def test_any_tool_recalls_by_what_was_typed_and_what_came_back(past, name, given, result):
    assert recalled(past.event(tool_name=name, tool_input=given, tool_response=result)) == [0]


@pytest.mark.parametrize(
    ("name", "given", "result"),
    [
        ("Bash", {"command": "~/.optmem/memo search libvips"}, {"output": FAILURE, "exit_code": 1}),
        ("Bash", {"command": "memo --global note x"}, {"output": FAILURE, "exit_code": 1}),
        ("mcp__memo__search", {"words": "ship_fee"}, {"content": [{"text": MODULE}]}),
        ("Edit", {"file_path": "a.txt", "old_string": "1"}, {"originalFile": MODULE}),
        ("replace", {"file_path": "a.txt"}, {"llmContent": "done", "returnDisplay": {"newContent": MODULE}}),
    ],
)
def test_our_own_calls_and_what_the_model_never_saw_recall_nothing(past, name, given, result):
    assert past.event(tool_name=name, tool_input=given, tool_response=result) == ""


def test_the_folders_own_path_recalls_nothing(past):
    past.ok("config", "PROJECTS=off")
    folder = past.repository("ship_fee")
    assert past.reads(str(folder / "a.txt"), "") == ""
    assert recalled(past.reads("ship_fee/a.txt", "")) == [0]


@pytest.mark.parametrize(
    ("note", "command"),
    [
        ("app/[id]/page.tsx must stay a server component", "sed -n 1,40p 'app/[id]/page.tsx'"),
        ("+page.svelte loads its data twice under the proxy", "cat src/routes/+page.svelte"),
        ("docs/résumé.md is rebuilt from the template", "cat docs/re\u0301sume\u0301.md"),
        ("services/billing/ledger.py rounds each line", "cat billing/ledger.py"),
        ("make seed-demo wipes the local database first", "make seed-demo"),
        ("部署前必须先运行数据库迁移脚本", "cat 文档/数据库迁移脚本.md"),
        ("отчёты о продажах строятся только ночью", "cat отчёт_о_продажах.py"),
    ],
)
def test_a_command_recalls_the_note_on_its_file_or_on_itself(home, note, command):
    home.fill([note, *NOTES])
    assert 0 in recalled(home.event(tool_name="Bash", tool_input={"command": command}, tool_response={"stdout": ""}))


def test_a_files_extension_recalls_nothing(home):
    home.fill(["keys: secrets.json", *NOTES])
    assert 0 not in recalled(home.reads("web.py", "def json(body): pass"))
    assert home.event(prompt="fix json") == ""


@pytest.mark.parametrize("words", [["search", "carrier"], ["show", "0"], ["note", "ship_fee isn't free"]])
def test_what_our_own_command_has_printed_counts_as_shown(past, words):
    output = past.ok(*words)
    past.event(tool_name="Bash", tool_input={"command": shlex.join(["memo", *words])}, tool_response=output)
    id = int(re.search(r"#(\d+)", output)[1])
    assert id not in recalled(past.reads("fees.py", MODULE))
    assert id in recalled(past.reads("fees.py", MODULE, session_id="two"))


def test_a_long_turn_gets_about_forty_lines_at_most_and_a_prompt_starts_afresh(home):
    names = [f"alpha{number}x beta{number}x gamma{number}x delta{number}x" for number in range(301)]
    home.fill([f"{name} is slow" for name in names])
    lines = sum(len(recalled(home.reads("a.txt", name))) for name in names[:300])
    assert 20 < lines <= 45
    home.event(prompt="go on")
    assert recalled(home.reads("a.txt", names[300])) == [300]


def test_the_index_holds_no_text_and_takes_in_only_what_is_new(past, monkeypatch):
    past.reads("fees.py", MODULE)
    assert b"carrier" not in (past.store / ".cache/terms").read_bytes()
    past.ok("note", "vat_rate is flat")
    texts = []
    stems_and_names = memo.stems_and_names
    monkeypatch.setattr(memo, "stems_and_names", lambda text: texts.append(text) or stems_and_names(text))
    assert recalled(past.reads("tax.py", "vat_rate")) == [len(NOTES) + 2]
    assert len(texts) == 2  # the note and the call


def test_the_index_notices_an_edit_and_a_redaction_clears_it(past):
    past.reads("fees.py", MODULE)
    past.log.write_bytes(past.log.read_bytes().replace(b"ship_fee", b"vat_rate"))
    assert recalled(past.reads("tax.py", "vat_rate", session_id="two")) == [0]
    past.ok("redact", "0", "--yes")
    assert not (past.store / ".cache/terms").exists()


def test_a_home_that_cannot_be_written_builds_no_index_and_stays_silent(past, monkeypatch):
    monkeypatch.setattr(memo.os, "access", lambda path, mode: False)
    assert past.reads("fees.py", MODULE) == ""
    assert not (past.store / ".cache/terms").exists()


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


def test_a_rule_spread_over_notes_has_all_arrived_after_the_prompt_and_the_read(home):
    rules = ["is free over 50 euros", "doubles for islands", "ignores gift cards", "is capped at 30", "rounds up"]
    home.fill([*(f"ship_fee {rule}" for rule in rules), *NOTES])
    by_prompt = recalled(home.event(prompt="fix ship_fee"))
    assert len(by_prompt) == 3
    assert sorted(by_prompt + recalled(home.reads("fees.py", MODULE))) == [0, 1, 2, 3, 4]


def test_two_weak_matches_in_a_row_add_up(home):
    objectors = "the courier, driver, depot, lawyer, customs, port, insurer, broker, bank, clerk, mayor or auditor"
    home.fill([f"refunds skip the surcharge for damaged parcels from abroad, unless {objectors} objects", *NOTES])
    assert home.reads("b.txt", "parcels abroad", session_id="two") == ""
    assert home.reads("a.txt", "surcharge") == ""
    assert home.reads("a.txt", "surcharge") == ""
    assert recalled(home.reads("b.txt", "parcels abroad")) == [0]


@pytest.fixture
def busy(home):
    """A session that has had ship_fee in thirty calls. Only then were RULE and ERROR saved, as #1 and #2."""
    home.fill(["ship_fee is tested"])
    for _ in range(30):
        home.reads("fees.py", MODULE)
    return home.fill([RULE, ERROR, *NOTES])


def test_a_word_that_most_of_a_sessions_calls_have_had_recalls_nothing_there(busy):
    assert busy.reads("a.txt", "ship_fee") == ""
    assert 1 in recalled(busy.reads("a.txt", "ship_fee", session_id="two"))


def test_a_new_word_still_recalls_beside_an_everyday_one(busy):
    assert recalled(busy.reads("a.txt", f"ship_fee {FAILURE}")) == [2]


def test_after_a_compaction_an_everyday_word_counts_in_full(busy):
    busy.fill(300).event(source="compact")
    assert 1 in recalled(busy.reads("a.txt", "ship_fee"))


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


def test_after_a_copy_over_the_log_one_hook_audits_it_for_all(home, monkeypatch):
    home.fill([RULE, "ship_fee is flat", "[replaces #1] [retired]"]).ok("wake")
    shutil.copy(home.log, home.path / "copy")
    shutil.copy(home.path / "copy", home.log)
    assert recalled(home.reads("fees.py", MODULE)) == [0]
    monkeypatch.delattr(memo, "Diagnosis")
    assert recalled(home.event(prompt="fix ship_fee", session_id="two")) == [0]


def test_a_session_file_holds_nothing_that_the_agent_saw(past):
    past.reads("secret_plans.py", MODULE + "# walrus")
    assert past.run("grep", "-rE", "walrus|secret_plans", str(past.store)).status == 1


def test_a_session_file_counts_only_the_words_that_notes_have(past):
    past.reads("walrus.txt", "libvips narwhal")
    (file,) = (past.store / ".cache/sessions").iterdir()
    assert list(memo.read_cache(str(file))["calls_with"]) == memo.hashed(["libvip"])


def test_a_redaction_clears_the_counts_of_words_in_every_session(past):
    for session in ("one", "two"):
        past.reads("a.txt", "libvips", session_id=session)
    past.ok("redact", "1", "--yes")
    sessions = [memo.read_cache(str(file)) for file in (past.store / ".cache/sessions").iterdir()]
    assert [(session["calls"], session["calls_with"]) for session in sessions] == [(0, {}), (0, {})]


def test_a_redaction_that_arrives_clears_those_counts_too(past):
    other = past.other("laptop")
    shutil.copytree(past.store, other.store)
    other.ok("redact", "1", "--yes")
    past.reads("a.txt", "libvips")
    past.ok("merge", other.store)
    (file,) = (past.store / ".cache/sessions").iterdir()
    assert memo.read_cache(str(file))["calls_with"] == {}


def test_a_redaction_in_a_project_clears_those_counts_too(home):
    project(home, "shop").ok("note", ERROR)
    home.reads("a.txt", "libvips")
    (file,) = home.path.glob(".optmem/**/.cache/sessions/*")
    assert memo.read_cache(str(file))["calls"] == 1
    home.ok("redact", "0", "--yes")
    assert memo.read_cache(str(file))["calls_with"] == {}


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


def test_on_a_busy_machine_the_index_is_built_over_several_calls(home, monkeypatch):
    monkeypatch.setattr(memo, "INDEX_SECONDS", -1)
    home.fill(["ship_fee charges a flat rate for each kilo"]).fill(3 * memo.INDEX_STEP)
    replies = [home.reads("fees.py", "def ship_fee(kilo): return flat_rate * kilo") for _ in range(4)]
    assert ["Recalled #0" in reply for reply in replies] == [False, False, False, True]


def test_a_due_job_starts_even_if_the_answer_runs_out_of_time(home, monkeypatch):
    started = []
    monkeypatch.setattr(memo, "start_job_if_due", lambda *given, is_start: started.append(is_start))
    monkeypatch.setattr(memo, "known_terms", lambda *given: 1 / 0)
    home.reads("fees.py", "anything")
    assert started == [False]
