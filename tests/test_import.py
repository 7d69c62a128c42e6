"""Files as people really have them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES, memo, record, snapshot

CLEAN = "2026-03-01 café first\n2026-03-02 second\n"
SAME = {
    "clean": CLEAN,
    "BOM, CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no last newline": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "title": "My notes\n========\n" + CLEAN,
    "heading": "# Notes\n\n" + CLEAN,
    "three titles": "Notes\nExported by hand\nDate Text\n" + CLEAN,
    "tab, no-break space": "2026-03-01\tcafé first\n2026-03-02\xa0second\n",
    "colours": CLEAN.replace("2026-03-01 café", "\x1b[32m2026-03-01\x1b[0m café"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "slashes, dots": "2026/03/01 café first\n2026.03.02 second\n",
    "times": "2026-03-01T10:23:11 café first\n2026-03-02 10:23:11+01:00 second\n",
    "minutes": "2026-03-01 09:15 café first\n2026-03-02 9:05 pm second\n",
    "numbered": "0000000001 | 2026-03-01T10:23:11 | café first\n0000000002 | 2026-03-02T09:00:00 | second\n",
    "month names": "March 1, 2026: café first\n2 Mar 2026 - second\n",
    "out of order": "2026-03-02 second\n2026-03-01 café first\n",
    "bullets": "- 2026-03-01: café first\n- [2026-03-02] second\n",
    "dates as headings": "## 2026-03-01\n- café first\n\n## 2026-03-02\nsecond\n",
}
MARKDOWN = """\
---
type: user
---
# CLAUDE.md

A paragraph that
wraps.

## Testing
<!-- a comment
over two lines -->
- dash
* star that
  wraps
+ parent:
    1. child
- [x] shipped
- [ ] planned

Run this:

```sh
# not a heading
make test
```

