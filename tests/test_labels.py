"""Notes that the code has overtaken: labels, `check`, `confirm`, and the job that works the labels out."""

import re

import pytest
from support import BY_ZONE, FEE_NOTE, FLAT, VERSION_NOTE, memo

CHANGED, GONE = " [check: ship_fee has changed]", " [check: setup.py is gone]"
STEPS = "".join(f"    step_{number}()\n" for number in range(40))


def labels(output):
    return re.findall(r"(?m)^#(\d+) .*? \[check: (.*)\]$", output)


def test_check_lists_what_is_gone_first_and_says_what_to_do(overtaken):
    *lines, advice = overtaken.ok("check").splitlines()
    assert lines == [f"#1 2025-01-10 {VERSION_NOTE}{GONE}", f"#0 2025-01-10 {FEE_NOTE}{CHANGED}"]
    assert "confirm" in advice
    assert "check --all" in advice


def test_labels_follow_a_memory_but_not_into_show_or_a_request(overtaken, monkeypatch):
    overtaken.ok("check")
    assert CHANGED in overtaken.event(source="startup")
    monkeypatch.delattr(memo, "run_git")
    assert CHANGED in overtaken.ok("wake")
    assert CHANGED in overtaken.ok("search", "flat rate")
    assert CHANGED in overtaken.event(prompt="fix ship_fee", session_id="two")
    assert "[check" not in overtaken.ok("show")
    request = [overtaken.ok("note", f"topic {number}") for number in range(14)][-1]
    assert f"{FEE_NOTE}\n" in request


def test_a_summary_that_uses_a_labelled_name_has_the_label_until_the_note_is_confirmed(overtaken):
    lines = {"0-7": "fees are flat; the version is in `setup.py`.", "8-15": "setup.py was removed"}
    for number in range(30):
        overtaken.answer(
            overtaken.ok("note", f"topic{number}x"), lambda block: lines.get(block, "fees.ship_fee is flat")
        )
    overtaken.ok("config", "WAKE_LINES=2")
    overtaken.ok("check")
    assert f"fees.ship_fee is flat{CHANGED}\n" in overtaken.event(source="startup")
    assert re.findall(r"\d+-\d+| \[check.*", overtaken.ok("zoom", "0-15").replace("2026-03", "")) == [
        "0-7",
        GONE,
        "8-15",
    ]
    assert "[check" not in overtaken.ok("forget", "0-31")
    overtaken.ok("confirm", "1")
    assert "[check" not in overtaken.ok("zoom", "0-15")


def test_the_persons_line_counts_the_notes_that_have_a_label(overtaken):
    overtaken.ok("check")
    overtaken.ok("pin", "0")
    overtaken.ok("confirm", "1")
    assert (
        "2 notes for this repository (1 with a label)" in overtaken.spawn("hook", "--agent", "claude", stdin=b"{}").out
    )


def test_the_start_works_out_the_labels_with_nobody_running_anything(overtaken, monkeypatch):
    monkeypatch.setattr(memo, "START_WAIT", 60)
    assert GONE in overtaken.event(source="startup")
    assert "Background job: last ran" in overtaken.ok("doctor")
    monkeypatch.delattr(memo, "Task")
    assert overtaken.event(source="startup").startswith("Your memory")


def test_a_commit_during_a_session_gets_its_labels_after_the_next_tool_call(coded_shop):
    coded_shop.ok("check")
    coded_shop.commit("2025-06-01", {"setup.py": None})
    coded_shop.event(tool_name="Bash", tool_input={"command": "git commit"}, tool_response={})
    coded_shop.wait_for_job()
    assert GONE in coded_shop.ok("wake")


def test_a_job_that_cannot_start_is_reported_only_by_doctor_and_not_retried_at_each_call(overtaken, monkeypatch):
    overtaken.tool = ["/nonexistent/memo"]
    assert overtaken.event(source="startup").startswith("Your memory")
    assert "could not be started" in overtaken.ok("doctor")
    started = []
    monkeypatch.setattr(memo, "start_apart", lambda command, **options: started.append(command))
    overtaken.event(prompt="go on")
    assert started == []


