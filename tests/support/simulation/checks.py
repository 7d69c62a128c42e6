"""What must be true in the sync simulation. Nothing here changes a store."""

import collections

from .machine import digest, fingerprint, fingerprints_in, is_private, recorded
from .markers import is_due
from .world import ENDED, ERASED, SHOP, STANDS, TEAM, dated_texts_in, standing_in, texts_in

# ---- After each step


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
        erased = {(row["date"], row["text"]) for row in erased_since(earlier, rows)}
        check_erasures(world, space, erased | {(line[:10], world.texts[line[11:]]) for line in fingerprints_in(store)})
    machine.earlier = {store: world.rows(store) for _, store in world.stores(machine)}
    team = texts_in(list(world.team_files().values()))
    assert team - world.may_stand_in(SHOP) == set(), "the team has a note from elsewhere"
    world.unsent -= team  # a private project may have a team, in which the owner's other machines may be
    if world.unsent and not world.through_git:
        assert world.unsent & texts_in([files for _, files in world.copies().values()]) == set(), (
            "a private note was sent"
        )


def erased_since(earlier, rows):
    """The rows that have been erased, as they were."""
    return [old for old, new in zip(earlier, rows) if old["kind"] == "fact" and new["kind"] == "redacted"]


def check_erasures(world, space, notes):
    """No note is erased or refused unless `redact` has named it, or a note that it was moved from or to."""
    for date, text in notes:
        assert world.may_be_erased(space, text, date), (
            f"{text} of {date} is erased in {space}, where nobody redacted it"
        )


# ---- After a redaction


def dated_texts(world, *stores):
    """Every note that some stores hold, whether or not it stands."""
    return {(row["date"], row["text"]) for store in stores for row in world.rows(store)}


def check_typed_redaction(machine, clone, erased, messages):
    """Another store loses only a note with a date that a second store has lost too. The `messages` name every one."""
    for store, rows in ((store, rows) for store, rows in erased.items() if rows):
        elsewhere = {row["date"] for other in erased if other != store for row in erased[other]}
        assert store == machine.store_of(clone) or elsewhere & {row["date"] for row in rows}, "redact went too far"
        prefix = "g" if clone and store == machine.store else ""
        title = "the global memory" if store == machine.store else f"the project {recorded(store, 'name')[0]}"
        team = " (shared with a team)" if machine.has_team(store) else ""
        name = ", ".join(f"#{prefix}{row['id']}" for row in rows) + f" of {title}{team}"
        assert [message for message in messages if name not in message] == [], f"redact did not name {name}"


def check_erased_here(world, machine, text, dates):
    """A typed redaction reaches all of a machine's stores at once, with their summaries, caches and backups."""
    left = {date for date, other in dated_texts(world, machine.store, *machine.project_stores()) if other == text}
    assert left & dates == set(), f"{text} was redacted, and another store here has it"
    if not left:
        files = [path for path in machine.installation.rglob("*") if path.is_file() and "clone" not in path.parts]
        assert [path for path in files if text.encode() in path.read_bytes()] == [], f"{text} is left in a file"


# ---- After a sync


def check_nothing_private_sent(world, machine, before):
    """Only a public store has given the place a text, or the fingerprint of one that it never held."""
    kept_back = {store for store in machine.project_stores() if is_private(store) or is_due(world, machine, store)}
    public = {space for space, store in world.stores(machine) if store not in kept_back}
    known = {fingerprint(*note) for _, files in before.values() for note in dated_texts_in(files)}
    known.update(line for _, files in before.values() for line in files.get("redacted.txt", "").splitlines())
    for copy, (space, files) in world.copies().items():
        old = before.get(copy, (space, {}))[1]
        if files != old and space not in public and is_whole(files):
            published = texts_in([old, *(each for other, each in before.values() if other in world.same_memory(space))])
            assert texts_in(files) <= published, f"{space} is private, and was published"
            assert set(files.get("redacted.txt", "").splitlines()) <= known, (
                f"a fingerprint has left the private {space}"
            )


def check_nothing_withdrawn(world, before):
    """A copy is removed only once another has all its notes, even if no machine will publish them again."""
    gone = texts_in(list(before.values())) - texts_in(list(world.copies().values()))
    assert gone - set(world.redacted) == set(), "a note has left the place"


def is_whole(files):
    """Nobody may take in or remove a copy that is half written."""
    index = files.get("index.txt", "")
    return "end = " in index and all(digest(files[name]) in index for name in files if name.startswith("log-"))