Style
-----
| Tool | Use |
|---|---|
| ruff | lint |
"""


SHOP = "Shop service > Database maintenance > Use these commands for the local database"
REJECTED = "2019-05-14 Status rejected > 4. Move sessions to Redis"
KINDS = {  # of file in fixtures/imports, and the memories that each must give
    "01-subfolders": ["testing/clock: Tests need TZ=UTC", "top: The API listens on port 8100"],
    "02-lead-in.md": [
        "Shop > Never do any of these: Force-push to main",
        "Shop > Never do any of these: Run migrations on production by hand",
    ],
    "03-daily": [
        "2026-03-02 Work log - March 2, 2026: The queue is Redis",
        "2026-03-09 Morning: The queue moved to SQS",
    ],
    "03-front-date.md": ["2026-03-02 Queue: The queue is Redis"],
    "04-decisions.md": [
        "2026-03-01 Decision: Use SQLite.",
        '2026-03-01 Rationale for "Use SQLite": It needs no server.',
        "2026-04-01 Decision: Move to Postgres.",
        '2026-04-01 Rationale for "Move to Postgres": It handles many writers.',
    ],
    "05-memory.jsonl": [
        "Shop: The dev server listens on port 4000 because another tool holds 3000",
        "Shop: Staging is reachable only over the VPN",
        "Shop: Invoices round half up to agree with the bank",
        "Ledger: Written in Go",
        "Shop calls Ledger",
    ],
    "06-code.md": [
        f"{SHOP}: `shopctl db migrate --env local --yes # safe, run after each pull` "
        "`shopctl db seed --env local --size small # safe, takes a minute`",
        f"{SHOP} (continued): `shopctl db dump --env local --out dump.sql # do NOT run shopctl db reset --env prod`",
    ],
    "07-table.md": [
        "Shop: Branch: main; May push: no; Needs review: yes",
        "Shop: Branch: dev; May push: yes; Needs review: no",
    ],
    "08-headings.md": [
        "Pitfalls > Image uploads over 10 MB fail on Safari behind the proxy: Fix: raise the body limit",
        "Pitfalls: Always run the linter before a commit",
        "Pitfalls > 本番環境では絶対に実行してはいけない操作: キャッシュの全削除",
    ],
    "09-index": ["Deploy: never on Fridays", "deploy: Deploys go through the release job."],
    "10-separators.md": ["The shop uses pnpm.", "Staging needs the VPN.", "The user wants short answers."],
    "11-date-subject.md": [
        "Shop: 2027-01-31 is the day the TLS certificate expires",
        "Shop: Staging needs the VPN",
        "Shop: The API listens on port 8100",
        "Shop: Tests need TZ=UTC",
    ],
    "12-optmem": [
        "2026-03-01 shop: uses pnpm",
        "2026-03-01 shop: staging needs the VPN",
        "2026-03-02 shop: port is 4000",
    ],
    "13-split.md": [
        "あ" * 89 + "。",
        "Shop: The nightly job exports orders, invoices, refunds, coupons, stock levels, supplier prices, "
        "shipping labels, tax reports, customer consents,",
        'Shop (continued from "The nightly job exports order…"): audit events, search synonyms and translated product '
        "descriptions to the archive bucket, and during that window you must never restart the database.",
    ],
    "15-rules": ["For tests/**/*.py > tests: Rules for tests", "For tests/**/*.py > tests: Never touch the network"],
    "16-dated-paragraphs": [
        "2026-03-02 Upload pitfalls: Files over 50 MB must go through the chunked endpoint.",
        "2026-03-02 Upload pitfalls: The scanner rejects nested archives.",
        "2026-03-05 Upload pitfalls: Thumbnails are made by the worker.",
        "Ports: the web server uses 4000",
        "Upload pitfalls > See also: storage limits",
    ],
    "17-decision-record.md": [
        f"{REJECTED} > Considered Options: Keep sessions in cookies",
        f"{REJECTED} > Considered Options: Use Redis",
        f"{REJECTED} > Decision: We will store every session in Redis.",
    ],
    "18-decision-log.md": [
        "2025-03-01 Decision Log: **Dropped the nightly export**",
        '2025-03-01 Decision Log > Rationale for "Dropped the nightly export": Nobody read it',
        '2025-03-01 Decision Log > Impact for "Dropped the nightly export": No change for customers',
        "2025-04-09 Decision Log: **Raised the minimum order to 20 euros**",
        '2025-04-09 Decision Log > Impact for "Raised the minimum order to 20 euros": Small baskets are refused',
    ],
    "19-steps.md": [
        "Release > Do these in this exact order: 1. Stop the workers",
        "Release > Do these in this exact order: 2. Run the migration",
        "Release > Do these in this exact order: 3. Start the workers",
    ],
    "20-code-comment.md": [
        "Commands: `# start the development server with reloading switched on for the templates` "
        "`make dev PORT=4000 RELOAD=1 TEMPLATES=on ASSETS=watch`",
        "Commands (continued): `# wipe the local database and all uploads` "
        "`make reset DATABASE=local UPLOADS=all CONFIRM=yes SEED=none VERBOSE=1 LOG=reset.log` "
        "`# run the tests` `make test SUITE=unit COVERAGE=on PARALLEL=4 REPORT=build/report.xml`",
    ],
    "21-long-rule.md": [
        "Database care during the weekly maint…: Drop the whole orders schema and load it again from the seed files "
        "that are kept in the fixtures folder of this repository whenever a migration fails half way through on your "
        "own laptop and never on any shared or production server at all.",
        "Operations handbook for the warehouse service: Database care during the weekly maintenance window",
    ],
    "22-scraps.md": [
        "Training > Data: 80/10/10 is the train, validation and test split",
        "Training > Data: Seeds are fixed, as [the guide][guide] says",
    ],
}


@pytest.fixture
def home(home):
    home.today = "2026-12-01"
    return home


def imported(home, content, *options, name="notes.txt"):
    (home.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return home("import", home.path / name, *options)


@pytest.mark.parametrize("name", SAME)
def test_variants_give_what_a_clean_file_gives(home, name):
    home.log.write_bytes(record(0, "newer", "2027-01-01"))
    assert imported(home, SAME[name]).status == 0
    assert home.log.read_bytes()[320:] == record(1, "café first") + record(2, "second", "2026-03-02")
    assert imported(home, CLEAN).out.startswith("Imported 0 notes.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "2026-02-30 third\n", "line 3: 2026-02-30 is not a date"),
        (CLEAN + "03/04/2026 third\n", "line 3: 03/04/2026 could put the day or the month first"),
        ("03/04/2026 only\n", "line 1: 03/04/2026 could"),
        (CLEAN + "forgot the date\n", "line 3: it has no date"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("utf-16-le").replace(b"\xe9", b"e"), "--encoding"),
        (("\n" + CLEAN).encode("cp1252"), "line 2: it has a NUL or is not UTF-8. Retype"),
    ],
)
def test_what_is_ambiguous_names_its_line_and_imports_nothing(home, content, cause):
    result = imported(home, content)
    assert result.status == 1
    assert cause in result.err
    assert home.texts() == []


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encoding(home, encoding):
    assert "not known" in imported(home, CLEAN, "--encoding", "klingon").err
    imported(home, CLEAN.encode(encoding), "--encoding", encoding)
    assert home.texts() == ["café first", "second"]


def test_markdown(home):
    before = snapshot(home.store)
    assert imported(home, MARKDOWN, "--dry-run").out.splitlines()[-4:] == [
        "Would import 8 notes as #0 to #7.",
        "They would go to the global memory.",
        "Skipped 1 comment: notes.txt",
        "Skipped 1 field of front matter: type",
    ]
    assert snapshot(home.store) == before
    imported(home, MARKDOWN + f"\n{memo.BLOCK_START}\n## Memory\n- our own prompt\n{memo.BLOCK_END}\n")
    assert home.texts() == [
        "A paragraph that wraps.",
        "Testing: dash",
        "Testing: star that wraps",
        "Testing > parent: child",
        "Testing: (done) shipped",
        "Testing: (to do) planned",
        "Testing > Run this: `# not a heading` `make test`",
        "Style: Tool: ruff; Use: lint",
    ]


def test_a_version_number_is_not_a_date(home):
    imported(home, "- 2024.1.2 is the last PyCharm that works\n")
    assert home.ok("show") == "#0 2026-12-01 2024.1.2 is the last PyCharm that works\n"


def test_importing_again_another_day_adds_only_what_is_new_and_nothing_redacted(home):
    imported(home, "- one\n- password hunter2\n")
    home.ok("redact", "1", "--yes")
    home.today = "2026-12-02"
    imported(home, "- one\n- password hunter2\n- two\n")
    assert home.ok("show", "1-2") == "#1 2026-12-01 [redacted]\n#2 2026-12-02 two\n"


def test_a_long_item_is_split_at_sentence_ends(home):
    sentences = [f"Sentence {number} says {'quite a lot ' * 9}in all." for number in range(4)]
    imported(home, "2026-01-01 " + " ".join(sentences))
    pieces = [re.sub(r'^\(continued from "Sentence 0 says.*?"\): ', "", text) for text in home.texts()]
    assert " ".join(pieces) == " ".join(sentences)
    assert all(piece.endswith("all.") for piece in pieces)


@given(st.text("ab .。한😀", max_size=200), st.integers(4, 60))
def test_splitting_loses_nothing_and_keeps_the_limit(text, limit):
    pieces = memo.split_text(text.strip(), limit)
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert all(0 < len(piece.encode()) <= limit for piece in pieces)


def test_a_claude_code_memory_folder(home):
    folder = home.path / "memory"
    folder.mkdir()
    (folder / "MEMORY.md").write_text("- [Tabs](tabs.md) — an index line\n- held in the index itself\n")
    (folder / "tabs.md").write_text(
        '---\nname: tabs\ndescription: "Prefers tabs,\n  reason: width"\nmetadata:\n  type: user\n'
        "  modified: 2025-05-06T10:00:00Z\n---\nUse tabs in Go.\n"
    )
    (folder / "vpn.md").write_text("---\nname: vpn\nmodified: '2025-01-02'\n---\n\nStaging needs it.\n")
    home.ok("import", folder)
    assert home.ok("show").splitlines() == [
        "#0 2025-01-02 vpn: Staging needs it.",
        "#1 2025-05-06 tabs: Prefers tabs, reason: width",
        "#2 2025-05-06 tabs: Use tabs in Go.",
        "#3 2026-12-01 Tabs: an index line",
        "#4 2026-12-01 held in the index itself",
    ]
    (folder / "vpn.md").write_text("---\nname: vpn\nmodified: '2025-08-08'\n---\n\nStaging needs it.\n")
    assert home.ok("import", folder).startswith("Imported 0 notes.")


@pytest.mark.parametrize("name", KINDS)
def test_each_memory_is_true_when_read_alone_and_a_repeat_adds_nothing(home, name):
    home.ok("import", FIXTURES / "imports" / name)
    lines = [line.split(" ", 1)[1].removeprefix(home.today + " ") for line in home.ok("show").splitlines()]
    assert lines == KINDS[name]
    home.today = "2026-12-02"
    assert home.ok("import", FIXTURES / "imports" / name).startswith("Imported 0 notes.")


@pytest.mark.parametrize(
    "scope",
    [
        'paths:\n  - "src/api/**"\n  - "*.proto"',
        'paths: ["src/api/**", "*.proto"]',
        "globs: src/api/**, *.proto",
        'applyTo: "src/api/**, *.proto"',
    ],
)
def test_a_rule_keeps_the_files_that_it_applies_to(home, scope):
    imported(home, f"---\n{scope}\n---\n- Validate all input\n- Never log a body\n", name="rule.md")
    assert home.texts() == ["For src/api/**, *.proto: Validate all input", "For src/api/**, *.proto: Never log a body"]


def test_skipped_files_are_counted_and_other_json_is_refused_by_name(home):
    (home.path / "notes/deep").mkdir(parents=True)
    for name, text in {"deep/a.md": "a fact", "deep/b.png": "", "c.json": '{"notes": ["x"]}'}.items():
        (home.path / "notes" / name).write_text(text)
    assert "Skipped 2 files of another kind: c.json, deep/b.png" in home.ok("import", "notes")
    assert "JSON" in home.refused("import", "notes/c.json")


def test_a_dry_run_shows_every_item(home):
    assert (
        imported(home, "".join(f"- item {n} of a long list\n" for n in range(900)), "--dry-run").out.count("  #") == 900
    )


def test_a_date_that_is_a_subject_or_in_the_future_stays_in_the_text(home):
    imported(home, "2025-01-31 was the day we launched\n2027-01-31 certificate expires\n2026-01-01 plain\n")
    assert home.ok("show").splitlines() == [
        "#0 2026-01-01 plain",
        "#1 2026-12-01 2025-01-31 was the day we launched",
        "#2 2026-12-01 2027-01-31 certificate expires",
    ]


WORDS = st.integers(1, 90)
LINES = st.tuples(
    st.sampled_from(["# {}", "### {}", "- {}", "    - {}:", "{}:", "{}.", "", "```", "**{}**", "| {} |"]), WORDS
)


@given(st.lists(LINES, max_size=12), st.sampled_from([60, 280]))
def test_no_word_of_any_markdown_is_dropped_unannounced_and_every_memory_fits(shapes, limit):
    lines = [shape.format(" ".join(f"w{row}x{n}" for n in range(words))) for row, (shape, words) in enumerate(shapes)]
    importer = memo.Importer(limit, "2026-03-01", False)
    importer.read("notes.md", lines)
    saved = " ".join(item.text for item in importer.items) + str(importer.left_out)
    assert set(re.findall(r"w\d+x\d+", " ".join(lines))) <= set(re.findall(r"w\d+x\d+", saved))
    assert all(0 < len(item.text.encode()) <= limit for item in importer.items)


@pytest.mark.parametrize("export", [lambda home: home.ok("show", "--all"), lambda home: home.log.read_text()])
def test_our_own_output_reads_back_exactly(home, export):
    home.fill(["old", "[redacted]", " [pin] only text", "[pin, replaces #0] new", "twice", "twice", "2020-01-01 x"])
    home.ok("retire", "4", "--why", "said twice")
    home.ok("pin", "5")
    home.ok("note", "--replaces", "8", "once")
    other = home.other("laptop").fill(0)
    for _ in range(2):
        imported(other, export(home))
        assert other.log.read_bytes() == home.log.read_bytes()
    third = home.other("desktop").fill(2)
    imported(third, export(home))
    assert "[pin, replaces #2] new" in third.texts()


def test_input_past_the_limits_is_refused(home):
    with open(home.path / "huge.txt", "wb") as huge:
        huge.truncate(10_000_000_000)
    assert "1 GB" in home.refused("import", home.path / "huge.txt")
    assert "1 GB" in home.refused("merge", home.path / "huge.txt")
    assert "1 MB" in home.refused("import", "/dev/zero")
    (home.path / "huge.txt").unlink()
    for command in ("note", "nap"):
        with open("/dev/zero", "rb") as endless:
            assert "1 MB" in home.spawn(command, "-", stdin=endless).err


@pytest.mark.parametrize(
    "record",
    [
        "## Use Redis\n\nWe will.\n\n**Status:** Superseded\n**Date:** 2020-01-02\n",
        "## Use Redis\n\n- Status: Superseded\n- Date: 2020-01-02\n\nWe will.\n",
        "## Use Redis\n**Date:** 2nd January, 2020 | **Status:** Superseded\n\nWe will.\n</details>\n",
        "## Use Redis\n\n| Status | Superseded |\n|---|---|\n| Date | 2020-01-02 |\n\nWe will.\n",
        "- Use Redis:\n  - Status: Superseded\n  - Date: 2020-01-02\n  - We will.\n",
    ],
)
def test_a_date_and_a_status_reach_their_own_decision_and_no_other(home, record):
    imported(home, record + "\n## Use Postgres\n\nIt is there.\n\n### Status\n\nAccepted\n", name="log.md")
    assert home.ok("show").splitlines() == [
        "#0 2020-01-02 Status Superseded > Use Redis: We will.",
        "#1 2026-12-01 Use Postgres: It is there.",
        "#2 2026-12-01 Use Postgres > Status: Accepted",
    ]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Use A.\n\nStatus: rejected\n\nUse B.\n\nStatus: accepted\n", "a status that could belong to several"),
        ("- 2020-01-02: one\n- two\n", "1 item with no date among dated ones, now dated today: a.md line 2"),
        ("- " + "word " * 70, "a sentence that had to be cut"),
        (
            "# Notes\n## Goal\n## Open Questions\n- none\n\n[a]: ./a.md\n",
            "1 link definition: a\nSkipped 1 empty heading",
        ),
    ],
)
def test_the_reply_says_what_was_unclear_or_left_out(home, content, warning):
    assert warning in imported(home, content, name="a.md").out


def test_steps_that_are_all_written_as_1_are_counted(home):
    imported(home, "1. stop\n   1. politely\n1. migrate\n")
    assert home.texts() == ["1. stop", "1. stop: politely", "2. migrate"]


def test_a_closing_verdict_reaches_its_decision(home):
    imported(home, "## Deno\nWe run on it.\n\n_Rejected on 2024-07-02: no driver._\n")
    assert home.ok("show", "0") == "#0 2024-07-02 Status Rejected on 2024-07-02 > Deno: We run on it.\n"


def test_a_rule_keeps_its_nested_exception_and_a_ratio_is_no_date(home):
    imported(home, "- Mock the network.\n  - Except in e2e.\n- 10/10/80 split\n")
    assert home.texts() == ["Mock the network. Except in e2e.", "10/10/80 split"]


def test_a_lead_in_is_kept_even_where_a_sentence_must_be_cut_for_it(home):
    imported(home, "Never do any of these:\n- " + "push " * 54)
    assert [text for text in home.texts() if not text.startswith("Never do any of these")] == []


def test_one_stray_byte_in_a_utf_8_file_is_advised_no_encoding_that_would_garble_it(home):
    message = imported(home, b"- na\xefve\n" + "- café\n".encode()).err
    assert "line 1" in message
    assert "cp1252" not in message


def test_what_show_prints_in_a_project_imports_with_its_global_lines(home):
    lines = ["#g0 2026-01-01 old [replaced by #g1]", "#g1 2026-01-02 [replaces #g0] new", "#0 2026-01-03 own"]
    imported(home, "\n".join(lines))
    assert home.standing() == ["new", "own"]


def test_colour_codes_inside_json_are_dropped(home):
    imported(home, '{"type": "entity", "name": "Shop", "observations": ["\\u001b[32mgreen\\u001b[0m"]}', name="m.jsonl")
    assert home.texts() == ["Shop: green"]


@pytest.mark.parametrize(
    "text",
    [
        "| Host | Password |\n|---|---|\n| db | VALUE |\n",
        "## Password\n\nVALUE\n",
        "- Password:\n  - VALUE\n",
        "The password for staging\nis VALUE\n",
        '{"type": "entity", "name": "Password", "observations": ["VALUE"]}\n',
    ],
)
def test_a_credential_that_only_its_context_shows_is_refused(home, text):
    value = "q7Xk" + "2vNz9" + "RbT4w"
    (home.path / "notes.md").write_text(text.replace("VALUE", value))
    message = home.refused("import", "notes.md")
    assert "credential" in message
    assert value not in message


@pytest.mark.parametrize("status", ["on hold", "Pending", "Approval pending", "In Review (legal)"])
@pytest.mark.parametrize("form", ["# Use Redis\n\nStatus: {}\n", "---\nstatus: {}\n---\n# Use Redis\n"])
def test_each_item_of_a_decision_keeps_any_status_but_accepted(home, form, status):
    imported(home, form.format(status) + "\n## Decision\n\nWe will.\n", name="adr.md")
    assert home.texts() == [f"Status {status} > Use Redis > Decision: We will."]


def test_a_status_outside_a_decision_stays_an_item_and_draws_a_warning(home):
    reply = imported(home, "# Health check\n\nStatus: 200 OK\n\nIt needs no token.\n", name="api.md").out
    assert "1 item with a status" in reply
    assert home.texts() == ["Health check: Status: 200 OK", "Health check: It needs no token."]


@pytest.mark.parametrize("name", ["log.md", "log.txt"])
def test_a_reason_has_the_date_of_its_decision(home, name):
    imported(home, "[2026-02-01] Chose gRPC\n\nWhy: streaming\n", name=name)
    assert home.ok("show", "1") == '#1 2026-02-01 Why for "Chose gRPC": streaming\n'


def test_the_reply_counts_the_dates_that_it_did_not_use(home):
    entry = "## {}\n\n**Logged**: 2026-01-0{}T10:00:00Z\n\nIt failed.\n\n"
    reply = imported(home, entry.format("Build", 5) + entry.format("Deploy", 6), name="errors.md").out
    assert "Check 2 items with a date that was not used, now dated today" in reply


def test_json_lines_of_another_kind_are_refused_by_name_with_a_way_out(home):
    message = imported(home, '{"role": "user", "content": "hi"}\n', name="chat.jsonl").err
    assert "JSON Lines with the fields role, content" in message
    assert "YYYY-MM-DD text" in message


def test_a_dash_reads_stdin(home):
    assert (
        home.spawn("import", "-", stdin="\ufeff2026-01-05 café\r\n".encode()).out
        == "Imported 1 note.\nThey are in the global memory.\n"
    )
    assert home.ok("show") == "#0 2026-01-05 café\n"
    assert "<stdin>, line 2" in home.spawn("import", "-", stdin=b"2026-01-05 a\n2026-02-30 b\n").err


@pytest.mark.parametrize("status", ["(RESOLVED 2026-02-12)", "[fixed]", "RESOLVED"])
@pytest.mark.parametrize("length", [12, 26])
def test_items_keep_the_status_at_the_end_of_a_heading_that_is_too_long(home, status, length):
    item = "the queue stalls " + "and waits " * (length - 2)
    (home.path / "bugs.md").write_text(f"## {'Uploads time out behind the proxy, ' * 5}{status}\n\n- {item}\n")
    home.ok("import", "bugs.md")
    assert [status in text for text in home.texts() if "queue stalls and" in text][:1] == [True]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type":"entity","name":"Shop","observations":["a"],}', "not valid JSON"),
        ('{"type":"entity","name":"Shop","observations":["a"]},', "not valid JSON"),
        ('{"type":"entity","observations":["a"]}', "it has no 'name'"),
        ('{"type":"entity","name":7,"observations":["a"]}', "not a text"),
    ],
)
def test_a_bad_line_of_the_memory_servers_file_is_refused_with_its_cause(home, line, cause):
    (home.path / "memory.jsonl").write_text(line + "\n")
    assert cause in home.refused("import", "memory.jsonl")
