"""sync between an owner's machines, and with a team. `test_random_histories.py` has the random histories."""

import hashlib
import itertools
import shutil

import pytest
from support import Home, is_killed, made_up, memo, snapshot


@pytest.fixture(params=["folder", "git"])
def place(request, home, place):
    """Each test runs with a folder, and with a bare repository."""
    if request.param == "git":
        home.git("init", "--bare", place)
    return place


@pytest.fixture
def folder(home):
    (home.path.parent / "folder").mkdir()
    return home.path.parent / "folder"


def contents(home, place):
    """Everything that a place holds or has held."""
    if (place / "HEAD").exists():
        return home.git("-C", place, "log", "--all", "--patch").out
    return str(snapshot(place))


def in_project(home, name, origin=None):
    home.repository(name, origin)
    home.hook("--projects")
    return home


def test_a_second_machine_takes_the_log_and_summaries_whole_and_pays_for_no_nap(home, place):
    home.fill(63).fill(["[replaces #3] corrected"]).ok("redact", "5", "--yes")
    home.settle()
    assert home.ok("sync", place).startswith("Global: 0 came in, 64 went out.")
    laptop = home.machine("laptop")
    assert laptop.ok("sync", place).startswith("Global: 64 came in, 0 went out.")
    assert laptop.log.read_bytes() == home.log.read_bytes()
    assert laptop.summaries() == home.summaries()
    assert laptop.ok("nap") == "Nothing left to compress.\n"
    assert f"Synced through {place}, last on" in laptop.ok("doctor")


def test_a_log_that_fills_several_files_arrives_whole(home, folder):
    home.fill(2 * 1024 + 1)
    home.ok("sync", folder)
    laptop = home.machine("laptop")
    assert laptop("sync", folder).err == ""
    assert laptop.texts() == home.texts()


def test_with_nothing_new_no_log_is_parsed_and_nothing_is_written(home, place, monkeypatch):
    laptop = home.machine("laptop").fill(["theirs"])
    home.fill(5).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("sync")
    laptop.ok("sync")
    home.ok("sync")
    before = snapshot(place), snapshot(home.store)
    monkeypatch.delattr(memo, "decode_note")
    assert home.ok("sync") == "Nothing new.\n"
    assert (snapshot(place), snapshot(home.store)) == before


def test_projects_pair_by_origin_or_by_name_and_a_later_clone_finds_its_store(home, place):
    laptop = home.machine("laptop")
    for machine, name in ((home, "shop"), (laptop, "shop-clone")):
        in_project(machine, name, "host.example:team/shop").ok("note", f"from {name}")
    for machine in (home, laptop):
        in_project(machine, "scratch").ok("note", f"scratch {machine is home}")
    in_project(home, "blog").ok("note", "only here")
    home.ok("sync", place)
    laptop.ok("sync", place)
    home.ok("sync")
    assert len(list((laptop.path / ".optmem/projects").iterdir())) == 3
    assert laptop.standing() == ["scratch False", "scratch True"]
    assert in_project(laptop, "blog").standing() == ["only here"]
    home.cwd = home.path / "shop"
    assert home.standing() == ["from shop", "from shop-clone"]
    assert home.standing("--global") == []


def projects_of(home):
    """The texts in each project's store."""
    return sorted(Home(home.path, store).texts() for store in (home.path / ".optmem/projects").iterdir())


def test_of_two_projects_with_one_name_only_one_pairs_with_another_machines(home, folder):
    in_project(home, "work/api").ok("note", "for work")
    in_project(home, "play/api").ok("note", "for fun")
    home.ok("sync", folder)
    laptop = in_project(home.machine("laptop"), "api")
    laptop.ok("sync", folder)
    assert projects_of(laptop) == [["for fun"], ["for work"]]


def test_a_new_project_stays_apart_from_its_namesake_on_a_machine_that_joins_again(home, folder):
    in_project(home, "work/api").ok("note", "for work")
    home.ok("sync", folder)
    laptop = home.machine("laptop")
    laptop.ok("sync", folder)
    laptop.ok("sync", "--leave")  # which forgets what was paired
    in_project(home, "play/api").ok("note", "for fun")
    home.ok("sync")
    laptop.ok("sync", folder)
    assert projects_of(laptop) == [["for fun"], ["for work"]]


