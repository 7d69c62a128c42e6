"""Steps with new clones, forks and changed origins."""

from .machine import is_made_public, is_private, recorded
from .syncing import make_private, make_public, sync_inside
from .world import BLOG, ENDED, FORK, SHOP, STANDS, WIKI, space_in, standing_in
from .writing import note


def clone_afresh(world, machine):
    """The first command in a new clone, before any session there, goes to that project's store."""
    world.serial += 1
    around = world.choose.choice(["", "", *(folder + "/" for folder in machine.plain_folders()[:1])])
    clone = f"{around}clone-{world.serial}"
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
    if around and is_private(machine.store_of(around[:-1])):
        store = machine.store_of(clone)
        assert is_private(store) or is_made_public(store), "a clone in a private folder is public"


def use_shop(world, machine):
    """Once all have synced, the fork takes the shop's store. It must ask if any of them is in the team.

    A machine on which the shop is private can't tell the others of its team.
    """
    if world.is_fork_merged:
        return
    for each in [*world.own, *world.own, machine]:
        sync_inside(world, each, "shop")
    shops = {each: each.store_of("shop") for each in world.own}
    is_team_known = any(
        each.has_team(shop) and (each is machine or not is_private(shop)) for each, shop in shops.items()
    )
    words = ["projects", "--use", SHOP]
    if is_private(machine.store_of("shop")):  # or no other machine would learn that the two are one
        make_public(world, machine, "shop")
    if is_private(machine.store_of("second")):
        result = world.attempt(machine, "second", *words, "--yes")
        assert "This project is private" in result.err, "a private fork was merged into a public project"
        make_public(world, machine, "second")
    question = machine.question("second", *words)
    assert question or not is_team_known, "it did not ask"
    world.run(machine, "second", *words, "--yes")
    world.is_fork_merged = True
    world.mix(SHOP, FORK)
    world.renamings.append({SHOP, FORK})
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
    if origin in recorded(store, "was"):  # which holds nothing back, so the renaming is undone at once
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
    if old != new:
        world.renamings.append({old, new})
    if store and machine.has_team(store):
        world.shared.add(new)
    for claim in world.all_claims():
        if old in claim.spaces:
            claim.spaces.add(new)
    world.run(machine, clone, "init", "--project")