def check_redactions_here(world, machine):
    """No store has a note that it knows to be redacted."""
    for space, store in world.stores(machine):
        left = [note for note in dated_texts(world, store) if fingerprint(*note) in fingerprints_in(store)]
        assert left == [], f"redacted text is left in {space} on {machine.name}"


def check_redactions_in_place(world, machine):
    """No copy in the owner's place has a note that the machine's store knows to be redacted, even a private store."""
    listed = {space: fingerprints_in(store) for space, store in world.stores(machine) if store not in machine.held()}
    for space, files in world.copies().values() if any(listed.values()) else []:
        left = [note for note in dated_texts_in(files) if fingerprint(*note) in listed.get(space, ())]
        assert left == [] or not is_whole(files), f"redacted text is left in a copy of {space}"


# ---- At the end


def check_end(world):
    """Once all syncs are quiet, the machines agree and every claim has come true."""
    standing = check_agreement(world)
    kept = collections.defaultdict(set)  # by space: the notes that a store or a copy holds
    heirs = {}  # by each path of a renamed folder: the space that its store goes by
    for machine in world.own:
        for space, store in world.stores(machine):
            kept[space] |= dated_texts(world, store)
            heirs.update(dict.fromkeys(world.spaces_of(store), space))
    kept[TEAM] = dated_texts(world, world.mate.store_of("shop"))
    stranded = set()
    for space, files in world.copies().values():
        kept[space] |= dated_texts_in(files)
        if not is_whole(files):  # its machine was lost before it could mend it, so every sync skips it
            stranded |= texts_in(files)
    for claim in (claim for claim in world.claims if claim.text not in stranded):
        claim.spaces = {heirs.get(space, space) for space in claim.spaces}
        check_claim(world, claim, standing, kept)
        if claim.state == ERASED and TEAM not in claim.spaces:
            check_moved_copies(world, claim, kept)


def check_moved_copies(world, claim, kept):
    """A redaction follows a move between two stores, unless a third has had the text too."""
    holders = {space for space, texts in world.belongs.items() if claim.text in texts}
    is_plain_move = len(holders) == 2 and holders in world.moves[claim.text] and claim.spaces <= holders
    if is_plain_move and claim.text not in world.hard_to_follow:
        left = {(date, claim.text) for date in claim.dates} & set().union(*(kept[space] for space in holders))
        assert left == set(), f"{claim.text} was redacted, and its moved copy is left"


def check_agreement(world):
    """Gives the texts that stand in each space."""

    def view(store):
        return sorted("*" * row["pin"] + row["text"] for row in world.rows(store) if row["stands"])

    views = {space: view(store) for machine in world.own for space, store in world.stores(machine)}
    with_notes = {space for machine in world.own for space, store in world.stores(machine) if world.rows(store)}
    for machine in world.own:
        stores = dict(world.stores(machine))
        assert len(stores) == len(world.stores(machine)), "an origin has two stores"
        renamed = {origin for _, store in world.stores(machine)[1:] for origin in recorded(store, "was")}
        assert with_notes - renamed <= set(stores), "a machine lacks a store"
        for space, store in stores.items():
            assert view(store) == views[space], "the owner's machines disagree"
    teams_view = view(world.mate.store_of("shop"))
    for machine in world.machines:
        for _, store in world.stores(machine):
            is_in_team = machine.has_team(store) and store in map(machine.store_of, machine.origins)
            assert not is_in_team or view(store) == teams_view, "the team disagrees"
        for clone in (None, *machine.origins):
            assert "No faults." in machine.enter(clone).ok("doctor")
    views[TEAM] = teams_view
    standing = collections.defaultdict(list, {key: [text.lstrip("*") for text in views[key]] for key in views})
    for texts in standing.values():
        assert {text for text in texts if texts.count(text) > 1} <= world.rewritten, "a fact stands twice"
    return standing


def check_claim(world, claim, standing, kept):
    text = claim.text
    stands = [text in standing[space] for space in claim.spaces]
    # A restored fact whose correction is then redacted is one with its original again, which others may have ended.
    may_be_gone = text in world.rewritten and not world.corrected[text].isdisjoint(world.redacted)
    may_be_gone |= any(world.may_be_erased(space, text) for space in claim.spaces)
    if claim.state == STANDS and world.endings[text] == claim.endings and not may_be_gone:
        assert any(stands), f"{text} was lost"
    elif claim.state == ENDED and text not in world.rewritten | world.revivable:
        assert not all(stands), f"{text} was ended, and stands"
    elif claim.state == ERASED:
        dated = ({date for date, other in kept[space] if other == text} for space in claim.spaces)
        left = (dates & claim.dates if text in world.independent else dates for dates in dated)
        assert not all(left), f"{text} was redacted, and is left"
