"""The machines and places of the sync simulation, and its model of them."""

import collections
import json
import os
import random
import re
import shutil
from pathlib import Path

from ..home import Home
from ..source import memo
from .machine import PLAIN, Machine, digest, is_private, recorded

GLOBAL, SHOP, BLOG = "global", "host.example/team/shop", "host.example/jo/blog"  # a team shares the shop
TEAM, FORK = "team", "host.example/jo/fork"
WIKI = "host.example/jo/wiki"  # which no machine has at first
STANDS, ENDED, ERASED = "stands", "has ended", "is erased"


def texts_in(content):
    return set(re.findall(r"<\d+>", str(content)))


def standing_in(rows):
    return {row["text"] for row in rows if row["stands"]}


def space_in(record):
    """The space that a store's PROJECT or a copy's index names. A renamed folder goes by its earliest path."""
    origins = re.findall(r"(?m)^origin(?:-\d+)? = (.+)", record) or [GLOBAL]
    return min(origins) if origins[0].startswith(PLAIN) else origins[0]


def dated_texts_in(files):
    """The notes of a copy."""
    return set(re.findall(r"(?m)^#\d+ (\S+) .*?(<\d+>)", files.get("log-0000.txt", "")))


def reached_from(space, links):
    """A space and all that a chain of `links` leads to. Each link is a set of spaces."""
    reached = {space}
    while more := set().union(*(link for link in links if link & reached)) - reached:
        reached |= more
    return reached


class Claim:
    """What a command has acknowledged of a text. It must come true in one of the `spaces`, which a renaming adds to."""

    def __init__(self, text, state, space, endings, dates):
        self.text, self.state, self.spaces, self.endings = text, state, {space}, endings
        self.dates = dates  # under which it was redacted


