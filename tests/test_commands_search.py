"""search and recall."""

import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, covered, memo, record

NEIGHBOURS = ["we had coffee and cake", "the importer calls Caroline", "nothing to see"]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("staging needs VPN", "why can't I reach staging?"),
        ("修复用户身份验证", "身份"),
        ("修复用户身份验证", "用户的身份怎么验证？"),
        ("결제는 토스로 연동함", "결제"),
        (unicodedata.normalize("NFD", "결제는 토스로"), "결제"),
        ("デプロイは金曜日に禁止", "デプロイ"),
        ("Сервер перезапускается ночью", "СЕРВЕРА"),
        ("सर्वर रात में बंद रहता है", "सर्वर"),
        (unicodedata.normalize("NFD", "café opens"), "cafe"),
        ("cafe opens", "CAFÉ"),
        ("Straße", "STRASSE"),
        ("Pro plan is $49", "$49"),
        ("Pro plan is $49", "49"),
        ("ported to C++", "C++"),
        ("written in C", "c"),
        ("use get_user_name", "getUserName"),
        ("use getUserName", "user"),
        ("use getUserName", "getusername"),
        ("naïve HTTPServer", "server"),
        ("see src/auth/login.py", "login.py"),
        ("the car stops", "cars"),
        ("the port is open", "port"),
        ("running late", "run"),
        ("dependency pinned", "dependencies"),
        ("see ticket #2", "2"),
        ("[acme] uses Go", "acme"),
        ("it is what it is", "what is it?"),
    ],
)
def test_search_finds_it_and_nothing_else(home, stored, query):
    home.fill([*NEIGHBOURS, stored, *NEIGHBOURS])
    assert home.ok("search", query) == f"#3 2026-03-01 {stored}\n1 match.\n"


def test_programmers_notes_come_in_the_top_three(home):
    pairs = [line.split(" | ") for line in (FIXTURES / "questions.txt").read_text().splitlines()[1:]]
    random.Random(0).shuffle(pairs)
    home.fill([note for note, _ in pairs])
    assert [ask for id, (_, ask) in enumerate(pairs) if id not in covered(home.ok("search", ask, "-n", "3"))] == []


def test_context_reorders_but_never_outranks_a_memory_with_every_word(home):
    home.fill(
        ["redis timeout " + "and much else " * 18, *["filler"] * 40, "redis", "timeout", *["filler"] * 40, "redis"]
    )
    assert covered(home.ok("search", "redis timeout")) == [0, 42, 41, 83]


def test_ties_go_to_the_newer_and_a_month_matches_the_date(home):
    home.log.write_bytes(record(0, "deploy failed", "2025-06-01") + record(1, "deploy failed again", "2025-07-01"))
    assert covered(home.ok("search", "deploy")) == [1, 0]
    assert covered(home.ok("search", "deploy in June")) == [0, 1]


def test_a_summary_is_found_for_words_that_only_it_has(home):
    home.fill(["修复登录 token"] * 8).ok("nap", "0-7", "fixed the login token")
    assert home.ok("search", "login") == "#0-7 2026-03-01 fixed the login token\n1 match.\n"
    assert "#0-7" not in home.ok("search", "token")


def test_ids_dates_and_marks_are_not_words(home):
    home.fill(["a", "[pin] b", "[replaces #0] d", "[redacted]", "[deleted]"])
    for query in ("0", "3", "03", "pin", "replace", "redacted", "deleted"):
        assert home.ok("search", query) == "No match.\n"


def test_a_query_of_punctuation_gets_one_clear_line(home):
    assert len(home.fill(3).refused("search", "?!").splitlines()) == 1


def test_recall_prints_the_newest_that_fit_and_offers_the_rest(home):
    home.fill(1300)
    ids, words = [], ["recall", "FACT n"]
    while words:
        output = home.ok(*words)
        assert len(output.encode()) <= 20_000
        assert f"\n{len(covered(output))} matches.\n" in output
        ids[:0] = covered(output)
        before = re.search(r"Run: .* recall --before (\d+) 'FACT n'\n$", output)
        words = before and ["recall", "--before", before[1], "FACT n"]
    assert ids == list(range(1300))


