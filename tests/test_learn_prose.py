"""`learn --from`, which reads a text file or a folder in place of the sessions."""

import itertools
import os
import re
import sys

import pytest
from support import SHOP, made_up, memo, project, write_file
from support.transcripts import ALL_LEARNED, all_pages, shown


@pytest.fixture
def shop(home):
    return project(home, "shop", SHOP)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_prose_is_shown_uncut_dated_by_its_file_and_again_if_it_changes(shop, start, newline):
    lines = [f"bug {number}: " + "it hangs " * 30 + "end" for number in range(20)]
    path = shop.cwd / "bug log.txt"
    path.write_bytes((start + newline.join(lines)).encode())
    os.utime(path, (memo.seconds_at("2026-01-07T12:00"),) * 2)
    shop.ok("config", "PART_CHARS=2200")
    pages = all_pages(shop, "--from", "bug log.txt")
    assert re.findall(r"(?m)^  (.*)", "".join(pages)) == lines
    assert "\nFile bug log.txt, of 2026-01-07:\n" in pages[1]
    assert shop.ok("learn", "--from", path) == ALL_LEARNED
    path.write_text("bug 0: fixed\n")
    assert "  bug 0: fixed\n" in shop.ok("learn", "--from", path)


def test_a_path_that_is_not_there_is_refused(shop):
    assert "Check the path" in shop.refused("learn", "--from", "nowhere")


@pytest.mark.parametrize("bad", [b"\xe9", b"\0"])
def test_one_bad_byte_is_named_by_its_file_and_line(shop, bad):
    path = shop.cwd / "notes.txt"
    path.write_bytes(b"one\r\ntwo\r\ncaf" + bad + b"\r\nfour\r\n")
    assert shop.ok("learn", "--from", path) == f"Not read whole: {path}: line 3 is not UTF-8 text.\n" + ALL_LEARNED


def test_a_file_of_over_4_mb_is_named_and_the_others_are_read(shop):
    write_file(shop.cwd / "docs/a.log", "x\n" * 2_000_001)
    write_file(shop.cwd / "docs/b.md", "uses pnpm")
    page, last = all_pages(shop, "--from", "docs")
    assert shown(page) == ["uses pnpm"]
    assert "a.log: it is over 4 MB.\n" in last


def lines_run_for(home, total):
    """How many lines of Python run for the first page of a file with so many tokens."""
    write_file(home.cwd / "tokens.txt", "".join(made_up("token={h32}\n", seed) for seed in range(total)))
    counter = itertools.count()

    def count(*event):
        next(counter)
        return count

    usual = sys.gettrace()
    sys.settrace(count)
    try:
        page = home.ok("learn", "--from", "tokens.txt")
    finally:
        sys.settrace(usual)
    assert set(shown(page)) == {"token=[credential]"}
    return next(counter)


def test_the_work_for_a_file_of_tokens_grows_as_the_file_does(shop):
    shop.ok("config", "PART_LINES=20")
    assert lines_run_for(shop, 1200) < 4.5 * lines_run_for(shop, 300)
