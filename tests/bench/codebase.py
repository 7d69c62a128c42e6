"""A real repository, with notes that were written on an earlier snapshot of it."""

from __future__ import annotations

from pathlib import Path

from homes import ScratchHome, write_log
from quality import table


class Codebase(ScratchHome):
    """A clone at the second snapshot. Its store has the notes on it, buried under the notes on other work."""

    def __init__(self, code: Path, work: Path, folder: Path, python: str) -> None:
        super().__init__(folder, python)
        self.notes = table(code / "notes.tsv")
        assert [int(row[0]) for row in self.notes] == list(range(len(self.notes)))  # so its ids are the store's
        self.repository, store = self.project("code", code / "repo.bundle")
        write_log(store, ((row[1], row[3]) for row in self.notes + table(work / "notes.tsv")))
        self.store = store
        self.summaries = dict(table(code / "summaries.tsv")) if (code / "summaries.tsv").exists() else {}
        self.settle(self.repository, self.summaries)
        for block, line in self.summaries.items():  # the small ones, which nap doesn't ask for
            self.memo("nap", block, line, cwd=self.repository)
        self.memo("check", cwd=self.repository)  # or a recalled line's label would depend on a race with the job
