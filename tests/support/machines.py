"""Three machines that write at random, and a model of what must then be true."""

import os
import re

from .formats import asked, nap_words

# `MEMO_LONG=50 tests/run tests/test_random_histories.py` tries fifty times as many histories.
SCALE = int(os.environ.get("MEMO_LONG", 1))


class Machines:
    def __init__(self, homes, choose, only_notes=False):
        self.homes, self.choose, self.only_notes = homes, choose, only_notes
        self.serial, self.day = 0, 1
        self.noted = set()
        self.ended = set()
        self.redacted = set()
        self.revivable = set()  # texts that a redaction may have brought back
        self.earlier = {home: [] for home in homes}
        self.summarised = {home: [] for home in homes}
        for home in homes:
            home.ok("config", "WAKE_LINES=12", "NAP_EVERY=4")

    def fresh(self):
        self.serial += 1
        self.noted.add(f"<{self.serial}>")
        return f"<{self.serial}>"

    def write(self, home):
        """One random command."""
        self.day = min(28, self.day + (self.choose.random() < 0.05))
        home.today = f"2026-03-{self.day:02}"
        rows = home.rows()
        standing = [row for row in rows if row["stands"]]
        actions = ["note", "note", "nap"]
        if not self.only_notes:
            actions += ["correct", "revert", "pin", "unpin", "retire", "redact", "forget"]
        action = self.choose.choice(actions) if standing else "note"
        fact = self.choose.choice(standing[:4] + standing[-2:]) if standing else None  # few, so that machines collide
        if action == "note":
            home.ok("note", self.fresh())
        elif action == "nap":
            self.nap(home, rows)
        elif action in ("correct", "retire"):
            self.ended.add(fact["text"])
            home.ok(*(["note", self.fresh(), "--replaces"] if action == "correct" else ["retire"]), fact["id"])
        elif action == "revert" and fact["replaces"] is not None and rows[fact["replaces"]]["kind"] == "fact":
            old = rows[fact["replaces"]]["text"]
            if old != fact["text"] and home("note", old, "--replaces", fact["id"]).status == 0:
                self.ended.add(fact["text"])
                self.revivable.add(old)
        elif action in ("pin", "unpin"):
            home.ok(action, fact["id"])
        elif action == "redact":
            target = self.choose.choice([row for row in rows if row["kind"] == "fact"])
            home.ok("redact", *(row["id"] for row in rows if row["text"] == target["text"]), "--yes")
            self.redacted.add(target["text"])
        elif action == "forget":
            home("forget", "0-1")

    def nap(self, home, rows):
        """Each summary lists the texts that stand beneath it."""

        def summarise(block):
            low, high = map(int, block.split("-"))
            return "has " + "".join([row["text"] for row in rows[low : high + 1] if row["stands"]][:20])

        if blocks := asked(request := home.ok("nap")):
            home.ok(*nap_words(request, summarise))
            self.summarised[home] += blocks

    def check(self, home):
        """No id has moved, no mark has changed its target, and no summary says what doesn't hold beneath it."""
        rows = home.rows()
        for old, new in zip(self.earlier[home], rows):
            assert new["kind"] == "redacted" or (old["date"], old["text"]) == (new["date"], new["text"])
            assert old["replaces"] == new["replaces"] or "redacted" in (new["kind"], rows[old["replaces"]]["kind"])
        assert len(rows) >= len(self.earlier[home])
        self.earlier[home] = rows
        standing = {row["text"] for row in rows if row["stands"]}
        for block, summary in home.summaries().items():
            low, high = map(int, block.split("-"))
            assert set(re.findall(r"<\d+>", summary)) <= {row["text"] for row in rows[low : high + 1]} & standing

    def check_agreement(self):
        """After everything has been exchanged."""
        first, *others = [home.standing() for home in self.homes]
        assert others == [first] * len(others)
        texts = [text.lstrip("*") for text in first]
        assert self.noted - self.ended - self.redacted <= set(texts), "a fact was lost"
        assert set(texts) & self.redacted <= self.revivable, "a redacted text stands"
        assert {text for text in texts if texts.count(text) > 1} <= self.revivable, "a fact stands twice"
        assert self.redacted or set(texts) & self.ended <= self.revivable, "an ended fact stands"
        for home in self.homes:
            home.assert_clean()
            assert not self.only_notes or len(set(self.summarised[home])) == len(self.summarised[home])
