"""A summary is whole or absent: a correction drops it and asks nothing, and a later request writes it afresh."""

import os
import random
import re
import shutil

import pytest
from support import SCALE, asked, memo, nap_words, project

LINE = "on the scratch database, dropping tables is fine; the port is 3000"
ABOVE = ["0-7", "0-15", "0-31", "0-63"]
UNSUMMARISED = "[not summarised yet]"


def summarise(home):
    """64 notes, of which #4 says 3000, with LINE as every summary above it. A start shows 0-31 as one line."""
    home.fill(4).fill(["the dev port is 3000"]).fill(59)
    home.settle(lambda block: LINE if block in ABOVE else f"about thing{block.replace('-', 'to')}")
    home.ok("nap", "0-7", LINE)
    home.ok("config", "WAKE_LINES=5")
    return home


@pytest.fixture
def corrected(home):
    summarise(home).ok("note", "--replaces", "4", "now on 4000")
    return home


def above(home):
    return [home.summaries().get(block) for block in ABOVE]


def usual_request(home, *scope):
    """Fill the block of 16 that is open, and give the last note's reply."""
    home.fill(15 - len(home.rows(*scope)) % 16)
    return home.ok(*scope, "note", f"note {len(home.rows(*scope))}")


@pytest.mark.parametrize("words", [["note", "--replaces", "4", "now on 4000"], ["retire", "4"]])
def test_a_correction_drops_the_summaries_above_and_asks_for_nothing(home, words):
    others = {block: text for block, text in summarise(home).summaries().items() if block not in ABOVE}
    assert "Run:" not in home.ok(*words)
    assert home.summaries() == others
    assert "Run:" not in home.ok("note", "a plain note")
    home.assert_clean()


def test_the_line_is_a_list_of_topics_from_each_summary_and_note_in_turn(home):
    home.fill(["never use `moment` in dates.ts", "the port is 3000", "部署前先运行迁移"]).fill(["tabs"] * 5).fill(8)
    home.settle(lambda block: "ship_fee is flat, by the carrier's rule" if block == "8-15" else "port 3000")
    home.ok("retire", "1")
    line = home.ok("zoom", "0-31").splitlines()[0]
    topics = "ship_fee, dates.ts, 部署, tabs, carrier, moment, 前先, flat, 运行, rule, 迁移"
    assert line == f"#0-15 2026-03-01 {UNSUMMARISED} {topics}"


def test_the_next_usual_request_asks_from_the_sources_for_what_a_start_shows_and_no_more(corrected):
    corrected.ok("config", "WAKE_LINES=14")
    request = usual_request(corrected)
    assert asked(request) == ["0-15", "64-71", "72-79", "64-79"]
    assert "\n  #3 2026-03-01 fact number 3 of the log\n" in request
    assert "3000" not in request
    assert request.count("4000") == 1  # in its own block
    assert corrected.ok(*nap_words(request)).endswith("Nothing left to compress.\n")
    assert UNSUMMARISED not in corrected.event(source="startup")
    assert corrected.settle() == ["0-31", "0-63"]


def test_a_block_that_nothing_shows_is_asked_for_once_something_does(corrected):
    corrected.ok("config", "WAKE_LINES=14")
    corrected.answer(usual_request(corrected))
    corrected.ok("config", "WAKE_LINES=3")
    assert "0-63" in asked(usual_request(corrected))


def test_the_answer_asks_for_what_a_start_lacks_of_the_other_store(corrected):
    project(corrected, "shop")
    request = [corrected.ok("note", f"topic{number}x") for number in range(16)][-1]
    assert asked(request) == ["0-7", "8-15", "0-15"]
    assert corrected.answer(corrected.ok(*nap_words(request))) == ["g0-15", "g0-31", "g0-63"]


def test_the_start_mentions_nap_only_when_over_a_quarter_of_its_lines_lack_summaries(corrected):
    assert UNSUMMARISED in corrected.event(source="startup")
    assert "Run:" not in corrected.event(source="startup")
    corrected.ok("retire", "40")
    assert corrected.event(source="startup").endswith(" nap")