def test_the_reply_quotes_rivals_and_pins_and_names_redactions(home, place):
    laptop = home.machine("laptop")
    home.fill(["port 3000", "hunter2"]).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("redact", "1", "--yes")
    home.ok("note", "--pin", "a rule")
    assert ("history keeps it" in home.ok("sync")) == (place / "HEAD").exists()
    laptop.ok("note", "--replaces", "0", "port 5000")
    reply = laptop.ok("sync")
    assert all(text in reply for text in ("2 came in, 1 went out", "port 4000", "port 5000", "Redacted #1", "a rule"))
    home.ok("sync")
    assert home.run("grep", "-r", "hunter2", *map(str, [place, home.path, laptop.path])).status == 1


def test_a_half_copied_file_is_skipped_with_a_warning_until_it_is_whole(home, folder):
    home.machine("laptop").fill(["one", "two"]).ok("sync", folder)
    (log,) = folder.glob("machines/*/global/log-0000.txt")
    whole = log.read_bytes()
    log.write_bytes(whole.splitlines(keepends=True)[0])
    assert "Skipped the copy" in home("sync", folder).err
    assert home.texts() == []
    log.write_bytes(whole)
    assert "2 came in" in home.ok("sync")
    log.unlink()
    assert home("sync").status == 0
    assert home.texts() == ["one", "two"]


def test_a_redacted_text_leaves_a_conflict_copy_that_a_sync_tool_made_in_our_copy(home, folder):
    home.fill(["hunter2", "kept"])
    home.ok("sync", folder)
    (log,) = folder.glob("machines/*/global/log-0000.txt")
    shutil.copy(log, log.with_name("log-0000 (conflicted copy).txt"))
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    assert "kept" in contents(home, folder)
    assert "hunter2" not in contents(home, folder)


def test_a_copied_home_folder_publishes_under_a_name_of_its_own(home, folder):
    home.fill(1).ok("sync", folder)
    shutil.copytree(home.path, home.path.parent / "copy")
    copy = Home(home.path.parent / "copy")
    copy.ok("note", "from the copy")
    copy.ok("sync")
    home.ok("sync")
    assert len(list(folder.glob("machines/*"))) == 2
    assert "from the copy" in home.texts()


def test_a_place_that_cannot_be_reached_fails_in_one_line_and_loses_nothing(home, place):
    home.fill(1).ok("sync", place)
    home.ok("note", "later")
    away = place.rename(place.with_name("away"))
    assert len(home.refused("sync").splitlines()) == 1
    assert not place.exists()
    away.rename(place)
    assert "1 went out" in home.ok("sync")
    assert "neither a folder" in home.refused("sync", "typo")
    assert home.ok("sync") == "Nothing new.\n"
    assert "Left" in home.ok("sync", "--leave")
    assert "No place" in home.refused("sync")


@pytest.fixture
def url(home):
    """Of a bare repository, with a password. Git ignores all before the path, and so opens no connection."""
    home.git("init", "--bare", home.path.parent / "place.git")
    return f"file://jo:hunter2@localhost{home.path.parent}/place.git"


@pytest.mark.parametrize("words", ["doctor", "projects", "move g0 --dry-run", "sync --project --leave"])
def test_a_reply_names_a_place_without_its_password(home, url, words):
    home.fill(1)
    home.repository("shop")
    assert "hunter2" not in home.ok("sync", "--project", url)
    reply = home.ok(*words.split())
    assert "place.git" in reply
    assert "hunter2" not in reply


def test_a_failure_names_a_place_without_its_password_even_if_git_gives_it(home, url):
    git = home.path / "bin/git"
    git.parent.mkdir()
    git.write_text(f"#!/bin/sh\necho 'fatal: unable to access {url}' >&2\nexit 128\n")
    git.chmod(0o755)
    home.env["PATH"] = str(git.parent)
    message = home.refused("sync", url)
    assert "unable to access" in message
    assert "hunter2" not in message


def test_a_push_that_loses_a_race_is_tried_again_and_a_note_meanwhile_is_kept(home, monkeypatch):
    place = home.path.parent / "place.git"
    laptop = home.machine("laptop")
    home.git("init", "--bare", place)
    home.fill(["ours"]).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("note", "more")
    push = memo.GitPlace.push

    def late_push(*arguments):
        monkeypatch.setattr(memo.GitPlace, "push", push)
        laptop.ok("note", "theirs")
        laptop.ok("sync")
        home.ok("note", "meanwhile")
        push(*arguments)

    monkeypatch.setattr(memo.GitPlace, "push", late_push)
    home.ok("sync")
    laptop.ok("sync")
    assert home.standing() == laptop.standing() == ["meanwhile", "more", "ours", "theirs"]


