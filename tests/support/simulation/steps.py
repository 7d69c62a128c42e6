"""A history of the sync simulation: its start, its steps as drawn from `events_for`, and its end."""

import random

from ..formats import snapshot
from . import checks
from .folders import open_folder
from .markers import end_privacy
from .mishaps import back_up, copy_home, edit_by_hand, fill_disk, install, reinstall, restore_backup
from .origins import change_origin, clone_afresh, settle_origin, use_shop
from .syncing import join_team, switch_auto_sync, sync
from .world import (
    BLOG,
    FORK,
    SHOP,
    is_private,
)
from .writing import write


def simulate(world, steps):
    """A step's choices come from its own number, so a history can be cut down by leaving numbers out."""
    set_up(world)
    for step in steps:
        world.choose = random.Random(f"{world.seed} {step}")
        world.day += world.choose.random() < 0.15 and world.day < 28
        machine = world.choose.choice([*world.own, *world.machines])
        weights = events_for(world, machine)
        (event,) = world.choose.choices(list(weights), weights.values())
        if event not in (write, sync):
            world.last_to_sync = None
        event(world, machine)
        checks.check_step(world, machine)
    come_to_rest(world)
    checks.check_end(world)


def events_for(world, machine):
    """What can happen to a machine, each with its weight."""
    events = {write: 40, sync: 22}
    if machine is world.mate:
        return events
    events.update({join_team: 1, reinstall: 2, back_up: 4, restore_backup: 4, copy_home: 2})
    events.update({edit_by_hand: 4, fill_disk: 5, switch_auto_sync: 6})
    events.update({open_folder: 4, clone_afresh: 4})
    if world.has_forks:
        return {**events, use_shop: 4}
    return {**events, change_origin: 12 if machine.changed else 4}


def set_up(world):
    world.team.mkdir()
    world.place.mkdir()
    if world.through_git:
        world.mate.git("init", "--bare", world.place)
    for machine in world.machines:
        machine.set_origin("shop", SHOP)
        if machine is not world.mate:
            machine.set_origin("blog", BLOG)
            machine.set_origin("second", FORK if world.has_forks else SHOP)
        install(world, machine)


def come_to_rest(world):
    """News takes up to three rounds, and as many again if a team then gets a fact that was withheld from it."""
    world.choose = random.Random(world.seed)
    for machine in world.own:
        if machine.changed:
            settle_origin(world, machine)
    sync_all(world)
    assert any(is_quiet_round(world) for _ in range(7)), "the rounds never fall quiet"


def sync_all(world):
    """With no project private. One that a marker makes so is switched back in the next round."""
    for machine in world.machines:
        world.last_to_sync = None
        for space, store in world.stores(machine):
            if is_private(store):  # by hand, as the machine may have no clone of it
                (store / "config").write_text((store / "config").read_text().replace("AUTO_SYNC = off", ""))
                end_privacy(world, machine, space, store)
        sync(world, machine)
        checks.check_step(world, machine)


def is_quiet_round(world):
    before = files(world)
    sync_all(world)
    return files(world) == before


def files(world):
    """With the places' times, as writing the same bytes again would wake a sync tool."""
    stores = [snapshot(store) for machine in world.machines for _, store in world.stores(machine)]
    paths = [path for place in (world.place, world.team) for path in place.rglob("*") if path.is_file()]
    return stores, {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}
