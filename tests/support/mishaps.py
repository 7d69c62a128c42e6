"""An owner's three machines and a teammate's, all that befalls them, and a model of what must be true afterwards.

Every text is a number in angle brackets. A *space* is the global memory or an origin: the stores that should agree.
Each step is printed, so that a failure shows its history.
"""

import collections
import contextlib
import errno
import hashlib
import json
import os
import random
import re
import shutil
from pathlib import Path

from .faults import sabotage, swap
from .formats import asked, nap_words, snapshot
from .home import Home
from .source import memo

GLOBAL, SHOP, BLOG = "global", "host.example/team/shop", "host.example/jo/blog"  # a team shares the shop
TEAM, FORK = "team", "host.example/jo/fork"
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


def fingerprint(date, text):
    return f"{date} {hashlib.sha256(text.encode()).hexdigest()[:16]}"


class Claim:
    """What a command has acknowledged of a text. It must come true in one of the `spaces`, which a renaming adds to."""

    def __init__(self, text, state, space, endings):
        self.text, self.state, self.spaces, self.endings = text, state, {space}, endings


class Machine(Home):
    def __init__(self, path):
        super().__init__(path)
        self.name, self.installation = path.name, path / ".optmem"
        self.origins = {}  # by clone
        self.changed = {}  # by clone: its store and that one's size, until the owner has said what the change means
        self.unsynced = []  # claims that only this machine knows of, each with its clone
        self.backup = None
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

    def store_of(self, clone):
        """None if the clone has no store."""
        if clone is None:
            return self.store
        repository = memo.Repository(str(self.path / clone / ".git"))
        folder = Path(memo.pointed_folder(self.context(), repository)) if repository.store_name() else None
        return folder if folder and folder.exists() else None

    def is_held(self, clone):
        """Whether the origin of this clone, or of another that shares its store, has changed."""
        return self.store_of(clone) in {store for store, _ in self.changed.values()}

    def has_team(self, store):
        return (self.installation / "sync" / f"team-{store.name}" / "state.json").exists()


