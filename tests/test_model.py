"""Random commands, injuries and merges on two machines, against a model that only knows sets of texts."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from support import Home, asked, covered
from test_damage import HARMLESS

SIDE, PICK = st.integers(0, 1), st.integers(0, 999)
INJURIES = st.sampled_from(["stripped", "CRLF", "BOM", "no last newline", "NUL tail", "torn record", "pasted twice"])


class TwoMachines(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.homes = [Home(self.folder / name, self.folder / name / "memory").fill(0) for name in "ab"]
        self.texts = [set(), set()]
        self.corrections = {}  # new text: the text that it replaces
        self.redacted = [set(), set()]
        self.serial = 0
        for side, home in enumerate(self.homes):
            home.ok("config", "WAKE_LINES=6", "NAP_EVERY=4")
            self.note(side, 3)

    def teardown(self):
        shutil.rmtree(self.folder)

    def fresh(self, side):
        self.serial += 1
        self.texts[side].add(f"<{self.serial}>")
        return f"<{self.serial}>"

    def rows(self, side):
        return json.loads(self.homes[side].ok("show", "--all", "--json"))

    def standing(self, side, pick):
        rows = [row for row in self.rows(side) if row["text"][0] == "<" and row["replaced_by"] is None]
        return rows[pick % len(rows)] if rows else None

    @rule(side=SIDE, notes=st.integers(1, 7))
    def note(self, side, notes):
        for _ in range(notes):
            self.homes[side].ok("note", self.fresh(side))

    @rule(side=SIDE, pick=PICK, pin=st.booleans())
    def correct(self, side, pick, pin):
        if old := self.standing(side, pick):
            text = self.fresh(side)
            self.corrections[text] = old["text"]
            self.homes[side].ok("note", text, "--replaces", old["id"], *["--pin"] * pin)

    @rule(side=SIDE, pick=PICK)
    def redact(self, side, pick):
        if old := self.standing(side, pick):
            self.homes[side].ok("redact", old["id"], "--yes")
            self.redacted[side].add(old["text"])

    @rule(side=SIDE)
    def nap(self, side):
        """Each summary lists the texts that stand beneath it."""
        texts = [row["text"] if row["replaced_by"] is None else "" for row in self.rows(side)]
        for block in asked(self.homes[side].ok("nap")):
            low, high = map(int, block.split("-"))
            self.homes[side]("nap", block, "has " + "".join(texts[low : high + 1][:20]))

    @rule(side=SIDE)
    def forget(self, side):
        self.homes[side].ok("forget", "0-1")

    @rule(side=SIDE, injury=INJURIES)
    def injure(self, side, injury):
        home = self.homes[side]
        home.ok("doctor", "--fix")
        home.log.write_bytes(HARMLESS[injury](home.log.read_bytes()))

    @rule(side=SIDE, name=st.sampled_from(["TREE", ".cache"]))
    def delete(self, side, name):
        shutil.rmtree(self.homes[side].store / name, ignore_errors=True)

    @rule(side=SIDE)
    def merge(self, side):
        self.homes[side].ok("merge", self.homes[1 - side].store)
        self.texts[side] |= self.texts[1 - side]
        self.redacted[side] |= self.redacted[1 - side]

    @invariant()
    def nothing_is_lost_doubled_or_untrue(self):
        for side, home in enumerate(self.homes):
            rows = self.rows(side)
            live = [row for row in rows if row["text"] != "[redacted]"]
            assert sorted(row["text"] for row in live) == sorted(self.texts[side] - self.redacted[side])
            for row in live:
                if self.corrections.get(row["text"]) not in (None, *self.redacted[side]):
                    assert rows[row["replaces"]]["text"] == self.corrections[row["text"]]
            assert covered(home.wake()) == list(range(len(rows)))
            for block, summary in home.summaries().items():
                low, high = map(int, block.split("-"))
                standing = {row["text"] for row in rows[low : high + 1] if row["replaced_by"] is None}
                assert set(re.findall(r"<\d+>", summary)) <= standing


TestTwoMachines = TwoMachines.TestCase
TestTwoMachines.settings = settings(max_examples=15, stateful_step_count=30)
