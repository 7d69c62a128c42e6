"""Steps that write to a memory."""

from ..formats import asked, nap_words
from . import checks
from .machine import fingerprint, fingerprints_in, is_private
from .world import ERASED, STANDS, TEAM, standing_in, texts_in


def write(world, machine):
    """Save a note, or act on a `fact` that stands among the store's `rows`."""
    clone = world.any_clone(machine)
    rows = world.rows(machine.store_of(clone))
    standing = [row for row in rows if row["stands"]]
    actions = [correct, correct, retire, pin, redact, nap, confirm, restore, restore]
    if machine is not world.mate and not machine.is_held(clone or "blog"):
        actions += [move, move, redact] * 5 if world.has_many_moves else [move]
    if world.choose.random() < 0.12:
        note_again(world, machine, clone)
    elif world.choose.random() < 0.12:
        note_in_two_projects(world, machine, clone)
    elif not standing or world.choose.random() < 0.3:
        note(world, machine, clone)
    else:
        fact = world.choose.choice(standing[:3] + standing[-2:])  # few, so that machines collide
        world.choose.choice(actions)(world, machine, clone, rows, fact)


def note(world, machine, clone):
    text = world.fresh(machine, clone)
    world.run(machine, clone, "note", text)
    world.claim(machine, clone, text, STANDS)


def attempt_write(world, machine, clone, words, store, dated_text):
    """Tells whether a command could write a text. Only a store that has redacted it under that date may refuse."""
    is_redacted = fingerprint(*dated_text) in fingerprints_in(store)
    result = world.attempt(machine, clone, *words)
    assert result.status == 0 or is_redacted, result.err
    assert dated_text not in checks.dated_texts(world, store) or not is_redacted, "a redacted text was saved again"
    return result.status == 0


def save_again(world, machine, clone, text):
    store = machine.store_of(clone)
    is_saved = attempt_write(world, machine, clone, ["note", text], store, (world.today(), text))
    if is_saved:
        world.belongs[world.space(machine, clone)].add(text)
        world.rewritten.add(text)
        world.independent.add(text)
        world.unsent.discard(text)
    return is_saved


def note_again(world, machine, clone):
    """The same words, most often on another day."""
    if texts := sorted(world.belongs[world.space(machine, clone)]):
        save_again(world, machine, clone, world.choose.choice(texts))


def note_in_two_projects(world, machine, clone):
    """The same words on the same day, often on another machine. The first note may have been a mistake."""
    text = world.fresh(machine, clone)
    world.run(machine, clone, "note", text)
    world.claim(machine, clone, text, STANDS)
    if world.choose.random() < 0.3:
        redact_text(world, machine, clone, text)
    other = world.choose.choice([machine, *world.own])
    there = world.any_clone(other)
    if world.space(other, there) not in world.same_memory(world.space(machine, clone)):
        world.last_to_sync = None
        assert save_again(world, other, there, text) or machine.changed, "a store refused a text that it never held"
        world.claim(other, there, text, STANDS)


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
    attempt_write(world, machine, clone, [command, fact["id"]], machine.store_of(clone), (world.today(), fact["text"]))
    world.repeated.add(fact["text"])


def restore(world, machine, clone, rows, fact):
    ended = [row for row in rows if row["kind"] == "fact" and row["text"] not in standing_in(rows)]
    if not ended:
        return
    fact = world.choose.choice(ended)
    store = machine.store_of(clone)
    if attempt_write(world, machine, clone, ["restore", fact["id"]], store, (world.today(), fact["text"])):
        now = world.rows(store)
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
    target = None if clone else "blog"
    if attempt_write(
        world, machine, clone or "blog", ["move", id], machine.store_of(target), (fact["date"], fact["text"])
    ):
        world.moves[fact["text"]].append({world.space(machine, clone), world.space(machine, target)})
        # A redaction follows a note into a private project only while that is private. It doesn't follow one out of
        # a team's project, as a teammate may have made that move.
        if is_private(machine.store_of(target)) or world.space(machine, clone) in world.same_memory(TEAM):
            world.hard_to_follow.add(fact["text"])
        world.unsent.discard(fact["text"])
        world.end(machine, clone, fact["text"])
        world.write_again(machine, target, fact["text"])


def redact(world, machine, clone, rows, fact):
    """Most often a text that another store has too, if there is one."""
    others = [world.rows(store) for _, store in world.stores(machine) if store != machine.store_of(clone)]
    texts = [row["text"] for row in rows if row["kind"] == "fact"]
    twins = sorted(texts_in(others).intersection(texts))
    saved_twice = [text for text in texts if text in world.independent]
    redact_text(world, machine, clone, world.choose.choice(texts + 4 * twins + 2 * saved_twice))


def redact_text(world, machine, clone, text):
    """Redact every note of a store that has a text. That reaches its twins in the machine's other stores."""
    before = {store: world.rows(store) for _, store in world.stores(machine)}
    named = [row for row in before[machine.store_of(clone)] if row["text"] == text]
    words = ["redact", *(row["id"] for row in named)]
    question = machine.question(clone, *words)
    reply = world.run(machine, clone, *words, "--yes")
    erased = {store: checks.erased_since(rows, world.rows(store)) for store, rows in before.items()}
    checks.check_typed_redaction(machine, clone, erased, [question, reply])
    checks.check_erased_here(world, machine, text, {row["date"] for row in named})
    world.revivable |= world.corrected[text]
    for space, store in world.stores(machine):
        if dates := {row["date"] for row in erased[store]}:
            assert {row["text"] for row in erased[store]} == {text}, "redact erased another text"
            world.redacted[text] |= {(space, date) for date in dates}
            is_own = store == machine.store_of(clone)
            world.claim(machine, clone if is_own else store, text, ERASED, dates)


def nap(world, machine, clone, rows, fact):
    """Each summary lists the texts that stand beneath it, and so could carry one where it must not go."""

    def summarise(block):
        beneath = world.rows(machine.store) if block[0] == "g" else rows
        low, high = map(int, block.lstrip("g").split("-"))
        return "has " + "".join(sorted(standing_in(beneath[low : high + 1]))[:20])

    if asked(request := machine.enter(clone).ok("nap")):
        world.run(machine, clone, *nap_words(request, summarise))
