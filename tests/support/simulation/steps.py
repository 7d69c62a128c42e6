"""A history of the sync simulation: its start, its steps as drawn from `events_for`, and its end."""

import random

from ..formats import snapshot
from . import checks
from .folders import add_remote, init_git, open_folder, rename_folder, settle_folder
from .machine import is_private
from .markers import end_privacy, notice_covered
from .mishaps import back_up, copy_home, edit_by_hand, fill_disk, install, reinstall, restore_backup
from .origins import change_origin, clone_afresh, settle_origin, use_shop
from .redacting import redact_after_hiding, redact_during_move
from .syncing import join_team, switch_privacy, sync, sync_inside
from .world import BLOG, FORK, SHOP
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
        notice_covered(world, machine)
        checks.check_step(world, machine)
    come_to_rest(world)
    checks.check_end(world)


def events_for(world, machine):
    """What can happen to a machine, each with its weight."""
    events = {write: 40, sync: 22}
    if machine is world.mate:
        return events
    events.update({join_team: 1, reinstall: 2, back_up: 4, restore_backup: 4, copy_home: 2})
    events.update({edit_by_hand: 4, fill_disk: 5, switch_privacy: 6})
    events.update({open_folder: 4, clone_afresh: 4, init_git: 1, rename_folder: 1})
    if world.has_many_moves:
        events.update({redact_during_move: 4, redact_after_hiding: 3})
    if world.has_many_folders:
        events.update({write: 20, switch_privacy: 14, open_folder: 16, init_git: 6, add_remote: 2})
        events.update({rename_folder: 8, settle_folder: 4})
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
        for store in filter(is_private, machine.project_stores()):  # by hand, as the machine may have no clone of it
            (store / "config").write_text((store / "config").read_text().replace("PRIVATE = on", "PRIVATE = off"))
            end_privacy(world, machine, store)
        teams = {machine.store_of(clone): clone for clone in machine.origins}
        for clone in [clone for store, clone in teams.items() if machine.has_team(store)] or [None]:
            sync_inside(world, machine, clone)
        notice_covered(world, machine)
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
