"""Steps that sync, and that choose whether a project is private."""

import contextlib

from . import checks
from .markers import end_privacy, obey_markers
from .world import (
    SHOP,
    Marker,
    is_private,
)
from .writing import (
    any_clone,
)


def sync(world, machine):
    sizes = [len(world.rows(store)) for _, store in world.stores(machine)]
    clone = any_clone(world, machine)
    result = attempt_sync(world, machine, clone)
    assert result.status == 0 or "origin has changed" in result.err, result.err
    is_alone = world.last_to_sync is machine
    if is_alone and not any(is_private(store) or machine.changed for _, store in world.stores(machine)):
        assert [len(world.rows(store)) for _, store in world.stores(machine)] == sizes, "a sync invented a record"
    acknowledge(world, machine, clone)
    world.last_to_sync = machine


def sync_inside(world, machine, clone):
    result = attempt_sync(world, machine, clone)
    assert result.status == 0, result.err
    acknowledge(world, machine, clone)


def attempt_sync(world, machine, clone, fault=None):
    """Whether or not it succeeds, it must heed the markers. A `fault` is a context in which it runs."""
    bound = {marker.space for marker in world.markers_due(machine)}
    if is_private(machine.store_of(clone)):  # the owner knows, and asks for it
        world.release(machine.store_of(clone))
        bound.discard(world.space(machine, clone))
    published = world.texts_in_place() if bound else {}
    public = {store for _, store in world.stores(machine) if not is_private(store)}
    with fault or contextlib.nullcontext():
        result = world.attempt(machine, clone, "sync")
    checks.check_nothing_sent(world, {space: published[space] for space in bound})
    checks.check_markers_bind_once(world, machine, public)
    private = {space for space, store in world.stores(machine) if is_private(store)}
    machine.made_private = {store for store in public if store.exists() and is_private(store)}
    if result.status:
        machine.excused.update(marker for marker in world.markers if marker.space in private)
    return result


def acknowledge(world, machine, typed_in):
    """Count a machine's claims as sent. A held store is published nowhere, and a private one only from inside."""
    left_out = {store for _, store in world.stores(machine) if is_private(store)} - {machine.store_of(typed_in)}
    left_out |= machine.held() | machine.made_private
    world.claims += [claim for clone, claim in machine.unsynced if machine.store_of(clone) not in left_out]
    machine.unsynced = [(clone, claim) for clone, claim in machine.unsynced if machine.store_of(clone) in left_out]
    obey_markers(world, machine)
    for marker in world.markers:
        marker.is_sent |= marker.machine is machine
    checks.check_redactions_here(world, machine)
    if machine is not world.mate and not world.through_git:
        checks.check_redactions_in_place(world, machine, left_out)


def join_team(world, machine):
    if world.space(machine, "shop") == SHOP and not machine.is_held("shop"):
        world.release(machine.store_of("shop"))
        world.run(machine, "shop", "sync", "--project", world.team)


def switch_auto_sync(world, machine):
    private = [clone for clone in machine.origins if is_private(machine.store_of(clone))]
    clone = world.choose.choice([*machine.origins, *private])
    if clone in private:
        world.run(machine, clone, "config", "AUTO_SYNC=")
        end_privacy(world, machine, world.space(machine, clone), machine.store_of(clone))
    else:
        make_private(world, machine, clone)


def make_private(world, machine, clone):
    world.run(machine, clone, "config", "AUTO_SYNC=off")
    assert is_private(machine.store_of(clone))
    assert not is_private(machine.store), "a project's setting went to the global store"
    marker = Marker(machine, world.space(machine, clone))
    marker.is_sure = not machine.is_held(clone)
    world.markers.append(marker)
    machine.obeyed.add(marker)
    machine.excused.add(marker)
    if world.choose.random() < 0.5:
        sync(world, machine)