def test_recall_of_text_that_is_not_quite_a_regex(home):
    home.fill([unicodedata.normalize("NFD", "café"), "Pro plan is $49", "call foo(x)"])
    assert covered(home.ok("recall", "CAFÉ")) == [0]
    assert covered(home.ok("recall", "foo(")) == [2]
    assert home.ok("recall", "$49") == "No match.\n  #1 2026-03-01 Pro plan is $49\n"
    assert "Pro plan" in home.ok("recall", r"\bplans\b.*cost")


@pytest.mark.parametrize("text", ["no such word in this rather long and ordinary sentence", "deploy " + "a" * 60])
def test_a_runaway_pattern_is_answered_or_refused(home, monkeypatch, text):
    monkeypatch.setattr(memo, "RECALL_SECONDS", 0.2)
    result = home.fill([text])("recall", r"(\w+ ?)+deploy!")
    assert result.out.startswith("No match.") or "takes too long" in result.err
    assert "takes too long" in home.refused("recall", r"(\w+ ?)+\d{9}")


LETTERS = "abiskK İıſ\u212aé\u0301ß;\u037e한\u1112\u1161\u11ab中豈\uf900\t.1"
TEXTS = st.text(LETTERS, max_size=6).map(str.strip).filter(bool)  # a memory has no space at either end
ATOMS = st.sampled_from([*map(re.escape, LETTERS), ".", r"\b", r"\d", "[ab]", "[^a]", "^", "$", "#1", "03-01"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "{}{}", "{}|{}", "({})?{}", "({})+{}", "(?:{}){{0,2}}{}", "(?!{}){}", "(?-i:{}){}"]),
        inner,
        inner,
    ),
    max_leaves=5,
)


@settings(max_examples=600)
@given(PATTERNS, st.lists(TEXTS, min_size=10, max_size=30))
def test_the_shortcuts_of_recall_agree_with_a_plain_regex(pattern, texts):
    records = [record(id, text) for id, text in enumerate(texts)]
    lines = [unicodedata.normalize("NFC", raw.decode().replace("\t", " ").rstrip()) for raw in records]
    regex = re.compile(unicodedata.normalize("NFC", pattern), re.IGNORECASE)
    anchored = "^" in pattern  # which also matches where the text starts
    expected = [
        id
        for id, line in enumerate(lines)
        if regex.search(line) or (anchored and regex.search(line.split(" ", 2)[2].strip()))
    ]
    assert [memory.id for memory in memo.Recall(pattern).matches(0, b"".join(records))] == expected[::-1]


@pytest.mark.parametrize(
    ("query", "best"), [("redis", 0), ("using", 2), ("may I push?", 3), ("--no-verify", 4), ("made in May", 5)]
)
def test_whole_words_word_forms_months_and_flags(home, query, best):
    texts = ["sessions are in redis", "redirect loop", "use uv", "push on Fridays", "never pass --no-verify"]
    home.fill(texts).log.write_bytes(home.log.read_bytes() + record(5, "made it", "2026-05-01"))
    found = covered(home.ok("search", query))
    assert found[0] == best
    assert (5 in found) == (best == 5)


def test_recall_anchors_at_the_start_of_the_text(home):
    assert covered(home.fill(["shop: uses pnpm", "[pin] shop: rule", "the shop: x"]).ok("recall", "^shop:")) == [0, 1]


def test_a_rare_word_outweighs_a_common_one(home):
    home.log.write_bytes(
        b"".join(record(id, text, f"2026-01-{id + 1:02}") for id, text in enumerate(["kafka", *["deploy"] * 9]))
    )
    assert covered(home.ok("search", "kafka deploy"))[0] == 0


def test_words_of_the_same_day_count_a_little_and_those_of_another_day_not_at_all(home):
    def best(other_day):
        texts = ["redis", *["filler"] * 9, "timeout", *["filler"] * 40, "redis", "filler", "filler"]
        days = [other_day if id == 10 else "2026-03-01" for id in range(len(texts))]
        home.log.write_bytes(b"".join(map(record, range(len(texts)), texts, days)))
        return next(id for id in covered(home.ok("search", "redis timeout")) if id != 10)

    assert (best("2026-03-01"), best("2026-03-02")) == (0, 51)


def test_words_that_stand_side_by_side_in_both_come_first(home):
    home.fill(["the connection pool is small", *["filler"] * 40, "pool table, and a connection"])
    assert covered(home.ok("search", "connection pool")) == [0, 41]
