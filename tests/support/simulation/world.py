"""The machines and places of the sync simulation, and its model of them.

- A *text* is a number in angle brackets, such as `<12>`, so that it can be found in any file.
- A *space* is the global memory, an origin or a plain folder's path. The owner's stores of one space should agree.
- A *clone* is a project's folder, in git or not, by its path below the home. None is the home, in no project.
- A *claim* is what a command has promised of a text. It may be lost with its machine until a sync has sent it.
"""

import collections
import json
import os
import random
import re
import shutil
from pathlib import Path

from ..home import Home
from ..source import memo

GLOBAL, SHOP, BLOG = "global", "host.example/team/shop", "host.example/jo/blog"  # a team shares the shop
TEAM, FORK = "team", "host.example/jo/fork"
WIKI = "host.example/jo/wiki"  # which no machine has at first
PLAIN = "folder:~/"  # starts the space of a folder outside git
STANDS, ENDED, ERASED = "stands", "has ended", "is erased"


def texts_in(content):
    return set(re.findall(r"<\d+>", str(content)))


def standing_in(rows):
    return {row["text"] for row in rows if row["stands"]}


def space_in(record):
    """The space that a store's PROJECT or a copy's index names."""
    found = re.search(r"(?m)^origin = (.+)", record)
    return found[1] if found else GLOBAL


def is_private(store):
    return bool(re.search(r"(?m)^AUTO_SYNC = off", (store / "config").read_text()))


def former_origins(store):
    """A clone that has one of these has not changed, as far as its store is concerned."""
    return re.findall(r"(?m)^was = (.+)", (store / "PROJECT").read_text())


class Claim:
    """What a command has acknowledged of a text. It must come true in one of the `spaces`, which a renaming adds to."""

    def __init__(self, text, state, space, endings, dates):
        self.text, self.state, self.spaces, self.endings = text, state, {space}, endings
        self.dates = dates  # under which it was redacted


class Marker:
    """That a machine has made a project private. It binds the others from that machine's next sync on."""

    def __init__(self, machine, space):
        self.machine, self.space = machine, space
        self.is_sent = False
        self.is_sure = True  # until it may have been taken back, or lost


class Machine(Home):
    def __init__(self, path):
        super().__init__(path)
        self.name, self.installation = path.name, path / ".optmem"
        self.origins = {}  # by clone. A plain folder has its space here.
        self.changed = {}  # by clone: its store and that one's size, until the owner has said what the change means
        self.unsynced = []  # claims that only this machine knows of, each with its clone
        self.obeyed = set()  # the markers that have bound it, and may not do so again
        self.excused = set()  # those that may have bound it, and need not do so again
        self.made_private = set()  # the stores that its last sync found to be private, and so kept back
        self.backup = None
        self.excused_at_backup = set()
        self.earlier = {}  # by store: its rows at the last check

    def enter(self, clone):
        """Go into a clone, or with None into no project."""
        self.cwd = self.path / (clone or "")
        return self

    def set_origin(self, clone, origin):
        """This is the least that git takes for a repository, and much quicker to make than by running it."""
        git = self.path / clone / ".git"
        for name in ("objects", "refs"):
            (git / name).mkdir(parents=True, exist_ok=True)
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "config").write_text(f'[remote "origin"]\n\turl = https://{origin}.git\n')
        self.origins[clone] = origin

    def add_folder(self, clone):
        (self.path / clone).mkdir(parents=True, exist_ok=True)
        self.origins[clone] = PLAIN + clone

    def workspace(self, clone):
        if self.origins[clone].startswith(PLAIN):
            return memo.PlainFolder(self.context(), str(self.path / clone))
        return memo.Repository(str(self.path / clone / ".git"))

    def store_of(self, clone):
        """None if the clone has no store."""
        if clone is None:
            return self.store
        workspace = self.workspace(clone)
        folder = Path(memo.pointed_folder(self.context(), workspace)) if workspace.store_key() else None
        return folder if folder and folder.exists() else None

    def held(self):
        return {store for store, _ in self.changed.values()}

    def is_held(self, clone):
        """Whether the origin of this clone, or of another that shares its store, has changed."""
        return self.store_of(clone) in self.held()

    def has_team(self, store):
        return (self.installation / "sync" / f"team-{store.name}" / "state.json").exists()