def test_hooks_that_are_off_start_no_job(overtaken):
    overtaken.env["MEMO_HOOKS"] = "off"
    overtaken.hook()
    assert not (overtaken.store / ".cache/job").exists()


def test_confirm_clears_a_label_until_the_next_change_with_no_week_of_grace(overtaken):
    overtaken.ok("check")
    assert overtaken.ok("confirm", "0") == "Confirmed #0. Saved as #2.\n"
    assert "#2 is already confirmed" in overtaken.ok("confirm", "0")
    assert CHANGED not in overtaken.ok("wake")
    assert labels(overtaken.ok("check")) == [("1", "setup.py is gone")]
    overtaken.commit("2026-03-03", {"fees.py": FLAT})
    assert ("2", "ship_fee has changed") in labels(overtaken.ok("check"))


def test_a_pin_confirms_nothing_and_a_confirmation_keeps_the_pin(overtaken):
    overtaken.ok("pin", "0")
    assert ("2", "ship_fee has changed") in labels(overtaken.ok("check"))
    assert f"Pinned #2 2026-03-01 {FEE_NOTE}{CHANGED}" in overtaken.ok("wake")
    overtaken.ok("confirm", "2")
    assert f"Pinned #3 2026-03-01 {FEE_NOTE}\n" in overtaken.ok("wake")


@pytest.mark.parametrize(
    ("date", "files", "expected"),
    [
        ("2025-01-17", {"setup.py": None, "fees.py": BY_ZONE}, []),  # the change that the notes describe
        ("2025-01-18", {"setup.py": None}, [("1", "setup.py is gone")]),
        ("2025-06-01", {"setup.py": None, "build.py": "version = 1\n"}, [("1", "setup.py is gone")]),
        ("2025-06-01", {"setup.py": "version = 2\n"}, []),
        ("2025-06-01", {"fees.py": None, "pkg/prices.py": "import os\n\n\n" + FLAT}, []),
        ("2025-06-01", {"fees.py": FLAT.replace(":\n", ":\n    # a flat rate\n") + "def other():\n    pass\n"}, []),
        ("2025-06-01", {"fees.py": "", "CHANGELOG.md": "Removed ship_fee"}, [("0", "ship_fee is gone")]),
        ("2025-06-01", {"fees.py": "", ".memo/team/m-1/s-1/log-0000.txt": FEE_NOTE}, [("0", "ship_fee is gone")]),
        ("2025-06-01", {"fees.py": None, "history.py": FLAT}, []),
        ("2025-06-01", {"fees.py": FLAT + "# padding\n" * 250_000}, []),
    ],
)
def test_what_counts_as_gone_or_changed(coded_shop, date, files, expected):
    coded_shop.commit(date, files)
    assert labels(coded_shop.ok("check")) == expected


@pytest.mark.parametrize(("old", "is_labelled"), [("step_7()", False), ("FLAT_RATE", True)])
def test_in_a_long_definition_only_a_change_that_bears_on_the_note_counts(coded_shop, old, is_labelled):
    code = FLAT.replace(":\n", ":\n" + STEPS)
    coded_shop.commit("2025-01-11", {"fees.py": code})
    coded_shop.commit("2025-06-01", {"fees.py": code.replace(old, "other")})
    assert (CHANGED in coded_shop.ok("check")) == is_labelled


def test_two_worktrees_each_have_the_labels_of_their_own_commit(overtaken):
    main = overtaken.cwd
    overtaken.git("worktree", "add", overtaken.path / "old", "HEAD~1")
    overtaken.git("pack-refs", "--all")
    overtaken.ok("check")
    overtaken.cwd = overtaken.path / "old"
    assert labels(overtaken.ok("check")) == []
    assert labels(overtaken.ok("wake")) == []
    overtaken.cwd = main
    assert len(labels(overtaken.ok("wake"))) == 2


def clone(home, *options):
    """Go into a clone that uses the same store."""
    source = home.cwd
    home.git("config", "uploadpack.allowFilter", "true")
    home.git("clone", *options, source.as_uri(), home.path / "clone")
    home.cwd = home.path / "clone"
    (home.cwd / ".git/memo-store").write_bytes((source / ".git/memo-store").read_bytes())


