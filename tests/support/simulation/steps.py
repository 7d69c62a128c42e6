"""What happens in the sync simulation. `simulate` draws each step from `events_for`."""

import contextlib
import errno
import os
import random
import re
import shutil
from pathlib import Path

from ..faults import sabotage, swap
from ..formats import asked, nap_words, snapshot
from ..source import memo
from . import checks
from .world import (
    BLOG,
    ENDED,
    ERASED,
    FORK,
    GLOBAL,
    PLAIN,
    SHOP,
    STANDS,
    WIKI,
    Marker,
    former_origins,
    is_private,
    space_in,
    standing_in,
    texts_in,
)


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


def any_clone(world, machine):
    if machine is world.mate:
        return "shop"
    if world.has_many_moves and world.choose.random() < 0.7:  # the two between which notes move
        return world.choose.choice([None, "blog"])
    return world.choose.choice([None, None, "shop", "shop", *machine.origins, *machine.changed, *machine.changed])


# ---- The start and the end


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


# ---- Writing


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


# ---- Syncing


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


# ---- Private projects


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


def end_privacy(world, machine, space, store):
    world.release(store)
    for marker in world.markers:
        if marker.machine is machine and marker.space == space:
            marker.is_sure = False


def obey_markers(world, machine):
    """After a sync, a marker has bound the machine's store of its project. If there is none yet, it stays due."""
    for marker in world.markers_due(machine):
        for space, store in world.stores(machine):
            if space == marker.space:
                assert is_private(store), f"{space} is private on another machine, and not on this one"
                machine.obeyed.add(marker)
                machine.excused.add(marker)


def leave_markers(world, machine):
    """A machine is gone for good. The markers that it has sent stay in the place, and bind its successor too."""
    machine.obeyed.clear()
    machine.excused.clear()
    for marker in world.markers:
        if marker.machine is machine:
            marker.machine = None


def doubt_markers(world, machine):
    """After a machine's files have been replaced, it may take back its markers, or send others."""
    machine.obeyed.clear()
    for marker in world.markers:
        marker.is_sure &= marker.machine is not machine
    for space, store in world.stores(machine):
        if is_private(store):
            world.markers.append(Marker(machine, space))
            world.markers[-1].is_sure = False


# ---- New folders and clones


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


def clone_afresh(world, machine):
    """The first command in a new clone, before any session there, goes to that project's store."""
    world.serial += 1
    clone = f"clone-{world.serial}"
    origin = world.choose.choice([WIKI, WIKI, BLOG])
    if origin in world.mixed or machine.changed:  # the store that it should get is then a matter of renamings
        return
    machine.set_origin(clone, origin)
    command = world.choose.choice(["note", "note", "import", "config"])
    if command == "config" and not any(is_private(store) for space, store in world.stores(machine) if space == origin):
        make_private(world, machine, clone)
    else:
        text = world.new_text(origin)
        (machine.path / clone / "CLAUDE.md").write_text(f"- {text}\n")
        world.run(machine, clone, *(["import", "CLAUDE.md"] if command == "import" else ["note", text]))
        world.claim(machine, clone, text, STANDS)
        if is_private(machine.store_of(clone)):
            world.unsent.add(text)
    assert world.space(machine, clone) == origin, "a first write went to another project's store"


# ---- Forks and changed origins


def use_shop(world, machine):
    """Once all have synced, the fork takes the shop's store. It must ask if any of them is in the team."""
    if world.is_fork_merged:
        return
    for each in [*world.own, *world.own, machine]:
        sync_inside(world, each, "shop")
    words = ["projects", "--use", SHOP]
    command, raw = memo.parse(words)
    world.release(machine.store_of("second"))
    question = memo.dispatch(machine.enter("second").context(), command, raw).question
    assert question or not any(each.has_team(each.store_of("shop")) for each in world.own), "it did not ask"
    world.run(machine, "second", *words, "--yes")
    world.is_fork_merged = True
    world.mix(SHOP, FORK)
    world.belongs[SHOP] |= world.belongs[FORK]
    for claim in world.all_claims():
        claim.spaces = {SHOP if space == FORK else space for space in claim.spaces}
    if not world.rows(machine.store_of("shop")):  # an empty store is not published, so no other machine would learn
        note(world, machine, "shop")
    sync_inside(world, machine, "shop")


