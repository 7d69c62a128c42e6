"""How well `check` tells the notes that the code has overtaken from those that still hold."""

from __future__ import annotations

import re

from codebase import Codebase


def labels(codebase: Codebase) -> dict[str, str]:
    """Each labelled note's label, from all the pages of `check`."""
    pages = [codebase.memo("check", cwd=codebase.repository)]
    while more := re.search(r"(?m)^Run: .* --after (\d+)$", pages[-1]):
        pages.append(codebase.memo("check", "--after", more[1], cwd=codebase.repository))
    return dict(re.findall(r"(?m)^#(\d+) .*?\[check: (.*)\]$", "".join(pages)))


def overtaken(codebase: Codebase) -> None:
    found = labels(codebase)
    print("| Overtaken | Notes | Labelled | Called gone |\n|---|---|---|---|")
    for name, verdicts in (("No longer wholly hold", ("no", "partly")), ("Still hold", ("yes",))):
        given = [found.get(row[0], "") for row in codebase.notes if row[2] in verdicts]
        gone = sum("is gone" in label for label in given)
        print(f"| {name} | {len(given)} | {sum(map(bool, given))} | {gone} |")
    print()