class World:
    def __init__(
        self, root, seed, monkeypatch, through_git=False, has_forks=False, has_many_moves=False, has_many_folders=False
    ):
        """In a world with forks, the owner runs `projects --use`, and no origin changes."""
        self.has_forks, self.is_fork_merged = has_forks, False
        self.root, self.seed, self.monkeypatch = root, seed, monkeypatch
        self.through_git, self.has_many_moves = through_git, has_many_moves
        self.has_many_folders = has_many_folders
        self.place, self.team = root / "place", root / "team"
        self.own = [Machine(root / name) for name in ("desktop", "laptop", "server")]
        self.mate = Machine(root / "teammate")
        self.machines = [*self.own, self.mate]
        self.choose = random.Random(seed)
        self.serial, self.day = 0, 1
        self.claims = []  # those that a sync has acknowledged too
        self.belongs = collections.defaultdict(set)  # by space: the texts that were written or brought there
        self.shared = {SHOP, TEAM}  # the spaces that the owner has shared with the team
        self.endings = collections.Counter()  # by text: how often a command has ended it
        self.corrected = collections.defaultdict(set)  # by text: those that it was written to replace
        self.redacted = collections.defaultdict(set)  # by text: each space and date under which `redact` named it
        self.moves = collections.defaultdict(list)  # by text: the two spaces of each of its moves
        self.repeated = set()  # texts that were pinned, unpinned or confirmed, and so have copies under other dates
        self.renamings = []  # pairs of spaces that one store has had, one after the other
        self.joined_folders = []  # pairs of plain folders' spaces, which `projects --use` has made one
        self.texts = {}  # by digest
        self.markers = []
        self.mixed = set()  # spaces that were renamed, split or joined, which may spread a setting or renew a marker
        self.rewritten = set()  # texts that were written more than once, or whose records were edited by hand
        self.hard_to_follow = set()  # texts whose moves may have left too little for a redaction to follow
        self.independent = set()  # those of them that came back otherwise than by `restore`
        self.unsent = set()  # texts that were written in stores which have been private ever since
        self.last_to_sync = None  # a machine to which nothing has happened since then but its own writing
        self.last_had_team = False  # whether that sync was with the team too
        self.revivable = set()  # texts whose correction was redacted
        self.known_rows = {}  # by log
        monkeypatch.setattr(memo, "start_job_if_due", lambda *args, **options: None)  # it would race with the steps
        # The names of stores and machines decide the order of merges, so they too come from the seed.
        names = random.Random(seed)
        monkeypatch.setattr(os, "urandom", names.randbytes)
        monkeypatch.setattr(memo, "machine_traits", lambda: [f"host{names.randrange(10**6):06}"])

    # -- Running commands

    def today(self):
        return f"2026-03-{self.day:02}"

    def any_clone(self, machine):
        if machine is self.mate:
            return "shop"
        if self.has_many_moves and self.choose.random() < 0.7:  # the two between which notes move
            return self.choose.choice([None, "blog"])
        return self.choose.choice([None, None, "shop", "shop", *machine.origins, *machine.changed, *machine.changed])

    def attempt(self, machine, clone, *words):
        machine.today = self.today()
        result = machine.enter(clone)(*words)
        print(f"{machine.today} {machine.name}/{clone or ''}:", *words, result.err if result.status else "")
        return result

    def run(self, machine, clone, *words):
        result = self.attempt(machine, clone, *words)
        assert result.status == 0, result.err
        return result.out

    # -- Looking at the stores and the place

    def rows(self, store):
        """Read from a copy of the log, so that looking repairs nothing."""
        log = (store / "LOG.txt").read_bytes()
        if log not in self.known_rows:
            reader = Home(self.root / "reader", self.root / "reader" / str(len(self.known_rows)))
            reader.store.mkdir()
            reader.log.write_bytes(log)
            self.known_rows[log] = json.loads(reader.ok("show", "--all", "--json"))
        return self.known_rows[log]

    def space(self, machine, clone):
        """Also takes a store in place of a clone."""
        if clone in (None, machine.store):
            return GLOBAL
        if clone in machine.changed:
            return machine.origins[clone]
        return self.space_of((machine.store_of(clone) / "PROJECT").read_text())

    def space_of(self, record):
        space = space_in(record)
        return SHOP if space == FORK and self.is_fork_merged else space

    def stores(self, machine):
        """Each store's space and folder."""
        projects = [(self.space_of((store / "PROJECT").read_text()), store) for store in machine.project_stores()]
        return [(GLOBAL, machine.store), *projects]

    def spaces_of(self, store):
        """All that a project's store pairs with."""
        return {self.space_of(f"origin = {origin}") for origin in recorded(store, "origin")}

    def copies(self):
        """The space and the files of each copy in the owner's place, by the copy's folder."""
        folder = self.place
        if self.through_git:
            folder = self.root / "checkout"
            shutil.rmtree(folder, ignore_errors=True)
            self.mate.git("clone", self.place, folder)
        copies = {}
        for copy in filter(Path.is_dir, folder.glob("machines/*/*")):
            files = {path.name: path.read_text() for path in copy.iterdir()}
            index = files.get("index.txt", "origin = unknown")
            copies[copy] = GLOBAL if copy.name == GLOBAL else self.space_of(index), files
        return copies

    def team_files(self):
        return {path: path.read_text() for path in self.team.glob("team/*/*/*")}

    # -- The model

    def may_stand_in(self, space):
        return set().union(*(self.belongs[each] for each in reached_from(space, [self.shared, *self.joined_folders])))

    def same_memory(self, space):
        """The spaces whose stores are, or once were, copies of one another."""
        return reached_from(space, [self.shared, *self.joined_folders, *self.renamings])

    def may_be_erased(self, space, text, date=None):
        """Whether `redact` has named this note, one of its copies, or a note that it was moved from or to."""
        links = [self.shared, *self.joined_folders, *self.renamings, *self.moves[text]]
        dates = {named for where, named in self.redacted.get(text, ()) if where in reached_from(space, links)}
        may_have_copies = text in self.repeated or self.endings[text] or self.corrected[text]
        return bool(dates) and (date is None or date in dates or bool(may_have_copies))

    def all_claims(self):
        return [*self.claims, *(claim for machine in self.machines for _, claim in machine.unsynced)]

    def new_text(self, space):
        self.serial += 1
        self.belongs[space].add(f"<{self.serial}>")
        self.texts[digest(f"<{self.serial}>")] = f"<{self.serial}>"
        return f"<{self.serial}>"

    def fresh(self, machine, clone):
        """A new text, about to be written in a clone."""
        text = self.new_text(self.space(machine, clone))
        if clone and is_private(machine.store_of(clone)):
            self.unsent.add(text)
        return text

    def claim(self, machine, where, text, state, dates=()):
        """What a teammate writes is owed to the team, which none of the owner's machines need be in."""
        space = TEAM if machine is self.mate else self.space(machine, where)
        machine.unsynced.append((where, Claim(text, state, space, self.endings[text], dates)))

    def end(self, machine, clone, text):
        self.endings[text] += 1
        self.claim(machine, clone, text, ENDED)

    def write_again(self, machine, clone, text, is_restored=False):
        """Words that come back are owed only if they have ended once, as more may be another machine's doing."""
        if not is_restored:
            self.independent.add(text)
        self.belongs[self.space(machine, clone)].add(text)
        if self.endings[text] == 1 and text not in self.rewritten:
            self.claim(machine, clone, text, STANDS)
        self.rewritten.add(text)

    def release(self, store):
        """From now on, a private store's notes may reach the place."""
        self.unsent -= texts_in(self.rows(store))

    def mix(self, *spaces):
        self.mixed.update(spaces)
        for marker in self.markers:
            marker.is_sure &= marker.spaces.isdisjoint(spaces)
