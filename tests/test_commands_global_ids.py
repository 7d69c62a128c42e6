"""With --global in a project, a reply gives the ids that work there without it."""

import re

import pytest
from support import OLD_FACT, add_to_session, learn_words, turn


def ids_in(reply):
    return re.findall(r"#(g?\d+)", reply)


@pytest.mark.parametrize("words", [["note", "new"], ["pin", "1"], ["unpin", "0"]], ids=" ".join)
def test_a_new_global_note_has_one_id(in_app, words):
    assert in_app.ok("--global", *words) == "Saved as #g2.\n"


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_that_id_works_with_the_flag_and_without(in_app, scope):
    (id,) = ids_in(in_app.ok("--global", "note", "new"))
    assert "2026-03-01 new" in in_app.ok(*scope, "retire", id)
    assert in_app.standing() == ["a project fact"]


@pytest.mark.parametrize(
    ("commands", "ids"),
    [
        (["note --replaces 1 new"], ["g2", "g1"]),
        (["confirm 1"], ["g1", "g2"]),
        (["retire 1", "restore 1"], ["g3", "g1"]),
        (["retire 1", "restore 1", "restore 1"], ["g1", "g3"]),
        (["pin 1", "pin 1"], ["g2"]),
        (["confirm 1", "confirm 1"], ["g2"]),
    ],
    ids=str,
)
def test_every_id_in_the_reply_has_its_g(in_app, commands, ids):
    replies = [in_app.ok("--global", *command.split()) for command in commands]
    assert ids_in(replies[-1])[: len(ids)] == ids
    assert [id for id in ids_in(replies[-1]) if not id.startswith("g")] == []


def test_a_similar_note_has_its_g(in_app):
    in_app.ok("--global", "note", OLD_FACT)
    assert "Similar #g2 " in in_app.ok("--global", "note", f"{OLD_FACT} again")


def test_learn_gives_such_an_id_too(in_app):
    add_to_session(in_app.path, "one", turn(in_app.cwd, "2026-01-05T12:00:00.123Z", "always use pnpm, never npm"))
    page = in_app.ok("--global", "learn")
    assert "Saved as #g2. uses pnpm" in in_app.ok(*learn_words(page, "2026-01-05 uses pnpm"))


def test_outside_a_project_the_id_is_plain(home):
    assert home.ok("--global", "note", "new") == "Saved as #0.\n"


def test_learn_names_a_global_note_that_it_has_already_by_that_id(in_app):
    add_to_session(in_app.path, "one", turn(in_app.cwd, "2026-01-05T12:00:00.123Z", "always use pnpm, never npm"))
    page = in_app.ok("--global", "learn")
    assert "Already saved as #g2." in in_app.ok(*learn_words(page, "2026-01-05 uses pnpm", "2026-01-05 uses pnpm"))
