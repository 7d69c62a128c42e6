"""One machine of the sync simulation, and readers of its stores' files."""

import hashlib
import re
from pathlib import Path

from ..home import Home
from ..source import memo

PLAIN = "folder:~/"  # starts the space of a folder outside git


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fingerprint(date, text):
    return f"{date} {digest(text)}"


def text_of(path):
    return path.read_text() if path.exists() else ""


def fingerprints_in(store):
    return set(text_of(store / "REDACTED").splitlines())


def recorded(store, name):
    """The values that a store's file PROJECT has for a name."""
    return re.findall(rf"(?m)^{name} = (.+)", text_of(store / "PROJECT"))


def is_private(store):
    return bool(re.search(r"(?m)^PRIVATE = on", text_of(store / "config")))


def is_made_public(store):
    """Whether the owner has typed PRIVATE=off there."""
    return bool(re.search(r"(?m)^PRIVATE = off", text_of(store / "config")))


def is_beneath(path, folder):
    """For two clones, or two plain folders' spaces."""
    return path.startswith(folder + "/")


class Machine(Home):
    def __init__(self, path):
        super().__init__(path)
        self.name, self.installation = path.name, path / ".optmem"
        self.origins = {}  # by clone. A plain folder has its space here, which it keeps after `git init`.
        self.changed = {}  # by clone: its store and that one's size, until the owner has said what the change means
        self.unsynced = []  # claims that only this machine knows of, each with its clone or store
        self.obeyed = set()  # the markers that have bound a space here, each with that space, and may not do so again
        self.excused = set()  # those that may have bound it, and need not do so again
        self.vanished = set()  # the plain folders that were renamed, and so may make a new store private
        self.missing = {}  # of those, the ones that must do so if they are private, each with its store
        self.settled = set()  # and the ones that must not
        self.backup = None
        self.excused_at_backup = set()
        self.earlier = {}  # by store: its rows at the last check

    def enter(self, clone):
        """Go into a clone, or with None into no project."""
        self.cwd = self.path / (clone or "")
        return self

    def git_init(self, clone):
        """This is the least that git takes for a repository, and much quicker to make than by running it."""
        git = self.path / clone / ".git"
        for name in ("objects", "refs"):
            (git / name).mkdir(parents=True, exist_ok=True)
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        (git / "config").touch()

    def set_origin(self, clone, origin):
        self.git_init(clone)
        (self.path / clone / ".git/config").write_text(f'[remote "origin"]\n\turl = https://{origin}.git\n')
        self.origins[clone] = origin

    def add_folder(self, clone):
        (self.path / clone).mkdir(parents=True, exist_ok=True)
        self.origins[clone] = PLAIN + clone

    def drop(self, clone):
        """Run no more commands in a folder. Its store stays."""
        store = self.store_of(clone)
        self.unsynced = [(store if where == clone else where, claim) for where, claim in self.unsynced]
        del self.origins[clone]

    def is_repository(self, clone):
        return (self.path / clone / ".git").exists()

    def plain_folders(self):
        return [clone for clone in self.origins if not self.is_repository(clone)]

    def repositories_without_origin(self):
        return [clone for clone in self.origins if self.is_repository(clone) and self.origins[clone].startswith(PLAIN)]

    def workspace(self, clone):
        if self.is_repository(clone):
            return memo.Repository(str(self.path / clone / ".git"))
        return memo.PlainFolder(self.context(), str(self.path / clone))

    def project_stores(self):
        return sorted(record.parent for record in self.installation.glob("projects/*/PROJECT"))

    def store_of(self, where):
        """That of a clone, or the one that a store has been merged into. None if there is none."""
        if where is None:
            return self.store
        if isinstance(where, Path):
            heirs = (store for store in self.project_stores() if where.name in recorded(store, "formerly"))
            return where if where.exists() else next(heirs, None)
        workspace = self.workspace(where)
        if not workspace.store_key() and where in self.repositories_without_origin():  # until its first write
            workspace = memo.PlainFolder(self.context(), str(self.path / where))
        folder = Path(memo.pointed_folder(self.context(), workspace)) if workspace.store_key() else None
        return folder if folder and folder.exists() else None

    def held(self):
        return {store for store, _ in self.changed.values()}

    def is_held(self, clone):
        """Whether the origin of this clone, or of another that shares its store, has changed."""
        return bool(self.changed) and self.store_of(clone) in self.held()

    def has_team(self, store):
        return (self.installation / "sync" / f"team-{store.name}" / "state.json").exists()

    def lies_in_private_folder(self, store):
        """Whether one of the folders that a store has had is within a private plain folder."""
        private = (other for other in self.project_stores() if other != store and is_private(other))
        tops = [origin for other in private for origin in recorded(other, "origin") if origin.startswith(PLAIN)]
        paths = [PLAIN + path.removeprefix(f"{self.path}/") for path in recorded(store, "folder")]
        return any(is_beneath(path + "/", top) for path in paths + recorded(store, "origin") for top in tops)

    def question(self, clone, *words):
        """What a command asks before it does anything."""
        command, raw = memo.parse([str(word) for word in words])
        return memo.dispatch(self.enter(clone).context(), command, raw).question
