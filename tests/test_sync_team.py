"""Sync with a team: what goes out, what comes in, and what a team's place cannot do."""

import hashlib
import shutil

import pytest
from support import SHOP, Home, contents, go_to, in_project, made_up, memo, project, snapshot, sync_all


def test_a_team_gets_one_project_and_no_credential_goes_either_way(home, any_place, monkeypatch):
    secret = made_up("ghp_{a36}")
    home.fill(["a private fact"])
    in_project(home, "blog").ok("note", "a private blog")
    home.repository("shop")
    home.ok("sync", "--project", any_place)
    home.ok("note", "ours")
    home.ok("note", "the token is in the vault")
    home.ok("note", "--allow-secret", "--replaces", "1", secret)
    assert "credential" in home("sync").err
    assert "ours" in contents(home, any_place)
    assert not {"private", secret} & set(contents(home, any_place).split())
    assert secret not in contents(home, any_place)
    assert "shared with a team" in home.ok("move", "g0", "--dry-run")
    mate = home.machine("mate")
    mate.repository("shop")
    mate.ok("sync", "--project", any_place)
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


def test_a_summary_with_a_credential_does_not_go_to_a_team(home, place):
    secret = made_up("ghp_{a36}")
    summarise_with(home, secret)
    home.ok("sync", "--project", place)
    assert "a harmless summary" in contents(home, place)
    assert secret not in contents(home, place)


def test_a_summary_with_a_credential_does_not_come_from_a_team(home, place):
    secret = made_up("ghp_{a36}")
    mate = home.machine("mate")
    summarise_with(mate, secret)
    mate.ok("sync", place)  # an owner's copy, which is not screened, stands in for a careless teammate's
    shutil.rmtree(next(place.glob("machines/*/global")))
    (place / "machines").rename(place / "team")
    assert secret in contents(home, place)
    home.repository("shop")
    home.ok("sync", "--project", place)
    assert "a harmless summary" in home.ok("zoom", "0-15")
    assert secret not in contents(home, home.path / ".optmem")


def test_one_place_cannot_serve_two_scopes_or_two_projects(home, place):
    in_project(home, "shop", "host.example:team/shop").ok("sync", "--project", place)
    before = snapshot(place)
    assert "overlaps" in home.refused("sync", place)
    (home.cwd / ".memo").mkdir()
    assert "add --project" in home.refused("sync", ".memo")
    assert snapshot(home.cwd / ".memo") == {}
    mate = home.machine("mate").fill(["private"])
    assert "can't share" in mate.refused("sync", place)
    assert "another project" in in_project(mate, "blog", "host.example:team/blog").refused("sync", "--project", place)
    assert snapshot(place) == before


def test_nothing_goes_to_a_team_after_the_origin_changes(home, place):
    in_project(home, "shop", "host.example:team/shop").ok("sync", "--project", place)
    home.git("remote", "set-url", "origin", "host.example:other/shop")
    home.ok("note", "held back")
    assert "origin has changed" in home.refused("sync")
    assert "held back" not in contents(home, place)
    home.ok("init", "--project")
    home.ok("sync")
    assert "held back" in contents(home, place)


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


def test_nothing_in_a_place_can_write_elsewhere_or_print_a_line(home, place):
    outside, machines = home.path / "outside", place / "machines"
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
    result = home("sync", place)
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


@pytest.mark.parametrize("elsewhere", ["", "blog"])
def test_a_sync_elsewhere_leaves_a_teams_files_in_a_repository_untouched(home, place, elsewhere):
    project(home, "blog")
    shop = project(home, "shop").cwd
    home.ok("sync", "--project", ".memo")
    home.ok("sync", place)
    home.ok("note", "ours")
    before = snapshot(shop)
    go_to(home, elsewhere).ok("sync")
    assert snapshot(shop) == before


def test_a_sync_outside_the_project_says_where_its_team_is_synced(home, team):
    project(home, "shop").ok("sync", "--project", team)
    assert "only from inside its project" in go_to(home, "").refused("sync")