def test_a_shallow_clone_has_no_label_and_check_says_why(overtaken):
    clone(overtaken, "--depth=1")
    assert labels(overtaken.ok("check")) == []
    assert "2 notes older than the history of this shallow clone" in overtaken.ok("check")


def test_a_clone_that_is_deepened_but_still_shallow_is_compared(coded_shop):
    coded_shop.commit("2025-01-11", {})
    coded_shop.commit("2025-06-01", {"setup.py": None})
    clone(coded_shop, "--depth=1")
    coded_shop.ok("check")
    coded_shop.git("fetch", "--deepen=1")
    assert labels(coded_shop.ok("check")) == [("1", "setup.py is gone")]


def test_a_blobless_clone_says_what_it_lacks(overtaken):
    clone(overtaken, "--filter=blob:none")
    assert "partial clone lacks old files" in overtaken.ok("check")


def test_check_says_why_with_no_commit_no_git_or_no_project(overtaken):
    overtaken.env["PATH"], path = "/nonexistent", overtaken.env["PATH"]
    assert "git is not on the PATH" in overtaken.ok("check")
    overtaken.env["PATH"] = path
    overtaken.git("checkout", "--orphan", "empty")
    assert "no commit yet" in overtaken.ok("check")
    assert "Nothing was checked" in overtaken.ok("--global", "check")


@pytest.mark.parametrize("options", [[], ["--filter=blob:none"]])
def test_no_program_that_a_repository_names_is_run(overtaken, options):
    clone(overtaken, *options)
    proof, program = overtaken.path.parent / "ran", overtaken.path.parent / "program"
    program.write_text(f"#!/bin/sh\ntouch {proof}\n")
    program.chmod(0o755)
    (overtaken.cwd / ".git/info/attributes").write_text("* diff=own filter=own\n")
    keys = "core.fsmonitor core.pager diff.external diff.own.textconv filter.own.smudge remote.origin.uploadpack"
    for key in keys.split():
        overtaken.git("config", key, program)
    reply = overtaken.ok("check")
    assert not proof.exists()
    assert ("Nothing was checked" if options else GONE) in reply


def test_a_name_that_looks_like_an_option_or_a_pattern_stays_text(coded_shop):
    coded_shop.today = "2025-01-10"
    coded_shop.ok("note", "never pass `--output=x` or `*` or `-e` or $(touch y) to ../fees.py")
    coded_shop.commit("2025-06-01", {"other.py": "x"})
    assert labels(coded_shop.ok("check")) == []
    assert coded_shop.git("status", "--porcelain").out == ""


def test_a_long_list_comes_in_pages(overtaken):
    overtaken.ok("config", "PART_LINES=3")
    first = overtaken.ok("check")
    assert labels(first) == [("1", "setup.py is gone")]
    assert labels(overtaken.follow(first).out) == [("0", "ship_fee has changed")]


def test_check_runs_no_git_when_nothing_has_changed_and_reads_only_new_files_after_a_commit(overtaken, monkeypatch):
    overtaken.ok("check")
    with monkeypatch.context() as patch:
        patch.delattr(memo, "run_git")
        assert len(labels(overtaken.ok("check"))) == 2
    overtaken.commit("2025-07-01", {"setup.py": "back"})
    read, source_of = [], memo.source_of
    monkeypatch.setattr(memo, "source_of", lambda content, wanted: read.append(content) or source_of(content, wanted))
    assert labels(overtaken.ok("check")) == [("0", "ship_fee has changed")]
    assert read == [b"back\n"]


def test_an_old_note_that_arrives_later_is_compared_too(coded_shop):
    coded_shop.commit("2025-01-11", {"tax.py": "def vat_rate():\n    return 20\n"})
    coded_shop.commit("2025-06-01", {"tax.py": None})
    assert labels(coded_shop.ok("check")) == []
    coded_shop.today = "2025-01-12"
    coded_shop.ok("note", "vat_rate is flat")
    assert labels(coded_shop.ok("check")) == [("2", "vat_rate is gone")]


