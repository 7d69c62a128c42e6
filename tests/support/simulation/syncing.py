"""Steps that sync, and that choose whether a project is private."""

import contextlib

from . import checks, markers
from .machine import is_beneath, is_private
from .world import SHOP


def sync(world, machine):
    clone = world.any_clone(machine)
    sizes = [len(world.rows(store)) for _, store in world.stores(machine)]
    has_team = machine.has_team(machine.store_of(clone))
    result = attempt_sync(world, machine, clone)
    assert result.status == 0 or "origin has changed" in result.err, result.err
    if world.last_to_sync is machine and (world.last_had_team or not has_team) and not machine.changed:
        assert [len(world.rows(store)) for _, store in world.stores(machine)] == sizes, "a sync invented a record"
    acknowledge(world, machine)
    world.last_to_sync = machine
    world.last_had_team = has_team


def sync_inside(world, machine, clone):
    result = attempt_sync(world, machine, clone)
    assert result.status == 0, result.err
    acknowledge(world, machine)


def attempt_sync(world, machine, clone, fault=None):
    """Whether or not it succeeds, it must heed privacy, and leave alone the place of a team that is not the clone's.

    A `fault` is a context in which it runs.
    """
    public = markers.public_stores(machine)
    copies = world.copies() if world.markers or machine.vanished else None
    team = world.team_files()
    with fault or contextlib.nullcontext():
        result = world.attempt(machine, clone, "sync")
    if not machine.has_team(machine.store_of(clone)):
        assert world.team_files() == team, "a team's place was used from outside its project"
    if copies is not None:
        checks.check_nothing_private_sent(world, machine, copies)
        checks.check_nothing_withdrawn(world, copies)
    markers.check_markers_bind_once(world, machine, public)
    for store in filter(is_private, machine.project_stores() if result.status else []):
        machine.excused |= markers.bindings(world, machine, store)
    return result


def acknowledge(world, machine):
    """Count a machine's claims as sent. The owner's place gets nothing from a held or a private store."""
    left_out = {*filter(is_private, machine.project_stores()), *machine.held()}
    waiting = []
    for where, claim in machine.unsynced:
        if machine.store_of(where) in left_out:
            waiting.append((where, claim))
        else:
            world.claims.append(claim)
    machine.unsynced = waiting
    markers.obey_markers(world, machine)
    for marker in world.markers:
        marker.is_sent |= marker.machine is machine
    checks.check_redactions_here(world, machine)
    if machine is not world.mate and not world.through_git:
        checks.check_redactions_in_place(world, machine)


def join_team(world, machine):
    if world.space(machine, "shop") == SHOP and not machine.is_held("shop"):
        world.run(machine, "shop", "sync", "--project", world.team)


def switch_privacy(world, machine):
    private = [clone for clone in machine.origins if is_private(machine.store_of(clone))]
    clone = world.choose.choice([*machine.origins, *machine.plain_folders(), *private])
    if clone in private:
        make_public(world, machine, clone)
    else:
        make_private(world, machine, clone)


def make_public(world, machine, clone):
    """In a store that only started private, this settles the missing folder that the reply names."""
    store = machine.store_of(clone)
    reply = world.run(machine, clone, "config", "PRIVATE=off")
    assert not is_private(store)
    markers.end_privacy(world, machine, store)
    for folder in machine.vanished:
        if f"missing folder {machine.path / folder}." in reply:
            machine.missing.pop(folder, None)
            machine.settled.add(folder)


def make_private(world, machine, clone):
    """Now and then in the words of earlier releases."""
    is_old_way = machine.store_of(clone) and world.choose.random() < 0.2
    reply = world.run(machine, clone, "config", "AUTO_SYNC=off" if is_old_way else "PRIVATE=on")
    assert "PRIVATE      = on" in reply
    assert is_private(machine.store_of(clone))
    assert not is_private(machine.store), "a project's setting went to the global store"
    for other in machine.origins if clone in machine.plain_folders() else []:
        assert is_private(machine.store_of(other)) or not is_beneath(other, clone), f"{other} is left public"
    markers.add_marker(world, machine, machine.store_of(clone), is_sure=not machine.is_held(clone))
    if world.choose.random() < 0.5:
        markers.notice_covered(world, machine)
        sync(world, machine)
