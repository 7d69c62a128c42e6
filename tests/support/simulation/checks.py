"""What must be true in the sync simulation. Nothing here changes a store."""

import collections
import contextlib
import hashlib
import re

from .world import ENDED, ERASED, SHOP, STANDS, TEAM, former_origins, standing_in, texts_in


def fingerprint(date, text):
    return f"{date} {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def check_step(world, machine):
    """No id has moved, and nothing is where it doesn't belong."""
    held = {store for store, _ in machine.changed.values()}
    for space, store in world.stores(machine):
        rows = world.rows(store)
        earlier = machine.earlier.get(store, [])
        assert len(rows) >= len(earlier)
        for old, new in zip(earlier, rows):
            assert new["kind"] == "redacted" or (old["date"], old["text"]) == (new["date"], new["text"])
        if store not in held:
            assert standing_in(rows) - world.may_stand_in(space) == set(), f"a note from elsewhere is in {space}"
    machine.earlier = {store: world.rows(store) for _, store in world.stores(machine)}
    team = texts_in([path.read_text() for path in world.team.glob("team/*/*/*")])
    sent = texts_in([files for _, files in world.copies()]) if world.unsent and not world.through_git else set()
    assert world.unsent & (sent | team) == set(), "a private note was sent"
    assert team - world.may_stand_in(SHOP) == set(), "the team has a note from elsewhere"


def check_redactions(world, machine, left_out):
    """After a machine's sync, no copy in the owner's place has a memory that it knows to be redacted."""
    listed = {}
    for space, store in world.stores(machine):
        with contextlib.suppress(FileNotFoundError):
            listed[space] = set() if store in left_out else set((store / "REDACTED").read_text().splitlines())
    for space, files in world.copies() if listed else []:
        memories = re.findall(r"(?m)^#\d+ (\S+) .*?(<\d+>)", files.get("log-0000.txt", ""))
        left = [memory for memory in memories if fingerprint(*memory) in listed.get(space, ())]
        assert left == [], f"redacted text is left in a copy of {space}"


def check_end(world):
    """Once all syncs are quiet, the machines agree and every claim has come true."""
    standing = check_agreement(world)
    in_place = collections.defaultdict(set)
    for space, files in world.copies():
        in_place[space] |= texts_in(files)
    for claim in world.claims:
        check_claim(world, claim, standing, in_place)


def check_agreement(world):
    """Gives the texts that stand in each space."""

    def view(store):
        return sorted("*" * row["pin"] + row["text"] for row in world.rows(store) if row["stands"])

    views = {space: view(store) for machine in world.own for space, store in world.stores(machine)}
    for machine in world.own:
        stores = dict(world.stores(machine))
        assert len(stores) == len(world.stores(machine)), "an origin has two stores"
        renamed = {origin for _, store in world.stores(machine)[1:] for origin in former_origins(store)}
        assert set(views) - renamed <= set(stores), "a machine lacks a store"
        for space, store in stores.items():
            assert view(store) == views[space], "the owner's machines disagree"
    teams_view = view(world.mate.store_of("shop"))
    for machine in world.machines:
        for _, store in world.stores(machine):
            assert not machine.has_team(store) or view(store) == teams_view, "the team disagrees"
        for clone in (None, *machine.origins):
            assert "No faults." in machine.enter(clone).ok("doctor")
    views[TEAM] = teams_view
    standing = collections.defaultdict(list, {key: [text.lstrip("*") for text in views[key]] for key in views})
    for texts in standing.values():
        assert {text for text in texts if texts.count(text) > 1} <= world.rewritten, "a fact stands twice"
    return standing


def check_claim(world, claim, standing, in_place):
    text = claim.text
    stands = [text in standing[space] for space in claim.spaces]
    # A restored fact whose correction is then redacted is one with its original again, which others may have ended.
    may_be_gone = text in world.redacted or (text in world.rewritten and world.corrected[text] & world.redacted)
    if claim.state == STANDS and world.endings[text] == claim.endings and not may_be_gone:
        assert any(stands), f"{text} was lost"
    elif claim.state == ENDED and text not in world.rewritten | world.revivable:
        assert not all(stands), f"{text} was ended, and stands"
    elif claim.state == ERASED and text not in world.independent:
        assert not all(text in in_place[space] for space in claim.spaces), f"{text} was redacted, and is left"