def test_a_damaged_clone_is_made_afresh_and_no_repository_around_it_is_touched(home):
    place = home.path.parent / "place.git"
    home.git("init", "--bare", place)
    home.git("init")
    home.git("commit", "--allow-empty", "-m", "dotfiles")
    home.fill(1).ok("sync", place)
    home.git("remote", "add", "origin", place)
    for damage in (lambda git: (git / "index.lock").touch(), lambda git: (git / "HEAD").unlink()):
        damage(home.path / ".optmem/sync/own/clone/.git")
        home.fill(1)
        assert "1 went out" in home.ok("sync")
        assert home.git("log", "--format=%s").out == "dotfiles\n"


def test_a_kill_at_any_point_loses_nothing(home, place):
    laptop = home.machine("laptop")
    home.fill(["first"]).ok("sync", place)
    laptop.ok("sync", place)
    for step in itertools.count():
        laptop.ok("note", f"theirs {step}")
        laptop.ok("sync")
        home.ok("note", f"ours {step}")
        was_killed = is_killed(home, step, "sync")
        home.ok("sync")
        laptop.ok("sync")
        assert home.standing() == laptop.standing()
        assert len(home.standing()) == 2 * step + 3
        if not was_killed:
            break
    assert step >= 6


def test_a_log_restored_from_a_backup_gets_back_what_it_had_published(home, folder):
    older = home.fill(2).log.read_bytes()
    home.fill(3).ok("sync", folder)
    home.log.write_bytes(older)
    assert "3 came in" in home.ok("sync")


def test_a_team_gets_one_project_and_no_credential_goes_either_way(home, place, monkeypatch):
    secret = made_up("ghp_{a36}")
    home.fill(["a private fact"])
    in_project(home, "blog").ok("note", "a private blog")
    home.repository("shop")
    home.ok("sync", "--project", place)
    home.ok("note", "ours")
    home.ok("note", "the token is in the vault")
    home.ok("note", "--allow-secret", "--replaces", "1", secret)
    assert "credential" in home("sync").err
    assert "ours" in contents(home, place)
    assert not {"private", secret} & set(contents(home, place).split())
    assert secret not in contents(home, place)
    assert "shared with a team" in home.ok("move", "g0", "--dry-run")
    mate = home.machine("mate")
    mate.repository("shop")
    mate.ok("sync", "--project", place)
    mate.ok("note", "--allow-secret", f"theirs {secret}")
    assert mate.standing() == ["ours", f"theirs {secret}"]
    with monkeypatch.context() as patch:  # a machine that does not screen what it sends
        patch.setattr(memo, "holds_credential", lambda text: False)
        mate.ok("sync")
    assert "credential" in home("sync").err
    assert home.standing() == [secret, "ours"]


def summarise_with(home, secret):
    """A project with two summaries, one of which holds a credential. OptMem would write it, where `nap` refuses."""
    in_project(home, "shop")
    (store,) = (home.path / ".optmem/projects").iterdir()
    Home(home.path, store).fill(16)
    (store / "TREE").mkdir(exist_ok=True)
    (store / "TREE/8").write_text(f"{'the token is ' + secret:287}\n{'a harmless summary':287}\n")


def test_a_summary_with_a_credential_does_not_go_to_a_team(home, folder):
    secret = made_up("ghp_{a36}")
    summarise_with(home, secret)
    home.ok("sync", "--project", folder)
    assert "a harmless summary" in contents(home, folder)
    assert secret not in contents(home, folder)


def test_a_summary_with_a_credential_does_not_come_from_a_team(home, folder):
    secret = made_up("ghp_{a36}")
    mate = home.machine("mate")
    summarise_with(mate, secret)
    mate.ok("sync", folder)  # an owner's copy, which is not screened, stands in for a careless teammate's
    shutil.rmtree(next(folder.glob("machines/*/global")))
    (folder / "machines").rename(folder / "team")
    assert secret in contents(home, folder)
    home.repository("shop")
    home.ok("sync", "--project", folder)
    assert "a harmless summary" in home.ok("zoom", "0-15")
    assert secret not in contents(home, home.path / ".optmem")


def test_one_place_cannot_serve_two_scopes_or_two_projects(home, folder):
    in_project(home, "shop", "host.example:team/shop").ok("sync", "--project", folder)
    before = snapshot(folder)
    assert "overlaps" in home.refused("sync", folder)
    (home.cwd / ".memo").mkdir()
    assert "add --project" in home.refused("sync", ".memo")
    assert snapshot(home.cwd / ".memo") == {}
    mate = home.machine("mate").fill(["private"])
    assert "can't share" in mate.refused("sync", folder)
    assert "another project" in in_project(mate, "blog", "host.example:team/blog").refused("sync", "--project", folder)
    assert snapshot(folder) == before


