"""Steps in folders outside git, which may be renamed or become repositories."""

from .machine import is_beneath, is_private, recorded
from .markers import add_marker
from .origins import accept_origin
from .syncing import make_private, make_public
from .world import GLOBAL, STANDS, texts_in
from .writing import note

FOLDERS = ["notes", "notes", "notes/old", "work", "work/notes"]  # some are inside others, and two have one name


def open_folder(world, machine):
    """A session starts outside git. Sometimes the owner makes the folder private before that."""
    clone = world.choose.choice([*FOLDERS, *(f"{folder}/old" for folder in machine.plain_folders()[:1])])
    if any(machine.is_repository(each) and is_beneath(clone + "/", each) for each in machine.origins):
        return
    machine.add_folder(clone)
    for path in (path for path in machine.vanished if is_beneath(clone + "/", path)):  # which is there again
        machine.missing.pop(path, None)
        machine.settled.discard(path)
    if world.choose.random() < 0.2 and not machine.store_of(clone):
        make_private(world, machine, clone)
    start_session(world, machine, clone)
    note(world, machine, clone)


def start_session(world, machine, clone):
    print(f"{machine.name}/{clone}: a session starts")
    known = machine.project_stores()
    world.serial += 1
    past = machine.enter(clone).event(source="startup", session_id=f"session-{world.serial}")
    store = machine.store_of(clone)
    space = machine.origins[clone]
    assert space in recorded(store, "origin") + recorded(store, "was"), "a session got another project's store"
    assert texts_in(past) <= world.may_stand_in(space) | world.belongs[GLOBAL], "a session saw another project's note"
    if store not in known:
        check_starting_privacy(machine, clone, past)


def check_starting_privacy(machine, clone, past):
    """A new store is private beneath a private folder, or while one is missing, and for no other reason."""
    store = machine.store_of(clone)
    around = [machine.store_of(folder) for folder in machine.plain_folders() if is_beneath(clone, folder)]
    missing = map(machine.store_of, machine.missing.values())
    if any(map(is_private, filter(None, [*around, *missing]))):
        assert is_private(store), "a new store is public, though a private folder is around it or missing"
        assert "private" in past, "the start did not say that the project is private"
    elif machine.vanished <= machine.settled and not machine.lies_in_private_folder(store):
        assert not is_private(store), "a new store is private for no reason"


def init_git(world, machine):
    """The folder keeps its store. The plain folders beneath it are now part of the repository."""
    if not machine.plain_folders():
        open_folder(world, machine)
        return
    clone = world.choose.choice(machine.plain_folders())
    store = machine.store_of(clone)
    stores = machine.project_stores()
    was_private = any(
        is_private(machine.store_of(each)) for each in machine.plain_folders() if is_beneath(each + "/", clone)
    )
    print(f"{machine.name}/{clone}: git init")
    for folder in (each for each in machine.plain_folders() if is_beneath(each, clone)):
        machine.drop(folder)
    machine.git_init(clone)
    if world.choose.random() < 0.5:
        start_session(world, machine, clone)
    note(world, machine, clone)
    assert machine.store_of(clone) == store, "git init gave a folder another store"
    assert set(machine.project_stores()) <= set(stores), "git init made a second store"
    assert is_private(store) or not was_private, "git init made a private folder public"
    if was_private:
        add_marker(world, machine, store, is_sure=False)


def add_remote(world, machine):
    """A repository that was a plain folder gets its first origin, and from then on pairs by that alone."""
    clones = machine.repositories_without_origin()
    if not clones:
        init_git(world, machine)
        return
    clone = world.choose.choice(clones)
    store = machine.store_of(clone)
    world.serial += 1
    origin = f"host.example/jo/started{world.serial}"
    print(f"{machine.name}/{clone}: its origin becomes {origin}")
    world.mix(origin, *world.spaces_of(store))
    machine.set_origin(clone, origin)
    accept_origin(world, machine, clone)
    assert recorded(store, "origin") == [origin], "a repository with an origin still pairs by its path"


def rename_folder(world, machine):
    """A repository takes its store along. A plain folder gets another, until the owner runs `projects --use`."""
    clones = [*machine.plain_folders(), *machine.repositories_without_origin()]
    if not clones:
        open_folder(world, machine)
        return
    old = world.choose.choice(clones)
    new = old + "2"  # so that machines may choose the same name, and a folder's earliest path sorts first
    if (machine.path / new).exists() or any(is_beneath(clone, old) for clone in machine.changed):
        return
    print(f"{machine.name}/{old}: is renamed to {new}")
    store = machine.store_of(old)
    for clone in [each for each in machine.origins if is_beneath(each + "/", old)]:
        if machine.is_repository(clone):
            machine.origins[new + clone.removeprefix(old)] = machine.origins[clone]
        else:
            machine.missing[clone] = machine.store_of(clone)
            machine.settled.discard(clone)
        machine.vanished.add(clone)
        machine.drop(clone)
    (machine.path / old).rename(machine.path / new)
    for clone in (each for each in machine.origins if is_beneath(each + "/", new)):  # the repositories that have moved
        start_session(world, machine, clone)
    if machine.is_repository(new):
        assert machine.store_of(new) == store, "a repository lost its store by a renaming"
        return
    machine.add_folder(new)
    machine.missing.pop(new, None)
    machine.settled.discard(new)
    if is_private(store) and "/" not in new and world.choose.random() < 0.3:
        note_before_session(world, machine, new)
    start_session(world, machine, new)
    note(world, machine, new)
    if world.choose.random() < 0.6:
        settle_folder(world, machine)


def note_before_session(world, machine, clone):
    """The session that has renamed a private folder goes on there. Its note must not go to the global store."""
    known = machine.project_stores()
    text = world.new_text(machine.origins[clone])
    world.run(machine, clone, "note", text)
    store = machine.store_of(clone)
    assert store, "a note in a renamed private folder went to the global store"
    assert store in known or is_private(store), "a renamed private folder got a public store"
    world.claim(machine, clone, text, STANDS)


def settle_folder(world, machine):
    """The owner says that a renamed folder is the missing one, or that it is not private."""
    renamed = [old for old in machine.missing if old + "2" in machine.plain_folders()]
    if not renamed:
        rename_folder(world, machine)
    elif is_private(machine.store_of(renamed[-1] + "2")) and world.choose.random() < 0.3:
        make_public(world, machine, renamed[-1] + "2")
    else:
        use_old_store(world, machine, renamed[-1])


def use_old_store(world, machine, old):
    new = old + "2"
    own = machine.store_of(new)
    target = machine.store_of(machine.missing[old])
    if is_private(own) and not is_private(target):
        result = world.attempt(machine, new, "projects", "--use", target.name)
        assert "This project is private" in result.err, "a private store was merged into a public one"
        return
    spaces = world.spaces_of(own)
    texts = texts_in([world.rows(own), world.rows(target)])
    world.run(machine, new, "projects", "--use", target.name)
    assert machine.store_of(new) == target
    assert texts_in(world.rows(target)) >= texts - set(world.redacted), "a note was lost by projects --use"
    world.mix(*spaces)
    world.mixed |= world.spaces_of(target)
    world.joined_folders.append(world.spaces_of(target))
    del machine.missing[old]
    if is_private(target):
        machine.settled.add(old)
    note(world, machine, new)
