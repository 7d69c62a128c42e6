"""Steps that bring about the redactions which chance would seldom make."""

from .machine import is_private
from .syncing import make_private, sync_inside
from .writing import move, note, redact_text


def publish_note(world, machine, clone):
    """Give a new note that another machine has been offered, and that machine."""
    other = world.choose.choice([each for each in world.own if each is not machine])
    note(world, machine, clone)
    fact = world.rows(machine.store_of(clone))[-1]
    sync_inside(world, machine, None)
    sync_inside(world, other, None)
    return fact, other


def redact_if_held(world, machine, clone, text):
    if text in (row["text"] for row in world.rows(machine.store_of(clone))):
        redact_text(world, machine, clone, text)


def redact_during_move(world, machine):
    """One machine moves a note while another redacts the original."""
    clone = world.choose.choice([None, "blog"])
    if not machine.changed:
        fact, other = publish_note(world, machine, clone)
        move(world, machine, clone, world.rows(machine.store_of(clone)), fact)
        redact_if_held(world, other, clone, fact["text"])


def redact_after_hiding(world, machine):
    """A project is published and made private. Then one of its notes is redacted, here or on another machine."""
    clone = world.choose.choice(["shop", "blog"])
    if not (machine.changed or is_private(machine.store_of(clone))):
        fact, other = publish_note(world, machine, clone)
        make_private(world, machine, clone)
        sync_inside(world, machine, None)
        redactor = world.choose.choice([machine, other])
        redact_if_held(world, redactor, clone, fact["text"])
        sync_inside(world, redactor, None)