class World:
    def __init__(self, root, seed, monkeypatch, through_git=False, has_forks=False):
        """In a world with forks, the owner runs `projects --use`, and no origin changes."""
        self.has_forks, self.is_fork_merged = has_forks, False
        self.root, self.seed, self.monkeypatch = root, seed, monkeypatch
        self.through_git = through_git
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
        self.rewritten = set()  # texts that were written more than once, or whose records were edited by hand
        self.independent = set()  # those of them that came back otherwise than by `restore`
        self.unsent = set()  # texts of private stores, inside which no sync has been typed since
        self.last_to_sync = None  # a machine to which nothing has happened since then but its own writing
        self.revivable = set()  # texts whose correction was redacted
        self.known_rows = {}  # by log
        # The names of stores and machines decide the order of merges, so they too come from the seed.
        names = random.Random(seed)
        monkeypatch.setattr(os, "urandom", names.randbytes)
        monkeypatch.setattr(memo, "machine_traits", lambda: [f"host{names.randrange(10**6):06}"])
        self.set_up()

    def set_up(self):
        self.team.mkdir()
        self.place.mkdir()
        if self.through_git:
            self.mate.git("init", "--bare", self.place)
        for machine in self.machines:
            machine.set_origin("shop", SHOP)
            if machine is not self.mate:
                machine.set_origin("blog", BLOG)
                machine.set_origin("second", FORK if self.has_forks else SHOP)
            self.install(machine)

    def install(self, machine):
        self.run(machine, None, "init")
        machine.ok("config", "WAKE_LINES=12", "NAP_EVERY=4")
        order = [*machine.origins, None]
        self.choose.shuffle(order)
        for clone in order:
            if clone:
                self.accept_origin(machine, clone)
            elif machine is not self.mate:
                self.run(machine, None, "sync", self.place)
        if machine is self.mate or self.choose.random() < 0.5:
            self.join_team(machine)

    def play(self, steps):
        """A step's choices come from its own number, so a history can be cut down by leaving numbers out."""
        for step in steps:
            self.choose = random.Random(f"{self.seed} {step}")
            self.day += self.choose.random() < 0.15 and self.day < 28
            machine = self.choose.choice([*self.own, *self.machines])
            weights = self.events_for(machine)
            (event,) = self.choose.choices(list(weights), weights.values())
            if event not in (self.write, self.sync):
                self.last_to_sync = None
            event(machine)
            self.check_step(machine)
        self.check_end()

    def events_for(self, machine):
        events = {self.write: 40, self.sync: 22}
        if machine is self.mate:
            return events
        events.update({self.join_team: 1, self.reinstall: 2})
        mishaps = {self.back_up: 4, self.restore_backup: 4, self.copy_home: 2, self.edit_by_hand: 4, self.fill_disk: 5}
        events.update({**mishaps, self.switch_auto_sync: 3})
        if self.has_forks:
            return {**events, self.use_shop: 4}
        return {**events, self.change_origin: 12 if machine.changed else 4}

    # -- Commands

    def attempt(self, machine, clone, *words):
        machine.today = f"2026-03-{self.day:02}"
        result = machine.enter(clone)(*words)
        print(f"{machine.today} {machine.name}/{clone or ''}:", *words, result.err if result.status else "")
        return result

    def run(self, machine, clone, *words):
        result = self.attempt(machine, clone, *words)
        assert result.status == 0, result.err
        return result.out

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

    def fresh(self, machine, clone):
        self.serial += 1
        text = f"<{self.serial}>"
        self.belongs[self.space(machine, clone)].add(text)
        if clone and is_private(machine.store_of(clone)):
            self.unsent.add(text)
        return text

    def claim(self, machine, clone, text, state):
        """What a teammate writes is owed to the team, which none of the owner's machines need be in."""
        space = TEAM if machine is self.mate else self.space(machine, clone)
        machine.unsynced.append((clone, Claim(text, state, space, self.endings[text])))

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

    def any_clone(self, machine):
        if machine is self.mate:
            return "shop"
        return self.choose.choice([None, None, "shop", "shop", *machine.origins, *machine.changed, *machine.changed])

    def write(self, machine):
        clone = self.any_clone(machine)
        rows = self.rows(machine.store_of(clone))
        standing = [row for row in rows if row["stands"]]
        actions = [self.correct, self.correct, self.retire, self.pin, self.redact, self.nap]
        actions += [self.confirm, self.restore, self.restore]
        if machine is not self.mate and not machine.is_held(clone or "blog"):
            actions += [self.move]
        if self.choose.random() < 0.12:
            self.note_again(machine, clone)
        elif not standing or self.choose.random() < 0.3:
            self.note(machine, clone)
        else:
            fact = self.choose.choice(standing[:3] + standing[-2:])  # few, so that machines collide
            self.choose.choice(actions)(machine, clone, rows, fact)

    def note(self, machine, clone):
        text = self.fresh(machine, clone)
        self.run(machine, clone, "note", text)
        self.claim(machine, clone, text, STANDS)

    def note_again(self, machine, clone):
        """The same words, most often on another day. They are refused if they were redacted today."""
        texts = sorted(self.belongs[self.space(machine, clone)])
        if texts and self.attempt(machine, clone, "note", text := self.choose.choice(texts)).status == 0:
            self.rewritten.add(text)
            self.independent.add(text)
            self.unsent.discard(text)

    def correct(self, machine, clone, rows, fact):
        text = self.fresh(machine, clone)
        self.run(machine, clone, "note", text, "--replaces", fact["id"])
        self.end(machine, clone, fact["text"])
        self.claim(machine, clone, text, STANDS)
        self.corrected[text].add(fact["text"])

    def retire(self, machine, clone, rows, fact):
        self.run(machine, clone, "retire", fact["id"])
        self.end(machine, clone, fact["text"])

    def pin(self, machine, clone, rows, fact):
        self.repeat(machine, clone, "unpin" if fact["pin"] else "pin", fact)

    def confirm(self, machine, clone, rows, fact):
        self.repeat(machine, clone, "confirm", fact)

    def repeat(self, machine, clone, command, fact):
        result = self.attempt(machine, clone, command, fact["id"])
        assert result.status == 0 or fact["text"] in self.redacted, result.err

    def restore(self, machine, clone, rows, fact):
        ended = [row for row in rows if row["kind"] == "fact" and row["text"] not in standing_in(rows)]
        if not ended:
            return
        fact = self.choose.choice(ended)
        result = self.attempt(machine, clone, "restore", fact["id"])
        assert result.status == 0 or fact["text"] in self.redacted, result.err
        if result.status == 0:
            now = self.rows(machine.store_of(clone))
            assert fact["text"] in standing_in(now)
            for text in {row["text"] for row in rows if row["stands"] and not now[row["id"]]["stands"]}:
                self.end(machine, clone, text)
                self.corrected[fact["text"]].add(text)
            self.write_again(machine, clone, fact["text"], is_restored=True)

    def move(self, machine, clone, rows, fact):
        """From a project to the global store, or from there to the blog."""
        id = fact["id"] if clone else f"g{fact['id']}"
        result = self.attempt(machine, clone or "blog", "move", id)
        assert result.status == 0 or fact["text"] in self.redacted, result.err
        if result.status == 0:
            self.unsent.discard(fact["text"])
            self.end(machine, clone, fact["text"])
            self.write_again(machine, None if clone else "blog", fact["text"])

    def redact(self, machine, clone, rows, fact):
        text = self.choose.choice([row["text"] for row in rows if row["kind"] == "fact"])
        self.run(machine, clone, "redact", *(row["id"] for row in rows if row["text"] == text), "--yes")
        self.redacted.add(text)
        self.revivable |= self.corrected[text]
        self.claim(machine, clone, text, ERASED)

    def nap(self, machine, clone, rows, fact):
        """Each summary lists the texts that stand beneath it, and so could carry one where it must not go."""

        def summarise(block):
            beneath = self.rows(machine.store) if block[0] == "g" else rows
            low, high = map(int, block.lstrip("g").split("-"))
            return "has " + "".join(sorted(standing_in(beneath[low : high + 1]))[:20])

        if asked(request := machine.enter(clone).ok("nap")):
            self.run(machine, clone, *nap_words(request, summarise))

    def sync(self, machine):
        sizes = [len(self.rows(store)) for _, store in self.stores(machine)]
        clone = self.any_clone(machine)
        self.release(machine.store_of(clone))
        result = self.attempt(machine, clone, "sync")
        assert result.status == 0 or "origin has changed" in result.err, result.err
        is_alone = self.last_to_sync is machine
        if is_alone and not any(is_private(store) or machine.changed for _, store in self.stores(machine)):
            assert [len(self.rows(store)) for _, store in self.stores(machine)] == sizes, "a sync invented a record"
        self.acknowledge(machine, clone)
        self.last_to_sync = machine

    def release(self, store):
        """From now on, a private store's notes may reach the place."""
        self.unsent -= texts_in(self.rows(store))

    def acknowledge(self, machine, typed_in):
        """A store whose origin has changed is published nowhere, and a private one only from inside."""
        left_out = {store for _, store in self.stores(machine) if is_private(store)} - {machine.store_of(typed_in)}
        left_out |= {store for store, _ in machine.changed.values()}
        self.claims += [claim for clone, claim in machine.unsynced if machine.store_of(clone) not in left_out]
        machine.unsynced = [(clone, claim) for clone, claim in machine.unsynced if machine.store_of(clone) in left_out]
        if machine is not self.mate and not self.through_git:
            self.check_redactions(machine, left_out)

    def switch_auto_sync(self, machine):
        clone = self.choose.choice(list(machine.origins))
        store = machine.store_of(clone)
        self.run(machine, clone, "config", "AUTO_SYNC=" if is_private(store) else "AUTO_SYNC=off")
        self.release(store)

    def use_shop(self, machine):
        """Once all have synced, the fork takes the shop's store. It must ask if any of them is in the team."""
        if self.is_fork_merged:
            return
        for each in [*self.own, *self.own, machine]:
            self.sync_inside(each, "shop")
        words = ["projects", "--use", SHOP]
        command, raw = memo.parse(words)
        self.release(machine.store_of("second"))
        question = memo.dispatch(machine.enter("second").context(), command, raw).question
        assert question or not any(each.has_team(each.store_of("shop")) for each in self.own), "it did not ask"
        self.run(machine, "second", *words, "--yes")
        self.is_fork_merged = True
        self.belongs[SHOP] |= self.belongs[FORK]
        for claim in [*self.claims, *(claim for each in self.machines for _, claim in each.unsynced)]:
            claim.spaces = {SHOP if space == FORK else space for space in claim.spaces}
        self.sync_inside(machine, "shop")

    def sync_inside(self, machine, clone):
        self.release(machine.store_of(clone))
        self.run(machine, clone, "sync")
        self.acknowledge(machine, clone)

    def join_team(self, machine):
        if self.space(machine, "shop") == SHOP and not machine.is_held("shop"):
            self.release(machine.store_of("shop"))
            self.run(machine, "shop", "sync", "--project", self.team)

    # -- Mishaps

    def lose(self, machine, folder):
        """The folder is kept aside, or the next might get its inodes, and the history would depend on the disk."""
        self.serial += 1
        folder.rename(self.root / f"lost-{self.serial}")
        kept = {machine.store: list(machine.origins), machine.installation / "projects": [None]}.get(folder, [])
        machine.unsynced = [(clone, claim) for clone, claim in machine.unsynced if clone in kept]
        machine.earlier = {}

    def reinstall(self, machine):
        if self.choose.random() < 0.3:
            print(machine.name, "loses its global store")
            self.lose(machine, machine.store)
            self.run(machine, None, "init")
        else:
            print(machine.name, "is reinstalled")
            self.lose(machine, machine.installation)
            machine.changed = {}
            self.install(machine)

    def back_up(self, machine):
        if not machine.changed:
            print(machine.name, "is backed up")
            self.serial += 1
            machine.backup = shutil.copytree(machine.installation, self.root / f"backup-{self.serial}")

    def restore_backup(self, machine):
        """A store from before a renaming finds its origin changed, and the owner says again that it was renamed."""
        if not machine.backup or machine.changed:
            self.back_up(machine)
            return
        part = self.choose.choice(["memory", "projects", "", "files"])
        print(machine.name, "gets back from its backup:", part or "everything")
        folder = machine.installation / part.replace("files", "")
        self.lose(machine, folder)
        shutil.copytree(machine.backup / part.replace("files", ""), folder)
        if part == "files":  # as rsync would, it leaves the one file that has not changed: the machine keeps its name
            os.replace(self.root / f"lost-{self.serial}/sync/birth", folder / "sync/birth")
        for clone in machine.origins:
            self.accept_origin(machine, clone)

    def copy_home(self, machine):
        """Another of the owner's machines is replaced by a copy of this one."""
        twin = self.choose.choice([each for each in self.own if each is not machine])
        if machine.changed:
            return
        print(twin.name, "becomes a copy of", machine.name)
        self.lose(twin, twin.path)
        shutil.copytree(machine.path, twin.path)
        for record in twin.installation.glob("projects/*/PROJECT"):  # on a real machine, the paths would be the same
            record.write_text(record.read_text().replace(str(machine.path), str(twin.path)))
        twin.origins = dict(machine.origins)
        twin.changed, twin.backup = {}, None

    def edit_by_hand(self, machine):
        clone = self.any_clone(machine)
        store = machine.store_of(clone)
        rows = self.rows(store)
        facts = [row for row in rows if row["kind"] == "fact"]
        if not facts or machine.is_held(clone):
            return
        fact = self.choose.choice(facts)
        new = self.choose.choice([self.fresh(machine, clone), "[redacted]", None])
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
            self.endings[fact["text"]] += bool(new)
            self.rewritten.add(fact["text"])
        self.independent |= self.rewritten & {fact["text"]}
        self.corrected[new] |= self.corrected[fact["text"]]

    def fill_disk(self, machine):
        """One write of a sync or a note fails."""

        def strike():
            raise OSError(errno.ENOSPC, "No space left on device")

        clone = self.any_clone(machine)
        text = self.fresh(machine, clone) if self.choose.random() < 0.2 else None
        step = self.choose.randrange(3 if text else self.choose.choice([4, 20]))
        print(f"{machine.name}'s disk is full at write {step}")
        if not text:
            self.release(machine.store_of(clone))
        with self.monkeypatch.context() as patch:
            sabotage(patch, step, strike)
            result = self.attempt(machine, clone, *(["note", text] if text else ["sync"]))
        assert result.status == 0 or re.search("No space|origin has changed", result.err), result.err
        if result.status == 0 and text:
            self.claim(machine, clone, text, STANDS)
        elif result.status == 0:
            self.acknowledge(machine, clone)

    def change_origin(self, machine):
        """To a new one or to another machine's. The next time, the owner says what the change meant."""
        if machine.changed:
            self.settle_origin(machine)
            return
        clone = self.choose.choice(["shop", "shop", "blog"])
        self.serial += 1
        store = machine.store_of(clone)
        origins = {each.origins[clone] for each in self.own} - {machine.origins[clone], self.space(machine, clone)}
        origin = self.choose.choice([f"host.example/owner{self.serial}/{clone}", *sorted(origins)])
        print(f"{machine.name}/{clone}: its origin becomes {origin}")
        machine.changed[clone] = store, len(self.rows(store))
        machine.set_origin(clone, origin)
        assert machine.store_of(clone) == store, "a clone changed its store unasked"
        if origin in former_origins(store):  # which holds nothing back, so the renaming is undone at once
            del machine.changed[clone]
            self.accept_origin(machine, clone)

    def settle_origin(self, machine):
        clone, (store, total) = machine.changed.popitem()
        if self.choose.random() < 0.5:
            self.accept_origin(machine, clone)
            return
        old = space_in((store / "PROJECT").read_text())
        later = self.rows(store)[total:]
        sharers = [each for each in machine.origins if machine.store_of(each) == store]
        self.run(machine, clone, "projects", "--new")
        machine.earlier[store] = machine.earlier.get(store, [])[:total]  # the rest have left blanks behind
        older = {row["text"] for row in self.rows(store)[:total]}
        for where, claim in list(machine.unsynced):
            if where in sharers and claim.state == ENDED and claim.text in older and old not in claim.spaces:
                machine.unsynced.remove((where, claim))  # what was done in another project ends no fact of this one
            elif where in sharers:
                claim.spaces |= {old, machine.origins[clone]}
                if claim.text not in older:
                    machine.unsynced[machine.unsynced.index((where, claim))] = clone, claim
        moved = [row for row in later if self.rows(store)[row["id"]]["kind"] == "deleted"]  # not all another clone's
        for text in standing_in(moved):
            self.endings[text] += 1
            self.write_again(machine, clone, text)

    def accept_origin(self, machine, clone):
        """All that the old origin had so far may go with it, and so does a team."""
        store = machine.store_of(clone)
        new = machine.origins[clone]
        old = space_in((store / "PROJECT").read_text()) if store else new
        self.belongs[new] |= self.may_stand_in(old)
        if store and machine.has_team(store):
            self.shared.add(new)
        for claim in [*self.claims, *(claim for each in self.machines for _, claim in each.unsynced)]:
            if old in claim.spaces:
                claim.spaces.add(new)
        self.run(machine, clone, "init", "--project")

    # -- The oracle

    def may_stand_in(self, space):
        return set().union(*(self.belongs[each] for each in (self.shared if space in self.shared else [space])))

    def copies(self):
        """The files of each copy in the owner's place, with its space."""
        folder = self.place
        if self.through_git:
            folder = self.root / "checkout"
            shutil.rmtree(folder, ignore_errors=True)
            self.mate.git("clone", self.place, folder)
        for copy in folder.glob("machines/*/*"):
            files = {path.name: path.read_text() for path in copy.iterdir()}
            yield GLOBAL if copy.name == GLOBAL else self.space_of(files.get("index.txt", "origin = unknown")), files

    def check_step(self, machine):
        """No id has moved, and nothing is where it doesn't belong."""
        held = {store for store, _ in machine.changed.values()}
        for space, store in self.stores(machine):
            rows = self.rows(store)
            earlier = machine.earlier.get(store, [])
            assert len(rows) >= len(earlier)
            for old, new in zip(earlier, rows):
                assert new["kind"] == "redacted" or (old["date"], old["text"]) == (new["date"], new["text"])
            if store not in held:
                assert standing_in(rows) - self.may_stand_in(space) == set(), f"a note from elsewhere is in {space}"
        machine.earlier = {store: self.rows(store) for _, store in self.stores(machine)}
        team = texts_in([path.read_text() for path in self.team.glob("team/*/*/*")])
        sent = texts_in([files for _, files in self.copies()]) if self.unsent and not self.through_git else set()
        assert self.unsent & (sent | team) == set(), "a private note was sent"
        assert team - self.may_stand_in(SHOP) == set(), "the team has a note from elsewhere"

    def check_redactions(self, machine, left_out):
        """After a machine's sync, no copy in the owner's place has a memory that it knows to be redacted."""
        listed = {}
        for space, store in self.stores(machine):
            with contextlib.suppress(FileNotFoundError):
                listed[space] = set() if store in left_out else set((store / "REDACTED").read_text().splitlines())
        for space, files in self.copies() if listed else []:
            memories = re.findall(r"(?m)^#\d+ (\S+) .*?(<\d+>)", files.get("log-0000.txt", ""))
            left = [memory for memory in memories if fingerprint(*memory) in listed.get(space, ())]
            assert left == [], f"redacted text is left in a copy of {space}"

    def files(self):
        """With the places' times, as writing the same bytes again would wake a sync tool."""
        stores = [snapshot(store) for machine in self.machines for _, store in self.stores(machine)]
        paths = [path for place in (self.place, self.team) for path in place.rglob("*") if path.is_file()]
        return stores, {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}

    def sync_all(self):
        for machine in self.machines:
            self.sync(machine)
            self.check_step(machine)

    def is_quiet_round(self):
        before = self.files()
        self.sync_all()
        return self.files() == before

    def check_end(self):
        """News takes up to three rounds, and as many again if a team then gets a fact that was withheld from it."""
        self.choose = random.Random(self.seed)
        for machine in self.own:
            if machine.changed:
                self.settle_origin(machine)
            for _, store in self.stores(machine):
                (store / "config").write_text((store / "config").read_text().replace("AUTO_SYNC = off", ""))
        self.unsent.clear()
        self.last_to_sync = None
        self.sync_all()
        assert any(self.is_quiet_round() for _ in range(5)), "the rounds never fall quiet"
        standing = self.check_agreement()
        in_place = collections.defaultdict(set)
        for space, files in self.copies():
            in_place[space] |= texts_in(files)
        for claim in self.claims:
            self.check_claim(claim, standing, in_place)

    def check_agreement(self):
        """Gives the texts that stand in each space."""

        def view(store):
            return sorted("*" * row["pin"] + row["text"] for row in self.rows(store) if row["stands"])

        views = {space: view(store) for machine in self.own for space, store in self.stores(machine)}
        for machine in self.own:
            stores = dict(self.stores(machine))
            assert len(stores) == len(self.stores(machine)), "an origin has two stores"
            renamed = {origin for _, store in self.stores(machine)[1:] for origin in former_origins(store)}
            assert set(views) - renamed <= set(stores), "a machine lacks a store"
            for space, store in stores.items():
                assert view(store) == views[space], "the owner's machines disagree"
        teams_view = view(self.mate.store_of("shop"))
        for machine in self.machines:
            for _, store in self.stores(machine):
                assert not machine.has_team(store) or view(store) == teams_view, "the team disagrees"
            for clone in (None, *machine.origins):
                assert "No faults." in machine.enter(clone).ok("doctor")
        views[TEAM] = teams_view
        standing = collections.defaultdict(list, {key: [text.lstrip("*") for text in views[key]] for key in views})
        for texts in standing.values():
            assert {text for text in texts if texts.count(text) > 1} <= self.rewritten, "a fact stands twice"
        return standing

    def check_claim(self, claim, standing, in_place):
        text = claim.text
        stands = [text in standing[space] for space in claim.spaces]
        # A restored fact whose correction is then redacted is one with its original again, which others may have ended.
        may_be_gone = text in self.redacted or (text in self.rewritten and self.corrected[text] & self.redacted)
        if claim.state == STANDS and self.endings[text] == claim.endings and not may_be_gone:
            assert any(stands), f"{text} was lost"
        elif claim.state == ENDED and text not in self.rewritten | self.revivable:
            assert not all(stands), f"{text} was ended, and stands"
        elif claim.state == ERASED and text not in self.independent:
            assert not all(text in in_place[space] for space in claim.spaces), f"{text} was redacted, and is left"
