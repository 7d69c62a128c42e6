"""The real process: arguments, streams, exit codes, and printed commands through a real shell."""

import itertools
import os
import pty
import re
import shlex
import shutil

import pytest
from support import ROOT, covered, memo


@pytest.mark.parametrize("name", memo.COMMANDS)
def test_help_has_an_example_that_parses(name, capsys):
    with pytest.raises(SystemExit) as stop:
        memo.parse([name, "--help"])
    example = " ".join(capsys.readouterr().out.partition("example: memo ")[2].split())
    assert stop.value.code == 0
    assert memo.parse(shlex.split(example.partition(" <")[0]))[0].name == name


def test_help_and_version_are_never_saved(home):
    assert "usage: memo note" in home.spawn("note", "--help").out
    assert home.spawn("--version").out == home.spawn("note", "--version").out == f"memo {memo.__version__}\n"
    assert "wake" in home.spawn().out
    assert home.texts() == []


def test_binding_without_argparse_agrees_with_argparse():
    for command, length in itertools.product(memo.COMMANDS.values(), range(4)):
        for words in itertools.product(["a b", "-"], repeat=length):
            if (bound := memo.bind(command, words)) is not None:
                parsed = memo.parse_fully([command.name, *words])[1]
                assert {**dict.fromkeys(parsed), **bound} == {k: v if k in bound else None for k, v in parsed.items()}
                assert not any(parsed[name] for name in parsed if name not in bound)
            elif words == ("a b",) * length:
                with pytest.raises(SystemExit):
                    memo.parse_fully([command.name, *words])


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["--frozen-lockfile is required"], "--frozen-lockfile is required"),
        (["-h is short for help"], "-h is short for help"),
        (["--pin=x is not a flag"], "--pin=x is not a flag"),
        (["--", "-O2"], "-O2"),
        (["--", "--help"], "--help"),
        (["two", "words"], "two words"),
        (["two", "--pin", "words"], "[pin] two words"),
    ],
)
def test_what_note_takes_for_text(home, words, text):
    home.ok("note", *words)
    assert home.texts() == [text]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["note", b"caf\xe9"], 1),
        (["search", b"\xff"], 1),
        (["import", b"\xff"], 1),
        (["wake", "²"], 1),
        (["show", "9" * 5000], 1),
        (["pin", "9" * 5000], 1),
        (["note", "-O2"], 2),
        (["note"], 2),
        (["zoom", "0-1", "2-3"], 2),
        (["dream"], 2),
        (["--nonsense"], 2),
    ],
)
def test_bad_arguments_get_one_short_line(home, words, status):
    result = home.spawn(*words)
    assert (result.status, result.out) == (status, "")
    assert result.err.count("\n") == 1
    assert len(result.err) < 400


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp1252"}]
)
def test_text_makes_an_exact_round_trip_in_any_locale(home, env):
    home.spawn("note", "-", stdin="★🎉中文\r\n".encode(), **env)
    home.spawn("note", "中文🎉★", **env)
    assert re.findall(r"(?m)^#\d \S+ (.*)", home.spawn("wake", **env).out) == ["★🎉中文", "中文🎉★"]


def test_nap_reads_lines_from_stdin(home):
    result = home.fill(16).spawn("nap", "-", stdin=b"\xef\xbb\xbf0-7 it's $5\r\n\r\n#8-15\tsecond\r\n0-15\n")
    assert home.summaries() == {"0-7": "it's $5", "8-15": "second"}
    assert "0-15 was not saved" in result.err


def test_a_closed_pipe_is_a_quiet_exit(home):
    result = home.fill(9000).shell(f"{shlex.join(home.tool)} show --all | head -1")
    assert result.err == ""
    assert covered(result.out) == [0]


@pytest.mark.parametrize("lone", [False, True])
def test_printed_commands_run_from_an_awkward_path_with_nothing_on_path(installed, lone):
    home = installed
    if lone:
        home.tool = [shutil.copy(ROOT / "memo", home.path / "it's $my memo")]
    request = home.fill(15).spawn("note", "the sixteenth").out
    unfilled = home.follow(request, "<your line>")
    assert unfilled.status == 1
    assert "placeholder" in unfilled.err
    assert home.summaries() == {}
    assert home.follow(request, "costs $5 `here`").out.endswith("Nothing left to compress.\n")
    assert home.summaries()["0-15"] == "costs $5 `here`"
    home.ok("config", "PART_LINES=12")
    assert home.follow(home.spawn("wake").out).out.endswith("You are awake.\n")
    assert covered(home.follow(home.spawn("recall", "--", "-01 [f'$]").out).out) == list(range(6))
    shutil.rmtree(home.store)
    assert home.follow(home.spawn("wake").err).status == 0
    assert home.log.exists()


def test_wake_and_note_import_nothing_slow(installed):
    installed.fill(200)
    for words in (["wake"], ["note", "a plain fact"]):
        trace = installed.run(installed.env["PYTHON"], "-IS", "-X", "importtime", *installed.tool, *words).err
        modules = set(re.findall(r"(?m)\| +(\S+)$", trace))
        assert "memo" in modules
        assert not modules & {"re", "argparse", "json", "typing", "shutil", "collections"}


def test_a_long_import_shows_progress_on_a_terminal_only(home):
    (home.path / "many.txt").write_text("".join(f"2026-01-01 line {number}\n" for number in range(20_000)))
    screen, terminal = pty.openpty()
    command = f"{shlex.join(home.tool)} import many.txt --dry-run"
    home.shell(f"{command} 2>&0", stdin=terminal)
    assert b"Read 20,000 lines" in os.read(screen, 1000)
    assert home.shell(command).err == ""
    os.close(screen)
    os.close(terminal)


def test_prompt_md_is_the_block_that_init_prints(installed):
    assert (ROOT / "PROMPT.md").read_text(encoding="utf-8") == memo.prompt_block("~/.optmem/memo")
    assert installed.spawn("init").out == memo.prompt_block(f'"{installed.tool[0]}"')


def test_with_stdout_on_a_full_disk_the_status_says_what_was_saved(home):
    assert home.shell(f"{shlex.join(home.tool)} note kept >/dev/full").status == 0
    assert home.texts() == ["kept"]
    assert home.shell(f"{shlex.join(home.tool)} wake >/dev/full").status == 1


def test_a_quote_written_as_the_prompt_teaches_is_saved(home):
    taught = re.search(r"a quote inside as `(.*?)`", memo.PROMPT)[1]
    home.shell(f"{shlex.join(home.tool)} note 'safe={taught}{taught} keeps $slashes'")
    assert home.texts() == ["safe='' keeps $slashes"]


def test_binding_options_without_argparse_agrees_with_argparse():
    for line in ["note a --replaces 1 --pin b --replaces g2", "nap 0-7 x --stamp ab", "search -n 3 --global -- -x y"]:
        name, *words = line.split()
        bound = memo.bind(memo.COMMANDS[name], words)
        parsed = memo.parse_fully([name, *words])[1]
        assert bound == {key: value for key, value in parsed.items() if value}


def test_help_leads_with_what_an_owner_needs_and_lists_every_command_once(home):
    groups = [re.findall(r"(?m)^  ([a-z]+) ", group) for group in home.spawn("--help").out.split("\n\n")[2:]]
    assert groups[0] == ["setup", "learn", "show", "search", "sync", "redact", "doctor"]
    assert set(groups[1]) == set(memo.everyday_names()) - {"show", "search"}
    assert sorted(name for group in groups for name in group) == sorted(memo.COMMANDS)
