"""Steps that write to a memory."""

from ..formats import asked, nap_words
from . import checks
from .world import (
    ERASED,
    STANDS,
    standing_in,
    texts_in,
)


def any_clone(world, machine):
    if machine is world.mate:
        return "shop"
    if world.has_many_moves and world.choose.random() < 0.7:  # the two between which notes move
        return world.choose.choice([None, "blog"])
    return world.choose.choice([None, None, "shop", "shop", *machine.origins, *machine.changed, *machine.changed])


def write(world, machine):
    """Save a note, or act on a `fact` that stands among the store's `rows`."""
    clone = any_clone(world, machine)
    rows = world.rows(machine.store_of(clone))
    standing = [row for row in rows if row["stands"]]
    actions = [correct, correct, retire, pin, redact, nap, confirm, restore, restore]
    if machine is not world.mate and not machine.is_held(clone or "blog"):
        actions += [move, move, redact] * 5 if world.has_many_moves else [move]
    if world.choose.random() < 0.12:
        note_again(world, machine, clone)
    elif not standing or world.choose.random() < 0.3:
        note(world, machine, clone)
    else:
        fact = world.choose.choice(standing[:3] + standing[-2:])  # few, so that machines collide
        world.choose.choice(actions)(world, machine, clone, rows, fact)


def note(world, machine, clone):
    text = world.fresh(machine, clone)
    world.run(machine, clone, "note", text)
    world.claim(machine, clone, text, STANDS)


def note_again(world, machine, clone):
    """The same words, most often on another day. They are refused if they were redacted today."""
    texts = sorted(world.belongs[world.space(machine, clone)])
    if texts and world.attempt(machine, clone, "note", text := world.choose.choice(texts)).status == 0:
        world.rewritten.add(text)
        world.independent.add(text)
        world.unsent.discard(text)


def correct(world, machine, clone, rows, fact):
    text = world.fresh(machine, clone)
    world.run(machine, clone, "note", text, "--replaces", fact["id"])
    world.end(machine, clone, fact["text"])
    world.claim(machine, clone, text, STANDS)
    world.corrected[text].add(fact["text"])


def retire(world, machine, clone, rows, fact):
    world.run(machine, clone, "retire", fact["id"])
    world.end(machine, clone, fact["text"])


def pin(world, machine, clone, rows, fact):
    repeat(world, machine, clone, "unpin" if fact["pin"] else "pin", fact)


def confirm(world, machine, clone, rows, fact):
    repeat(world, machine, clone, "confirm", fact)


def repeat(world, machine, clone, command, fact):
    result = world.attempt(machine, clone, command, fact["id"])
    assert result.status == 0 or fact["text"] in world.redacted, result.err


def restore(world, machine, clone, rows, fact):
    ended = [row for row in rows if row["kind"] == "fact" and row["text"] not in standing_in(rows)]
    if not ended:
        return
    fact = world.choose.choice(ended)
    result = world.attempt(machine, clone, "restore", fact["id"])
    assert result.status == 0 or fact["text"] in world.redacted, result.err
    if result.status == 0:
        now = world.rows(machine.store_of(clone))
        assert fact["text"] in standing_in(now)
        for text in {row["text"] for row in rows if row["stands"] and not now[row["id"]]["stands"]}:
            world.end(machine, clone, text)
            world.corrected[fact["text"]].add(text)
            if fact["text"] in world.redacted:  # on another machine, which will undo this
                world.revivable.add(text)
        world.write_again(machine, clone, fact["text"], is_restored=True)


def move(world, machine, clone, rows, fact):
    """From a project to the global store, or from there to the blog."""
    id = fact["id"] if clone else f"g{fact['id']}"
    result = world.attempt(machine, clone or "blog", "move", id)
    assert result.status == 0 or fact["text"] in world.redacted, result.err
    if result.status == 0:
        world.unsent.discard(fact["text"])
        world.end(machine, clone, fact["text"])
        world.write_again(machine, None if clone else "blog", fact["text"])


def redact(world, machine, clone, rows, fact):
    """Most often a text that another store has too, if there is one."""
    others = [world.rows(store) for _, store in world.stores(machine) if store != machine.store_of(clone)]
    texts = [row["text"] for row in rows if row["kind"] == "fact"]
    twins = sorted(texts_in(others).intersection(texts))
    text = world.choose.choice(texts + 4 * twins)
    doomed = [row for row in rows if row["text"] == text]
    dates = {row["date"] for row in doomed}
    world.run(machine, clone, "redact", *(row["id"] for row in doomed), "--yes")
    checks.check_erased_here(world, machine, text, dates)
    world.redacted.add(text)
    world.revivable |= world.corrected[text]
    world.claim(machine, clone, text, ERASED, dates)


def nap(world, machine, clone, rows, fact):
    """Each summary lists the texts that stand beneath it, and so could carry one where it must not go."""

    def summarise(block):
        beneath = world.rows(machine.store) if block[0] == "g" else rows
        low, high = map(int, block.lstrip("g").split("-"))
        return "has " + "".join(sorted(standing_in(beneath[low : high + 1]))[:20])

    if asked(request := machine.enter(clone).ok("nap")):
        world.run(machine, clone, *nap_words(request, summarise))