def test_a_git_that_prints_a_banner_gives_the_same_labels(overtaken):
    overtaken.wrap_git("echo Welcome to the build farm; echo two words")
    assert len(labels(overtaken.ok("check"))) == 2


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (
            "fees.py",
            "def ship_fee(kilos, zone='flat'):\n    return rate('flat', kilos)\n",
            'def ship_fee(\n    kilos,\n    zone="flat",\n):\n    return rate(\n        "flat", kilos\n    )\n',
        ),
        (
            "Fees.java",
            "int ship_fee(int kilos, int zone) {\n  return flat * kilos;\n}\n",
            "int ship_fee(\n    int kilos,\n    int zone)\n{\n  return flat\n      * kilos;\n}\n",
        ),
    ],
)
def test_layout_and_quotes_are_no_change(coded_shop, file, old, new):
    coded_shop.commit("2025-01-11", {"fees.py": None, file: old})
    coded_shop.commit("2025-06-01", {file: new})
    assert labels(coded_shop.ok("check")) == []
    coded_shop.commit("2025-06-02", {file: new.replace("flat", "zoned")})
    assert labels(coded_shop.ok("check")) == [("0", "ship_fee has changed")]


def test_of_two_definitions_the_one_in_the_file_that_a_note_names_counts(coded_shop):
    coded_shop.commit("2025-02-01", {"web/fees.py": FLAT})
    coded_shop.today = "2025-02-01"
    coded_shop.ok("note", "ship_fee in web/fees.py has a rate for each kilo")
    coded_shop.commit("2025-06-01", {"fees.py": BY_ZONE})
    assert "2" not in dict(labels(coded_shop.ok("check")))
    coded_shop.commit("2025-07-01", {"fees.py": FLAT, "web/fees.py": BY_ZONE})
    assert list(dict(labels(coded_shop.ok("check")))) == ["2"]


def test_a_files_extension_is_no_name(coded_shop):
    coded_shop.commit("2025-01-11", {"web.py": "def json(body):\n    return loads(body)\n"})
    coded_shop.today = "2025-01-11"
    coded_shop.ok("note", "the keys are in secrets.json")
    coded_shop.commit("2025-06-01", {"web.py": "def json(text):\n    return parse(text)\n"})
    assert labels(coded_shop.ok("check")) == []


def test_check_gives_no_all_clear(coded_shop):
    assert "only about a third" in coded_shop.ok("check")


def listed(output):
    return [int(id) for id in re.findall(r"(?m)^#(\d+) ", output)]


def test_a_review_lists_every_note_once_with_the_labelled_first_whatever_is_corrected_between_pages(coded_shop):
    coded_shop.today = "2025-01-10"
    for number in range(6):
        coded_shop.ok("note", f"topic{number}x")
    coded_shop.ok("note", "the name is in setup.py")
    coded_shop.ok("retire", "3")
    coded_shop.commit("2025-06-01", {"fees.py": BY_ZONE, "setup.py": None})
    coded_shop.ok("config", "PART_LINES=4")
    page = coded_shop.ok("check", "--all")
    seen = []
    while True:
        seen += listed(page)
        coded_shop.ok("note", "--replaces", seen[-1], f"corrected{seen[-1]}x")
        if "Run: " not in page:
            break
        coded_shop.commit("2025-07-01", {})
        page = coded_shop.ok(*page.split()[-4:])
    assert seen == [1, 8, 0, 2, 4, 5, 6, 7]


def test_a_review_works_with_no_repository_and_after_takes_a_plain_id(home):
    assert listed(home.fill(3).ok("check", "--all")) == [0, 1, 2]
    assert listed(home.ok("check", "--all", "--after", "1")) == [2]


@pytest.mark.parametrize("loses_cache", [False, True])
def test_a_note_that_gains_a_label_or_a_pin_between_two_pages_is_listed(coded_shop, loses_cache):
    coded_shop.today = "2025-01-10"
    for text in ("one", "two", "three", "the name is in setup.py"):
        coded_shop.ok("note", text)
    coded_shop.ok("config", "PART_LINES=4")
    page = coded_shop.ok("check", "--all")
    seen = listed(page)
    coded_shop.ok("pin", "4")
    coded_shop.commit("2025-06-01", {"setup.py": None})
    if loses_cache:
        next((coded_shop.path / ".optmem/projects").glob("*/.cache/review")).unlink()
    while "Run: " in page:
        page = coded_shop.ok(*page.split()[-4:])
        seen += listed(page)
    assert seen == [0, 1, 2, 3, 6, 5]
