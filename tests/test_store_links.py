"""A command in a sandbox can put a link in a store. Nothing that runs outside may write or delete behind it."""

import os
import shutil

import pytest
from support import ROOT, SHOP, go_to, memo, project, stores_of, write_file

IN_EVERY_STORE = [
    *["LOG.txt", "config", "REDACTED", "LEARNED", ".gitignore", ".gitattributes", ".lock", "LOG.txt.1-1.tmp"],
    *["TREE", "TREE/8", "TREE/seal-8.txt", "TREE/16", "backups"],
    *[".cache", ".cache/state", ".cache/terms", ".cache/notices"],
]
IN_GLOBAL_CACHE = [
    *[".lock", "origins", "pruned", "set-ups", "sessions", "sessions/*"],
    *["job", "job/last-run", "job/*-*[0-9a-f]", "job/sync", "job/sync/asked", "job/sync/.lock", "job/sync/queue"],
]
PLACES = [
    *(f".optmem/memory/{name}" for name in IN_EVERY_STORE),
    *(f".optmem/memory/.cache/{name}" for name in IN_GLOBAL_CACHE),
    *(f".optmem/projects/shop-*/{name}" for name in [*IN_EVERY_STORE, "PROJECT", ".cache/labels", ".cache/unlearned"]),
    *[".optmem/projects/shop-*", ".optmem/private-sessions/*", "shop/.git/memo-store"],
    *(f".optmem/folders/{name}" for name in [".lock", "known.txt", "*[0-9a-f]", "*/memo-store"]),
]
SESSION = "0123456789abcdef"  # a name such as a session's file has


def state_of(folder):
    """Changes with any write, new file, deletion or change of mode."""
    return {
        path: (path.lstat().st_ctime_ns, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]
    }


def run_job(home):
    context = home.context()
    context.is_unattended = True
    memo.quietly(memo.Task(context, memo.SYNC).run, lambda: memo.sync_unattended(context))
    if repository := memo.Stores(context).repository:
        memo.quietly(memo.labels_task(context, repository).run, lambda: memo.work_out_labels(context))


def run_hooks(home):
    home.event(source="startup")
    home.event(prompt="what does ship_fee charge?")
    home.reads("fees.py", "def ship_fee(): pass")
    memo.quietly(memo.record_silenced_session, home.context(), "private")
    run_job(home)


def run_commands(home):
    """Any of them may refuse."""
    for scope in ([], ["--global"]):
        home(*scope, "note", "--pin", "a later fact")
        home(*scope, "nap", "0-15", "a summary")
        home(*scope, "search", "fact")
        home(*scope, "forget", "0-7")
        home(*scope, "redact", "2", "--yes")
        home(*scope, "config", "WAKE_LINES=50")
        home(*scope, "doctor", "--fix")


@pytest.fixture
def lived_in(home, place):
    """A global store, a repository's and a plain folder's, with their caches, and news waiting in the place."""
    home.tool = [shutil.which("true")]  # so that the only job is the one that a test runs
    home.ok("config", "WAKE_LINES=4", "PROJECTS=on")
    go_to(home, "diary").event(source="startup")
    project(home, "shop", SHOP)
    for store in (home.store, stores_of(home)[1]):
        type(home)(home.path, store).fill(["ship_fee charges a flat rate"]).fill(19).settle()
    home.ok("sync", place)
    home.ok("note", "not published yet")
    run_hooks(home)
    laptop = home.machine("laptop")
    laptop.ok("note", "from the laptop")
    project(laptop, "shop", SHOP).ok("note", "from the laptop's shop")
    laptop.ok("sync", place)
    home.today = "2026-03-02"
    return home


def find(home, pattern):
    """The first match, or where the file would be."""
    folder, _, name = pattern.rpartition("/")
    return min(home.path.glob(pattern), default=min(home.path.glob(folder)) / name)


