"""Steps in folders outside git."""

from .world import (
    GLOBAL,
    texts_in,
)
from .writing import note


def open_folder(world, machine):
    """A session starts outside git. One such folder is inside another, and one has another's name."""
    clone = world.choose.choice(["notes", "notes", "notes/old", "work/notes"])
    machine.add_folder(clone)
    start_session(world, machine, clone)
    note(world, machine, clone)


def start_session(world, machine, clone):
    print(f"{machine.name}/{clone}: a session starts")
    past = machine.enter(clone).event(source="startup", session_id=f"session-{world.serial}")
    space = machine.origins[clone]
    assert world.space(machine, clone) == space, "a session got another project's store"
    assert texts_in(past) <= world.may_stand_in(space) | world.belongs[GLOBAL], "a session saw another project's note"
