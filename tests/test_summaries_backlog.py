"""A backlog asks for what a start or `wake` would show, and for nothing else."""

import pytest
from support import add_to_session, asked, learn_words, nap_words, project, turn

UNSUMMARISED = "[not summarised yet]"


def texts(total):
    return [f"topic{number}x is settled" for number in range(total)]


def by_import(home, total):
    (home.path / "notes.txt").write_text("".join(f"2026-01-05 {text}\n" for text in texts(total)))
    return home.ok("import", home.path / "notes.txt")


def by_merge(home, total):
    return home.ok("merge", home.other("laptop").fill(texts(total)).store)


def by_move(home, total):
    return project(home.fill(texts(total)), "shop").ok("move", f"g0-{total - 1}")


def by_learn(home, total):
    """The notes but one were there before."""
    home.fill(texts(total - 1))
    add_to_session(home.path, "one", turn(home.cwd, "2026-01-05T12:00:00.123Z", "we always use pnpm here, never npm"))
    return home.ok(*learn_words(home.ok("learn"), "2026-01-05 uses pnpm"))


ARRIVALS = [by_import, by_merge, by_move, by_learn]


def summary(block):
    return f"summary of {block} ".ljust(200, "x")


def follow(home, reply):
    """Run every `Run:` line that is printed. Gives the blocks written."""
    written = []
    while "Run: " in reply:
        written += asked(reply)
        words = nap_words(reply, summary) if asked(reply) else ["nap", *reply.rpartition(" nap")[2].split()]
        reply = home.ok(*words)
    return written


def start(home):
    return home.event(source="startup")


@pytest.mark.parametrize("arrive", ARRIVALS)
def test_nothing_is_asked_for_while_every_note_fits(home, arrive):
    assert "Run: " not in arrive(home, 64)
    assert home.ok("nap") == "Nothing left to compress.\n"
    assert "Run: " not in home.wake()
    assert "Summaries due: 0" in home.ok("doctor")


@pytest.mark.parametrize("arrive", ARRIVALS)
def test_following_the_requests_summarises_all_that_a_start_shows(home, arrive):
    assert follow(home, arrive(home, 300))
    assert UNSUMMARISED not in start(home)
    assert "Run: " not in start(home)


@pytest.mark.parametrize("arrive", ARRIVALS)
def test_only_the_blocks_that_a_start_shows_and_their_halves_are_asked_for(home, arrive):
    home.ok("config", "WAKE_LINES=40")
    written = follow(home, arrive(home, 64))
    shown = [line[1:].split()[0] for line in start(home).splitlines() if "summary of" in line]
    assert sorted(written) == sorted(shown)
    assert shown


def long_notes(home):
    """A start has room for far fewer of these than `wake` has."""
    return home.fill([text.ljust(270, "x") for text in texts(300)])


def test_an_import_asks_for_nothing_that_only_wake_shows(home):
    long_notes(home).fill(1)
    home.ok("config", "WAKE_LINES=280")
    follow(home, start(home))
    assert "Run: " not in by_import(home, 1)


@pytest.mark.parametrize(
    "settings",
    [
        "WAKE_LINES=96",
        "WAKE_CHARS=12000",
        "WAKE_CHARS=12000 PART_CHARS=6000",
        "PART_LINES=26",
    ],
)
def test_following_wakes_requests_summarises_all_that_wake_shows(home, settings):
    long_notes(home).ok("config", *settings.split())
    assert follow(home, home.wake_parts()[-1])
    assert UNSUMMARISED not in home.wake()


def test_a_bare_nap_asks_for_what_wake_lacks_once_a_start_lacks_nothing(home):
    follow(home, long_notes(home).ok("nap"))
    assert UNSUMMARISED not in start(home)
    assert follow(home, home.ok("nap"))
    assert UNSUMMARISED not in home.wake()


def test_doctor_counts_what_only_wake_lacks(home):
    follow(home, long_notes(home).ok("nap"))
    report = home.ok("doctor")
    assert f"Summaries due: {len(follow(home, home.wake_parts()[-1]))}\n" in report
    assert "Summaries due: 0" not in report


def test_a_backlog_goes_on_to_the_global_memory(home):
    project(home.fill(300), "shop")
    follow(home, by_import(home, 300))
    assert "#g0-" in start(home)
    assert UNSUMMARISED not in start(home)


def test_a_refused_summary_does_not_end_wakes_backlog(home):
    request = long_notes(home).wake_parts()[-1]
    follow(home, home(*nap_words(request, lambda block: "x" * 300)).out)
    assert UNSUMMARISED not in home.wake()
