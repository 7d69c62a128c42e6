"""Steps in which a machine is installed, loses its files or fails to write them."""

import contextlib
import errno
import os
import re
import shutil
from pathlib import Path

from ..faults import sabotage, swap
from ..source import memo
from .markers import doubt_markers, leave_markers, obey_markers
from .origins import accept_origin
from .syncing import acknowledge, attempt_sync, join_team
from .world import ENDED, STANDS


def install(world, machine):
    world.run(machine, None, "init")
    machine.ok("config", "WAKE_LINES=12", "NAP_EVERY=4")
    machine.ok("setup", "claude")
    order = [*machine.origins, None]
    world.choose.shuffle(order)
    for clone in order:
        if clone:
            accept_origin(world, machine, clone)
        elif machine is not world.mate:
            world.run(machine, None, "sync", world.place)
            obey_markers(world, machine)
    if machine is world.mate or world.choose.random() < 0.5:
        join_team(world, machine)


def lose(world, machine, folder):
    """The folder is kept aside, or the next might get its inodes, and the history would depend on the disk."""
    world.serial += 1
    folder.rename(world.root / f"lost-{world.serial}")
    is_global_lost = folder != machine.installation / "projects"
    are_projects_lost = folder != machine.store
    world.hard_to_follow.update(claim.text for _, claim in machine.unsynced if claim.state == ENDED)
    machine.unsynced = [
        (where, claim)
        for where, claim in machine.unsynced
        if not (is_global_lost if where in (None, machine.store) else are_projects_lost)
    ]
    machine.earlier = {}
    if are_projects_lost:
        machine.missing.clear()
        machine.settled.clear()


def undo_git_init(machine):
    """A repository with no origin whose store is lost pairs by its name, which the simulation leaves out."""
    for clone in machine.repositories_without_origin():
        if not machine.store_of(clone):
            print(f"{machine.name}/{clone}: loses its .git")
            shutil.rmtree(machine.path / clone / ".git")
            machine.add_folder(clone)


def reinstall(world, machine):
    if world.choose.random() < 0.3:
        print(machine.name, "loses its global store")
        lose(world, machine, machine.store)
        world.run(machine, None, "init")
        machine.ok("setup", "claude")  # as that store had the setting for projects
    else:
        print(machine.name, "is reinstalled")
        lose(world, machine, machine.installation)
        leave_markers(world, machine)
        machine.changed = {}
        undo_git_init(machine)
        install(world, machine)


def back_up(world, machine):
    if not machine.changed:
        print(machine.name, "is backed up")
        world.serial += 1
        machine.backup = shutil.copytree(machine.installation, world.root / f"backup-{world.serial}")
        machine.excused_at_backup = set(machine.excused)


def restore_backup(world, machine):
    """A store from before a renaming finds its origin changed, and the owner says again that it was renamed."""
    if not machine.backup or machine.changed:
        back_up(world, machine)
        return
    part = world.choose.choice(["memory", "projects", "", "files"])
    print(machine.name, "gets back from its backup:", part or "everything")
    folder = machine.installation / part.replace("files", "")
    lose(world, machine, folder)
    shutil.copytree(machine.backup / part.replace("files", ""), folder)
    if part == "files":  # as rsync would, it leaves the one file that has not changed: the machine keeps its name
        os.replace(world.root / f"lost-{world.serial}/sync/birth", folder / "sync/birth")
    undo_git_init(machine)
    for clone in machine.origins:
        accept_origin(world, machine, clone)
    if part != "memory":
        machine.excused = set(machine.excused_at_backup)
        doubt_markers(world, machine)


def copy_home(world, machine):
    """Another of the owner's machines is replaced by a copy of this one."""
    twin = world.choose.choice([each for each in world.own if each is not machine])
    if machine.changed:
        return
    print(twin.name, "becomes a copy of", machine.name)
    lose(world, twin, twin.path)
    shutil.copytree(machine.path, twin.path)
    for record in twin.installation.glob("projects/*/PROJECT"):  # on a real machine, the paths would be the same
        record.write_text(record.read_text().replace(str(machine.path), str(twin.path)))
    twin.origins = dict(machine.origins)
    twin.vanished = set(machine.vanished)
    for clone in {*twin.origins, *twin.vanished}:  # a plain folder's pointer is named after its path
        old, new = (
            Path(memo.PlainFolder(each.context(), str(each.path / clone)).pointer_folder) for each in (machine, twin)
        )
        if new.with_name(old.name).exists():
            new.with_name(old.name).rename(new)
    twin.changed, twin.backup = {}, None
    leave_markers(world, twin)
    twin.excused = set(machine.excused)
    doubt_markers(world, twin)


def edit_by_hand(world, machine):
    clone = world.any_clone(machine)
    store = machine.store_of(clone)
    rows = world.rows(store)
    facts = [row for row in rows if row["kind"] == "fact"]
    if not facts or machine.is_held(clone):
        return
    fact = world.choose.choice(facts)
    new = world.choose.choice([world.fresh(machine, clone), "[redacted]", None])
    print(f"{machine.name}/{clone or ''}: #{fact['id']} {fact['text']} is edited by hand to {new}")

    def edit(line):
        if new == "[redacted]":
            return f"#{fact['id']} {fact['date']} {new}".encode().ljust(319) + b"\n"
        return line.replace(fact["text"].encode(), new.encode()).rstrip().ljust(319) + b"\n" if new else b""

    log = store / "LOG.txt"
    log.write_bytes(swap(fact["id"], edit)(log.read_bytes()))
    machine.unsynced = [(where, claim) for where, claim in machine.unsynced if machine.store_of(where) != store]
    machine.earlier = {}
    world.hard_to_follow.add(fact["text"])
    if [row["text"] for row in rows].count(fact["text"]) > 1:  # a repeat in other words is a correction
        world.endings[fact["text"]] += bool(new)
        world.rewritten.add(fact["text"])
    world.independent |= world.rewritten & {fact["text"]}
    world.corrected[new] |= world.corrected[fact["text"]]


@contextlib.contextmanager
def full_disk(world, step):
    def strike():
        raise OSError(errno.ENOSPC, "No space left on device")

    with world.monkeypatch.context() as patch:
        sabotage(patch, step, strike)
        yield


def fill_disk(world, machine):
    """One write of a sync or a note fails."""
    clone = world.any_clone(machine)
    text = world.fresh(machine, clone) if world.choose.random() < 0.2 else None
    step = world.choose.randrange(3 if text else world.choose.choice([4, 20]))
    print(f"{machine.name}'s disk is full at write {step}")
    if text:
        with full_disk(world, step):
            result = world.attempt(machine, clone, "note", text)
    else:
        result = attempt_sync(world, machine, clone, full_disk(world, step))
    assert result.status == 0 or re.search("No space|origin has changed", result.err), result.err
    if result.status == 0 and text:
        world.claim(machine, clone, text, STANDS)
    elif result.status == 0:
        acknowledge(world, machine)