def replace_with_link(path, target):
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize("exists", [True, False], ids=["existing", "dangling"])
@pytest.mark.parametrize("pattern", PLACES)
def test_nothing_is_changed_behind_a_planted_link(lived_in, pattern, exists):
    home, bystanders = lived_in, lived_in.path / "bystanders"
    for name in ("file", f"folder/{SESSION}", f"folder/sessions/{SESSION}", "folder/8", "folder/memo-store"):
        os.utime(write_file(bystanders / name, "the owner's own words\n"), (1, 1))
    path = find(home, pattern)
    target = "folder" if path.is_dir() or path.name == "backups" else "file"
    replace_with_link(path, bystanders / (target if exists else "missing"))
    before = state_of(bystanders)
    run_hooks(home)
    run_commands(home)
    for folder in ("diary", "new folder", "shop"):
        go_to(home, folder).event(source="startup", session_id=folder)
        home("projects", "--detach")
        home("init", "--project")
    assert state_of(bystanders) == before


def test_a_link_is_planted_in_the_place_of_every_kind_of_file(lived_in):
    planted = {find(lived_in, pattern).name for pattern in PLACES}
    folders = (lived_in.store, stores_of(lived_in)[1], lived_in.path / ".optmem/folders")
    files = [path for folder in folders for path in folder.rglob("*") if path.parent.name not in ("TREE", "sessions")]
    assert {path.name for path in files} - planted == set()


def test_a_project_that_is_a_link_to_an_empty_folder_leaves_it_empty(lived_in):
    empty = lived_in.path / "empty"
    empty.mkdir()
    replace_with_link(stores_of(lived_in)[1], empty)
    run_hooks(lived_in)
    run_commands(lived_in)
    assert list(empty.iterdir()) == []


def test_a_start_deletes_only_old_files_that_are_named_as_sessions_are(home):
    sessions = home.store / ".cache/sessions"
    for name in (SESSION, "thesis.txt"):
        os.utime(write_file(sessions / name, "old"), (1, 1))
    home.event(source="startup")
    assert not (sessions / SESSION).exists()
    assert (sessions / "thesis.txt").exists()


def test_a_write_says_which_link_stops_it(home):
    replace_with_link(home.log, write_file(home.path / "empty", ""))
    assert f"{home.log} is a link" in home.refused("note", "a fact")


@pytest.mark.parametrize("name", ["LOG.txt", "config", "TREE", "REDACTED", "."])
def test_the_owners_own_link_to_a_moved_file_or_store_works(home, name):
    home.fill(20).settle()
    home.ok("redact", "1", "--yes")
    path = home.store / name
    (home.path / "Dropbox").mkdir()
    path.symlink_to(path.rename(home.path / "Dropbox" / path.name))
    home.ok("note", "a later fact")
    home.ok("redact", "2", "--yes")
    home.ok("config", "WAKE_LINES=3")
    home.settle()
    assert path.is_symlink()
    assert "a later fact" in home.standing()
    home.assert_clean()


@pytest.mark.parametrize("name", ["LOG.txt", "config"])
def test_the_owners_own_link_may_lead_to_a_file_of_another_name(home, name):
    path = home.fill(3).store / name
    path.symlink_to(path.rename(home.path / "kept elsewhere"))
    home.ok("note", "a later fact")
    home.ok("config", "WAKE_LINES=3")
    assert path.is_symlink()


def test_the_owners_own_link_to_a_projects_store_works(in_app):
    (store,) = stores_of(in_app)
    store.symlink_to(store.rename(in_app.path / "moved"))
    in_app.ok("note", "a later fact")
    assert "a later fact" in (in_app.path / "moved/LOG.txt").read_text()


def test_a_hook_does_not_take_the_program_for_a_config(home):
    module = write_file(home.path / ".optmem/lib/memo.py", (ROOT / "memo").read_text(encoding="utf-8"))
    replace_with_link(home.store / "config", module)
    home.event(source="startup")
    assert module.read_bytes() == (ROOT / "memo").read_bytes()


@pytest.mark.parametrize(
    ("name", "target", "text"),
    [
        ("LOG.txt", "build/LOG.txt", "compiled 3 files\n"),
        ("LOG.txt", "crash.txt", "#0  main () at main.c:3\n"),
        ("REDACTED", "papers/REDACTED", "the owner's own words\n"),
    ],
)
def test_another_programs_file_is_not_ours_for_its_name_or_first_letters(home, name, target, text):
    bystander = write_file(home.fill(3).path / target, text)
    replace_with_link(home.store / name, bystander)
    run_commands(home)
    assert bystander.read_text() == text
