"""What must be true in the sync simulation. Nothing here changes a store."""

import collections
import hashlib
import re

from .world import ENDED, ERASED, SHOP, STANDS, TEAM, former_origins, is_private, standing_in, texts_in


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fingerprint(date, text):
    return f"{date} {digest(text)}"


def fingerprints_in(store):
    path = store / "REDACTED"
    return set(path.read_text().splitlines()) if path.exists() else set()


def check_step(world, machine):
    """No id has moved, and nothing is where it doesn't belong."""
    for space, store in world.stores(machine):
        rows = world.rows(store)
        earlier = machine.earlier.get(store, [])
        assert len(rows) >= len(earlier)
        for old, new in zip(earlier, rows):
            assert new["kind"] == "redacted" or (old["date"], old["text"]) == (new["date"], new["text"])
        if store not in machine.held():
            assert standing_in(rows) - world.may_stand_in(space) == set(), f"a note from elsewhere is in {space}"
    machine.earlier = {store: world.rows(store) for _, store in world.stores(machine)}
    team = texts_in([path.read_text() for path in world.team.glob("team/*/*/*")])
    sent = texts_in([files for _, files in world.copies()]) if world.unsent and not world.through_git else set()
    assert world.unsent & (sent | team) == set(), "a private note was sent"
    assert team - world.may_stand_in(SHOP) == set(), "the team has a note from elsewhere"


def check_nothing_sent(world, published):
    """The place has gained no text in these spaces, which are given with the texts that it had."""
    now = world.texts_in_place() if published else {}
    for space, texts in published.items():
        assert now[space] <= texts, f"{space} is private on another machine, and was published"


def check_markers_bind_once(world, machine, public):
    """A store that was `public` before a sync is private after it only for a marker that is new to the machine."""
    for space, store in world.stores(machine):
        if store in public and is_private(store) and space not in world.mixed:
            markers = {marker for marker in world.markers if marker.space == space}
            assert markers - machine.obeyed, f"{space} became private with no new marker"


def dated_texts(world, machine):
    """Every note that a machine's stores hold, whether or not it stands."""
    return {(row["date"], row["text"]) for _, store in world.stores(machine) for row in world.rows(store)}


def check_erased_here(world, machine, text, dates):
    """A redaction reaches all of a machine's stores at once, with their summaries, caches and backups."""
    left = {date for date, other in dated_texts(world, machine) if other == text}
    assert left & dates == set(), f"{text} was redacted, and another store here has it"
    if not left:
        files = [path for path in machine.installation.rglob("*") if path.is_file() and "clone" not in path.parts]
        assert [path for path in files if text.encode() in path.read_bytes()] == [], f"{text} is left in a file"


def check_redactions_here(world, machine):
    """After a sync, none of a machine's stores has a note that one of them knows to be redacted."""
    listed = set().union(*(fingerprints_in(store) for _, store in world.stores(machine)))
    left = [note for note in dated_texts(world, machine) if fingerprint(*note) in listed]
    assert left == [], f"redacted text is left on {machine.name}: {left}"


def check_redactions_in_place(world, machine, left_out):
    """After a machine's sync, no copy in the owner's place has a memory that it knows to be redacted."""
    listed = {space: fingerprints_in(store) for space, store in world.stores(machine) if store not in left_out}
    for space, files in world.copies() if any(listed.values()) else []:
        log = files.get("log-0000.txt", "")
        if digest(log) not in files.get("index.txt", ""):  # half written, so nobody may take it in or remove it
            continue
        memories = re.findall(r"(?m)^#\d+ (\S+) .*?(<\d+>)", log)
        left = [memory for memory in memories if fingerprint(*memory) in listed.get(space, ())]
        assert left == [], f"redacted text is left in a copy of {space}"


def check_end(world):
    """Once all syncs are quiet, the machines agree and every claim has come true."""
    standing = check_agreement(world)
    in_place = world.texts_in_place()
    kept = set().union(*(dated_texts(world, machine) for machine in world.own))
    for claim in world.claims:
        check_claim(world, claim, standing, in_place)
        if TEAM not in claim.spaces:
            assert not any((date, claim.text) in kept for date in claim.dates), f"an owner's store has {claim.text}"


def check_agreement(world):
    """Gives the texts that stand in each space."""

    def view(store):
        return sorted("*" * row["pin"] + row["text"] for row in world.rows(store) if row["stands"])

    views = {space: view(store) for machine in world.own for space, store in world.stores(machine)}
    with_notes = {space for machine in world.own for space, store in world.stores(machine) if world.rows(store)}
    for machine in world.own:
        stores = dict(world.stores(machine))
        assert len(stores) == len(world.stores(machine)), "an origin has two stores"
        renamed = {origin for _, store in world.stores(machine)[1:] for origin in former_origins(store)}
        assert with_notes - renamed <= set(stores), "a machine lacks a store"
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