class World:
    def __init__(self, root, seed, monkeypatch, through_git=False, has_forks=False, has_many_moves=False):
        """In a world with forks, the owner runs `projects --use`, and no origin changes."""
        self.has_forks, self.is_fork_merged = has_forks, False
        self.root, self.seed, self.monkeypatch = root, seed, monkeypatch
        self.through_git, self.has_many_moves = through_git, has_many_moves
        self.place, self.team = root / "place", root / "team"
        self.own = [Machine(root / name) for name in ("desktop", "laptop", "server")]
        self.mate = Machine(root / "teammate")
        self.machines = [*self.own, self.mate]
        self.choose = random.Random(seed)
        self.serial, self.day = 0, 1
        self.claims = []  # those that a sync has acknowledged too
        self.belongs = collections.defaultdict(set)  # by space: the texts that were written or brought there
        self.shared = {SHOP}  # the spaces that the owner has shared with the team
        self.endings = collections.Counter()  # by text: how often a command has ended it
        self.corrected = collections.defaultdict(set)  # by text: those that it was written to replace
        self.redacted = set()
        self.markers = []
        self.mixed = set()  # spaces that were renamed, split or joined, which may spread a setting or renew a marker
        self.rewritten = set()  # texts that were written more than once, or whose records were edited by hand
        self.independent = set()  # those of them that came back otherwise than by `restore`
        self.unsent = set()  # texts of private stores, inside which no sync has been typed since
        self.last_to_sync = None  # a machine to which nothing has happened since then but its own writing
        self.revivable = set()  # texts whose correction was redacted
        self.known_rows = {}  # by log
        monkeypatch.setattr(memo, "start_job_if_due", lambda *args, **options: None)  # it would race with the steps
        # The names of stores and machines decide the order of merges, so they too come from the seed.
        names = random.Random(seed)
        monkeypatch.setattr(os, "urandom", names.randbytes)
        monkeypatch.setattr(memo, "machine_traits", lambda: [f"host{names.randrange(10**6):06}"])

    # -- Running commands

    def attempt(self, machine, clone, *words):
        machine.today = f"2026-03-{self.day:02}"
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
        if clone is None:
            return GLOBAL
        if clone in machine.changed:
            return machine.origins[clone]
        return self.space_of((machine.store_of(clone) / "PROJECT").read_text())

    def space_of(self, record):
        space = space_in(record)
        return SHOP if space == FORK and self.is_fork_merged else space

    def stores(self, machine):
        """Each store's space and folder."""
        records = sorted(machine.installation.glob("projects/*/PROJECT"))
        return [(GLOBAL, machine.store), *((self.space_of(record.read_text()), record.parent) for record in records)]

    def copies(self):
        """The files of each copy in the owner's place, with its space."""
        folder = self.place
        if self.through_git:
            folder = self.root / "checkout"
            shutil.rmtree(folder, ignore_errors=True)
            self.mate.git("clone", self.place, folder)
        for copy in filter(Path.is_dir, folder.glob("machines/*/*")):
            files = {path.name: path.read_text() for path in copy.iterdir()}
            yield GLOBAL if copy.name == GLOBAL else self.space_of(files.get("index.txt", "origin = unknown")), files

    def texts_in_place(self):
        """By space."""
        texts = collections.defaultdict(set)
        for space, files in self.copies():
            texts[space] |= texts_in(files)
        return texts

    # -- The model

    def may_stand_in(self, space):
        return set().union(*(self.belongs[each] for each in (self.shared if space in self.shared else [space])))

    def all_claims(self):
        return [*self.claims, *(claim for machine in self.machines for _, claim in machine.unsynced)]

    def new_text(self, space):
        self.serial += 1
        self.belongs[space].add(f"<{self.serial}>")
        return f"<{self.serial}>"

    def fresh(self, machine, clone):
        """A new text, about to be written in a clone."""
        text = self.new_text(self.space(machine, clone))
        if clone and is_private(machine.store_of(clone)):
            self.unsent.add(text)
        return text

    def claim(self, machine, clone, text, state, dates=()):
        """What a teammate writes is owed to the team, which none of the owner's machines need be in."""
        space = TEAM if machine is self.mate else self.space(machine, clone)
        machine.unsynced.append((clone, Claim(text, state, space, self.endings[text], dates)))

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

    def markers_due(self, machine):
        """Those that a machine must obey at its next sync, if it has their project."""
        sent = [marker for marker in self.markers if marker.is_sent and marker.is_sure]
        return [] if machine is self.mate else [marker for marker in sent if marker not in machine.excused]

    def mix(self, *spaces):
        self.mixed.update(spaces)
        for marker in self.markers:
            marker.is_sure &= marker.space not in spaces