def test_wake_asks_for_what_it_shows(corrected):
    assert asked(corrected.wake()) == ["0-15", "0-31"]


@pytest.mark.parametrize(
    "mishap", [lambda home: os.utime(home.log, (1, 1)), lambda home: shutil.rmtree(home.store / ".cache")]
)
def test_what_is_due_follows_from_the_files(corrected, mishap):
    before = corrected.ok("nap")
    mishap(corrected)
    assert corrected.ok("nap") == before


@pytest.mark.parametrize("others", [[], ["--replaces", "40"]])
def test_the_summaries_above_all_that_an_ended_fact_had_replaced_go_too(home, others):
    summarise(home).ok("note", "--replaces", "4", *others, "use npm")
    home.ok("note", "--replaces", "64", "use pnpm")
    home.settle(lambda block: "installs go through pnpm")
    home.ok("note", "--replaces", len(home.rows()) - 1, "use bun")
    assert "pnpm" not in str(home.summaries())


def test_a_correction_reads_no_more_records_after_1000_others_than_after_100(home, monkeypatch):
    def reads_after(corrections):
        other = home.other(f"after{corrections}").fill(
            ["0"] + [f"[replaces #{id}] {id + 1}" for id in range(corrections)]
        )
        other.ok("note", "which fills the cache")
        reads = []
        with monkeypatch.context() as patch:
            patch.setattr(memo.Log, "note", lambda *given, read=memo.Log.note: reads.append(1) or read(*given))
            other.ok("note", "--replaces", corrections, "the newest")
        return len(reads)

    assert reads_after(1000) == reads_after(100)


def test_a_moved_note_is_not_printed_in_another_project(home):
    project(summarise(home), "shop").ok("move", "g4")
    request = project(home, "blog").ok("nap")
    assert "g0-15" in asked(request)
    assert "3000" not in request


def test_nothing_calls_a_restored_fact_false(home):
    summarise(home).ok("retire", "4")
    home.ok("restore", "4")
    assert "0-15" in asked(home.ok("nap"))
    assert "3000" not in home.ok("nap")
    assert "the dev port is 3000" in usual_request(home)


def test_a_correction_that_comes_by_sync_drops_them_too(home, place, laptop):
    summarise(home).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("note", "--replaces", "4", "now on 4000")
    home.ok("sync")
    assert above(laptop) == [LINE] * 4
    laptop.ok("sync")
    assert above(laptop) == [None] * 4


@pytest.mark.parametrize("cut", ["… lodash", "moment; … lodash", "a, …", "端口。… 制表符"])
def test_a_summary_that_format_4_trimmed_counts_as_not_written(home, monkeypatch, place, laptop, cut):
    with monkeypatch.context() as patch:
        patch.setattr(memo, "without_cuts", str)
        home.fill(33).settle(lambda block: cut if block == "0-15" else "whole… and true")
        home.ok("sync", place)
    shutil.rmtree(home.store / ".cache")
    laptop.ok("sync", place)
    for each in (home, home, laptop):  # the second time from the cache
        assert each.ok("zoom", "0-63").startswith(f"#0-31 2026-03-01 {UNSUMMARISED}")
        assert each("search", "lodash").out == "No match.\n"
    assert home("note", "a writer drops them").err == ""
    assert set(home.summaries()) == {"0-7", "8-15", "16-23", "24-31", "16-31"}
    assert home.settle() == ["0-15", "0-31"]


def test_nap_saves_such_an_ellipsis_as_three_dots(home):
    home.fill(8).ok("nap", "0-7", "… a, … b… c")
    assert home.summaries() == {"0-7": "... a, ... b… c"}


def test_equals_is_no_summary(corrected):
    result = corrected(*nap_words(corrected.ok("nap"), lambda block: "="))
    assert "It has no words" in result.err
    assert corrected.answer(result.out) == ["0-15", "0-31"]