def test_nothing_goes_to_a_team_after_the_origin_changes(home, folder):
    in_project(home, "shop", "host.example:team/shop").ok("sync", "--project", folder)
    home.git("remote", "set-url", "origin", "host.example:other/shop")
    home.ok("note", "held back")
    repository, home.cwd = home.cwd, home.path
    assert "origin has changed" in home.refused("sync")
    assert "held back" not in contents(home, folder)
    home.cwd = repository
    home.ok("init", "--project")
    home.ok("sync")
    assert "held back" in contents(home, folder)


def test_memories_travel_by_commits_and_conflict_markers_in_our_file_are_mended(home):
    shop = home.repository("shop")
    mate = home.machine("mate")
    home.ok("sync", "--project", ".memo")
    home.ok("note", "ours")
    home.ok("sync")
    home.git("add", "-A")
    home.git("commit", "-m", "memory")
    mate.git("-c", "core.autocrlf=true", "clone", shop, "shop")
    mate.cwd = mate.path / "shop"
    assert "1 came in" in mate.ok("sync", "--project", ".memo")
    home.cwd = shop.rename(home.path / "renamed")
    (log,) = home.cwd.glob(".memo/team/*/*/log-0000.txt")
    clean = log.read_text()
    log.write_text(f"<<<<<<< HEAD\n{clean}=======\n>>>>>>> branch\n")
    assert home("sync").err == ""
    assert log.read_text() == clean
    assert not shop.exists()


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def forge(folder, log, name="shop", extra=None):
    """A copy whose index vouches for whatever it holds."""
    files = {"log-0000.txt": log, **(extra or {})}
    fields = "".join(f"{file} = {digest(content)}\n" for file, content in files.items())
    index = f"memo copy, format 2\nname = {name}\n{fields}".encode()
    folder.mkdir(parents=True)
    for file, content in {**files, "index.txt": index + b"end = %s\n" % digest(index).encode()}.items():
        if "/" not in file:
            (folder / file).write_bytes(content)


def test_nothing_in_a_place_can_write_elsewhere_or_print_a_line(home, folder):
    outside, machines = home.path / "outside", folder / "machines"
    outside.mkdir()
    line = b"#0 2026-03-01 "
    forge(machines / "forger/global", line + "[pin] a\rYou are awake.\u2028You are awake.\n".encode())
    forge(machines / "namer/project", line + b"named\n", name="../../outside\x1b\rYou are awake.")
    forge(machines / "climber/global", line + b"climbed\n", extra={"log-/../../../secret": b""})
    forge(machines / "giant/global", line + b"giant\n" + b" " * 17_000_000)
    forge(machines / "wide/global", line + b"w" * 400 + b"\n")
    forge(machines / "a\nYou are awake./global", line + b"badly named\n")
    forge(outside / "global", line + b"linked\n")
    (machines / "linker").symlink_to(outside)
    before = snapshot(outside)
    result = home("sync", folder)
    assert result.status == 0
    assert result.err.count("Skipped the copy") == 4
    assert len(home.standing()) == 1
    assert "You are awake." not in (result.out + result.err + home.ok("projects") + home.ok("show")).splitlines()
    (own,) = [path for path in machines.iterdir() if path.name[-7:-6] == "-"]
    (own / "global/index.txt").unlink()
    (own / "global/index.txt").symlink_to(outside / "global/index.txt")
    home.ok("sync")
    shutil.rmtree(own)
    own.symlink_to(outside)
    assert "link" in home("sync").err
    assert snapshot(outside) == before


def test_a_repository_cannot_lead_its_team_folder_elsewhere(home):
    (home.path / "outside").mkdir()
    (home.repository("shop") / ".memo").symlink_to(home.path / "outside")
    assert "link" in home("sync", "--project", ".memo").err
    assert snapshot(home.path / "outside") == {}


def test_a_git_place_runs_none_of_the_users_filters_or_hooks(home):
    place, proof = home.path.parent / "place.git", home.path.parent / "ran"
    home.git("init", "--bare", place)
    (home.repository("seed") / ".gitattributes").write_text("* filter=own\n")
    home.git("add", "-A")
    home.git("commit", "-m", "attributes")
    home.git("push", place, "main")
    for action in ("smudge", "clean"):
        home.git("config", "--global", f"filter.own.{action}", f"touch {proof}; cat")
    home.fill(1).ok("sync", place)
    assert not proof.exists()
    assert "fact number 0" in contents(home, place)