def change_origin(world, machine):
    """To a new one or to another machine's. The next time, the owner says what the change meant."""
    if machine.changed:
        settle_origin(world, machine)
        return
    clone = world.choose.choice(["shop", "shop", "blog"])
    world.serial += 1
    store = machine.store_of(clone)
    origins = {each.origins[clone] for each in world.own} - {machine.origins[clone], world.space(machine, clone)}
    origin = world.choose.choice([f"host.example/owner{world.serial}/{clone}", *sorted(origins)])
    print(f"{machine.name}/{clone}: its origin becomes {origin}")
    world.mix(origin, machine.origins[clone], world.space(machine, clone))
    machine.changed[clone] = store, len(world.rows(store))
    machine.set_origin(clone, origin)
    assert machine.store_of(clone) == store, "a clone changed its store unasked"
    if origin in former_origins(store):  # which holds nothing back, so the renaming is undone at once
        del machine.changed[clone]
        accept_origin(world, machine, clone)


def settle_origin(world, machine):
    clone, (store, total) = machine.changed.popitem()
    if world.choose.random() < 0.5:
        accept_origin(world, machine, clone)
        return
    old = space_in((store / "PROJECT").read_text())
    later = world.rows(store)[total:]
    sharers = [each for each in machine.origins if machine.store_of(each) == store]
    world.run(machine, clone, "projects", "--new")
    machine.earlier[store] = machine.earlier.get(store, [])[:total]  # the rest have left blanks behind
    older = {row["text"] for row in world.rows(store)[:total]}
    for where, claim in list(machine.unsynced):
        if where in sharers and claim.state == ENDED and claim.text in older and old not in claim.spaces:
            machine.unsynced.remove((where, claim))  # what was done in another project ends no fact of this one
        elif where in sharers:
            claim.spaces |= {old, machine.origins[clone]}
            if claim.text not in older:
                machine.unsynced[machine.unsynced.index((where, claim))] = clone, claim
    moved = [row for row in later if world.rows(store)[row["id"]]["kind"] == "deleted"]  # not all another clone's
    for text in standing_in(moved):
        world.endings[text] += 1
        world.write_again(machine, clone, text)


def accept_origin(world, machine, clone):
    """All that the old origin had so far may go with it, and so does a team."""
    store = machine.store_of(clone)
    new = machine.origins[clone]
    old = space_in((store / "PROJECT").read_text()) if store else new
    world.belongs[new] |= world.may_stand_in(old)
    if store and machine.has_team(store):
        world.shared.add(new)
    for claim in world.all_claims():
        if old in claim.spaces:
            claim.spaces.add(new)
    world.run(machine, clone, "init", "--project")


# ---- Mishaps


def lose(world, machine, folder):
    """The folder is kept aside, or the next might get its inodes, and the history would depend on the disk."""
    world.serial += 1
    folder.rename(world.root / f"lost-{world.serial}")
    kept = {machine.store: list(machine.origins), machine.installation / "projects": [None]}.get(folder, [])
    machine.unsynced = [(clone, claim) for clone, claim in machine.unsynced if clone in kept]
    machine.earlier = {}


def reinstall(world, machine):
    if world.choose.random() < 0.3:
        print(machine.name, "loses its global store")
        lose(world, machine, machine.store)
        world.run(machine, None, "init")
    else:
        print(machine.name, "is reinstalled")
        lose(world, machine, machine.installation)
        leave_markers(world, machine)
        machine.changed = {}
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
    for clone, origin in twin.origins.items():
        if origin.startswith(PLAIN):  # its pointer is named after its path
            pointer = Path(twin.workspace(clone).markers)
            pointer.with_name(Path(machine.workspace(clone).markers).name).rename(pointer)
    twin.changed, twin.backup = {}, None
    leave_markers(world, twin)
    twin.excused = set(machine.excused)
    doubt_markers(world, twin)


def edit_by_hand(world, machine):
    clone = any_clone(world, machine)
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
    clone = any_clone(world, machine)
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
        acknowledge(world, machine, clone)