class Model:
    """What may be shown, worked out from the replies alone: a summary, until one of its notes ends."""

    def __init__(self, home, choose):
        self.home, self.choose = home, choose
        self.written = {}  # by block: the agent's text, and the ids that stood for its notes then
        self.requests = []

    def holding(self, block):
        """Those of a block's notes whose facts hold. A pinned copy is the same fact."""
        rows = self.home.rows()
        first, last = map(int, block.split("-"))

        def holds(row):
            following = rows[row["replaced_by"]] if row["replaced_by"] else None
            return row["stands"] or bool(following and following["text"] == row["text"] and holds(following))

        return {row["id"] for row in rows[first : last + 1] if holds(row)}

    def run(self, *words):
        result = self.home(*words)
        if blocks := asked(result.out):
            self.requests.append((result.out, {block: self.holding(block) for block in blocks}))
        return result.out

    def answer(self):
        """Often late, so that the notes may have changed."""
        request, seen = self.requests.pop(self.choose.randrange(len(self.requests)))
        lines = {block: f"on {self.choose.random()}, one part; another part" for block in seen}
        for block in re.findall(r"(\S+) saved\.", self.run(*nap_words(request, lines.get)).replace("not saved", "")):
            self.written[block] = lines[block], seen[block]

    def step(self, number):
        id = self.choose.randrange(len(self.home.rows()))
        steps = [
            *[["note", f"fact{number}x"]] * 4,
            ["note", "--replaces", id, f"fact{number}x"],
            ["retire", id],
            ["restore", id],
            ["pin", id],
            ["nap"],
        ]
        self.run(*self.choose.choice(steps))
        while self.requests and self.choose.random() < 0.6:
            self.answer()

    def check(self):
        """Gives how many summaries were shown."""
        blocks = [block for block in self.home.summaries() if block.startswith("0-")]
        shown = [self.home.wake(), self.home.event(source="startup"), self.home.ok("search", "part", "-n", "99")]
        shown += [self.home.ok("zoom", block) for block in blocks]
        lines = dict(re.findall(r"(?m)^#(\d+-\d+) \S+ ([^\[].*)", "\n".join(shown)))
        for block, line in lines.items():
            text, seen = self.written[block]
            assert line == text
            assert self.holding(block) == seen
        return len(lines)


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_every_summary_shown_is_the_agents_own_and_none_of_its_notes_has_ended_since(home, seed):
    model = Model(home.fill(40), random.Random(seed))
    home.ok("config", "WAKE_LINES=12")
    shown = 0
    for number in range(80):
        model.step(number)
        shown += model.check()
    assert shown > 80


def test_summaries_are_dropped_from_the_top_down(summarised, monkeypatch):
    sizes, write_row = [], memo.Store.write_row

    def watched(store, name, block, *rest):
        sizes.append(len(block))
        write_row(store, name, block, *rest)

    monkeypatch.setattr(memo.Store, "write_row", watched)
    summarised.ok("forget", "0-7")
    assert list(dict.fromkeys(sizes)) == [128, 64, 32, 16, 8]


def old_store(home, total=64):
    """Every summary is "line" and its block, and #4 is a fact to correct."""
    home.fill(4).fill(["the port is 3000"]).fill(total - 5).settle("line {}".format)
    home.ok("nap", "0-7", "line 0-7")
    return home


@pytest.mark.parametrize("ending", [["note", "--replaces", "64", "the port is 5000"], ["redact", "64", "--yes"]])
def test_a_summary_that_took_up_a_correction_goes_when_that_ends(home, ending):
    old_store(home).ok("note", "--replaces", "4", "the port is 4000")
    home.settle(lambda block: "port 4000")
    home.ok(*ending)
    assert "4000" not in str(home.summaries())


def test_a_late_answer_is_refused_when_the_correction_has_been_corrected(home):
    old_store(home).ok("note", "--replaces", "4", "the port is 4000")
    home.ok("config", "WAKE_LINES=5")
    request = home.ok("nap")
    home.ok("note", "--replaces", "64", "the port is 5000")
    assert "have changed" in home.refused(*nap_words(request, lambda block: "port 4000"))