def test_a_place_in_the_repository_is_used_on_any_branch(home):
    project(home, "shop").ok("sync", "--project", ".memo")
    home.git("checkout", "-b", "feature")
    home.ok("note", "ours")
    home.ok("sync")
    assert "ours" in contents(home, home.cwd / ".memo")


def test_each_line_of_the_reply_says_which_place_it_is_about(home, place, team):
    project(home, "shop").ok("sync", "--project", team)
    home.ok("sync", place)
    home.ok("note", "ours")
    assert home.ok("sync").splitlines() == [
        "[your place] Project shop: 0 came in, 1 went out.",
        "[team's place] Project shop: 0 came in, 1 went out.",
    ]


def test_a_team_never_gets_a_fact_that_ended_first_but_learns_when_one_that_it_has_ends(home, laptop, team):
    project(home, "shop").ok("note", "port 3000")
    home.ok("sync", "--project", team)
    project(laptop, "shop").ok("sync", "--project", team)
    home.ok("note", "my salary")
    home.ok("move", "1")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("note", "--replaces", "3", "port 5000")
    laptop.ok("note", "uses npm")
    laptop.ok("sync")
    home.ok("sync")
    home.ok("retire", home.rows()[-1]["id"])
    home.ok("sync")
    assert "Retired #1 2026-03-01 uses npm" in laptop.ok("sync")
    assert laptop.standing() == ["port 5000"]
    assert "salary" not in str(snapshot(team))


def test_git_ignoring_a_place_draws_a_warning(home):
    project(home, "shop").ok("note", "x")
    assert home("sync", "--project", ".memo").err == ""
    (home.cwd / ".gitignore").write_text("*.txt\n")
    home.ok("note", "y")
    assert "git ignores" in home("sync").err


def test_a_team_folder_that_is_not_there_creates_no_store(home):
    home.repository("shop")
    assert "neither a folder" in home.refused("sync", "--project", home.path / "typo")
    assert not (home.path / ".optmem/projects").exists()


def test_odd_folders_in_a_teams_place_are_no_news_and_cost_no_past(home):
    project(home, "shop").ok("sync", "--project", ".memo")
    (own,) = (home.cwd / ".memo/team").iterdir()
    shutil.copytree(own, own.with_name("vm copy"))
    (home.cwd / ".memo/team/x/y/index.txt").mkdir(parents=True)
    assert home.event(source="startup").startswith("Your memory")


def test_a_dry_run_of_joining_a_team_shows_its_notes_and_leaves_nothing(home, laptop):
    project(laptop, "shop").ok("note", "theirs")
    laptop.ok("sync", "--project", ".memo")
    shutil.copytree(laptop.cwd / ".memo", home.repository("shop") / ".memo")
    assert "In: #0 2026-03-01 theirs" in home.ok("sync", "--project", ".memo", "--dry-run")
    assert list(home.path.glob(".optmem/*/*shop*")) == []


def test_a_teams_copy_brings_back_no_retirement_that_nobody_made(home, team):
    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("restore", "0")
    home.ok("note", "hunter2")
    home.ok("sync", "--project", team)
    home.ok("redact", "3", "--yes")
    home.ok("sync")
    assert len(home.rows()) == 4


def test_a_withheld_fact_is_corrected_for_a_teammate_who_notes_the_same_words(home, laptop, team):
    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("sync", "--project", team)
    project(laptop, "shop", SHOP).ok("note", "port 3000")
    laptop.ok("sync", "--project", team)
    sync_all(home, laptop)
    assert laptop.standing() == ["port 4000"]


def test_a_dry_run_counts_a_note_that_is_in_both_places_as_the_sync_does(home, laptop, place, team):
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("sync", "--project", team)
        machine.ok("sync", place)
    laptop.ok("note", "through both places")
    laptop.ok("sync")
    assert "[team's place] Project shop: 0 would come in, 1 would go out." in home.ok("sync", "--dry-run")
    assert "[team's place] Project shop: 0 came in, 1 went out." in home.ok("sync")
