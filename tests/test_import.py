"""Files as people really have them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import memo, record, snapshot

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
    "numbered": "0000000001 | 2026-03-01T10:23:11 | café first\n0000000002 | 2026-03-02T09:00:00 | second\n",
    "month names": "March 1, 2026: café first\n2 Mar 2026 - second\n",
    "out of order": "2026-03-02 second\n2026-03-01 café first\n",
    "bullets": "- 2026-03-01: café first\n- [2026-03-02] second\n",
    "dates as headings": "## 2026-03-01\n- café first\n\n## 2026-03-02\nsecond\n",
}
MARKDOWN = """\
---
title: ignored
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


def imported(home, content, *options, name="notes.txt"):
    (home.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return home("import", home.path / name, *options)


@pytest.mark.parametrize("name", SAME)
def test_variants_give_what_a_clean_file_gives(home, name):
    home.log.write_bytes(record(0, "newer", "2027-01-01"))
    assert imported(home, SAME[name]).status == 0
    assert home.log.read_bytes()[320:] == record(1, "café first") + record(2, "second", "2026-03-02")
    assert imported(home, CLEAN).out.startswith("Imported 0 memories.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "2026-02-30 third\n", "line 3: 2026-02-30 is not a date"),
        (CLEAN + "03/04/2026 third\n", "line 3: 03/04/2026 could put the day or the month first"),
        ("03/04/2026 only\n", "line 1: 03/04/2026 could"),
        (CLEAN + "forgot the date\n", "line 3: it has no date"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("utf-16-le").replace(b"\xe9", b"e"), "--encoding"),
        (("\n" + CLEAN).encode("cp1252"), "line 2: it has a NUL or is not UTF-8. Name its encoding, like --encoding"),
    ],
)
def test_what_is_ambiguous_names_its_line_and_imports_nothing(home, content, cause):
    result = imported(home, content)
    assert result.status == 1 and cause in result.err and home.texts() == []


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encoding(home, encoding):
    assert "not known" in imported(home, CLEAN, "--encoding", "klingon").err
    imported(home, CLEAN.encode(encoding), "--encoding", encoding)
    assert home.texts() == ["café first", "second"]


def test_markdown(home):
    before = snapshot(home.store)
    assert "Would import 10 memories" in imported(home, MARKDOWN, "--dry-run").out and snapshot(home.store) == before
    imported(home, MARKDOWN + f"\n{memo.BLOCK_START}\n## Memory\n- our own prompt\n{memo.BLOCK_END}\n")
    assert home.texts() == [
        "A paragraph that wraps.",
        "Testing: dash",
        "Testing: star that wraps",
        "Testing: parent:",
        "Testing > parent: child",
        "Testing: (done) shipped",
        "Testing: (to do) planned",
        "Testing: Run this: `# not a heading` `make test`",
        "Style: Tool | Use",
        "Style: ruff | lint",
    ]


def test_a_version_number_is_not_a_date(home):
    imported(home, "- 2024.1.2 is the last PyCharm that works\n")
    assert home.ok("show") == "#0 2026-03-01 2024.1.2 is the last PyCharm that works\n"


def test_importing_again_another_day_adds_only_what_is_new_and_nothing_redacted(home):
    imported(home, "- one\n- password hunter2\n")
    home.ok("redact", "1", "--yes")
    home.today = "2026-04-01"
    imported(home, "- one\n- password hunter2\n- two\n")
    assert home.ok("show", "1-2") == "#1 2026-03-01 [redacted]\n#2 2026-04-01 two\n"


def test_a_long_item_is_split_at_sentence_ends(home):
    sentences = [f"Sentence {number} says {'quite a lot ' * 9}in all." for number in range(4)]
    imported(home, "2026-01-01 " + " ".join(sentences))
    assert home.texts() == [" ".join(sentences[:2]), " ".join(sentences[2:])]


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
        "#3 2026-03-01 held in the index itself",
    ]


@pytest.mark.parametrize("export", [lambda home: home.ok("show", "--all"), lambda home: home.log.read_text()])
def test_our_own_output_reads_back_exactly(home, export):
    home.fill(["old", "[redacted]", " [pin] only text", "[pin, replaces #0] new", "twice", "twice", "2020-01-01 x"])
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
