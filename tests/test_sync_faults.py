"""Sync after reinstalls, restores and hand edits: no copy is lost, and no wrong store is fed."""

import itertools
import json
import os
import re
import shutil

import pytest
from support import SHOP, holders, is_killed, memo, project, snapshot, sync_all


def test_a_full_disk_while_a_lost_store_comes_back_leaves_the_place_untouched(home, place, monkeypatch):
    home.fill(5).ok("sync", place)
    shutil.rmtree(home.store)
    home.ok("init")
    before = snapshot(place)

    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(memo.Store, "write_log", full)
        assert "No space" in home.refused("sync")
    assert snapshot(place) == before
    assert "5 came in" in home.ok("sync")


def test_our_own_damaged_copy_is_not_overwritten_before_it_has_been_taken_in(home, place):
    home.fill(5).ok("sync", place)
    shutil.rmtree(home.store)
    home.ok("init")
    (log,) = place.glob("machines/*/global/log-0000.txt")
    whole = log.read_bytes()
    log.write_bytes(whole[:-9])
    assert "can't be read whole" in home.refused("sync")
    log.write_bytes(whole)
    log.with_name("index.txt").unlink()
    assert "5 came in" in home.ok("sync")


def test_stores_that_paired_by_name_part_when_they_get_different_origins(home, laptop, place):
    project(home, "api").ok("sync", place)
    laptop.ok("sync", place)
    project(laptop, "api")
    for machine in (home, laptop):
        machine.git("remote", "add", "origin", f"host.example:{len(machine.path.name)}/api")
        machine.ok("note", machine.path.name)
    sync_all(home, laptop)
    assert home.standing() == [home.path.name]
    assert laptop.standing() == ["laptop"]


@pytest.mark.parametrize("order", ["team first", "both there", "paired before"])
def test_a_folder_of_the_same_name_stays_apart_from_a_teams_store(home, laptop, place, team, order):
    project(home, "api")
    if order == "both there":
        project(laptop, "api")
    if order != "paired before":
        home.ok("sync", "--project", team)
    home.ok("sync", place)
    laptop.ok("sync", place)
    if order != "both there":
        project(laptop, "api")
    home.ok("sync", "--project", team)
    home.ok("note", "for the team")
    laptop.ok("note", "unrelated")
    sync_all(home, laptop)
    assert home.standing() == ["for the team"]
    assert laptop.standing() == ["unrelated"]


def test_nothing_is_written_where_another_repository_has_taken_a_worktrees_path(home):
    project(home, "shop").git("worktree", "add", home.path / "side")
    home.cwd = home.path / "side"
    home.ok("sync", "--project", ".memo")
    home.ok("note", "ours")
    shutil.rmtree(home.cwd)
    (home.repository("side") / ".memo").mkdir()
    home.cwd = home.path
    home.ok("sync")
    assert snapshot(home.path / "side/.memo") == {}


def test_a_timer_uses_a_place_in_the_repository_only_on_the_default_branch(home, laptop):
    shop = project(home, "shop").cwd
    home.ok("sync", "--project", ".memo")
    home.commit("2026-01-01", {})
    home.git("checkout", "-b", "theirs")
    laptop.cwd = shop.parent / "clone"
    shutil.copytree(shop, laptop.cwd)
    laptop.ok("sync", "--project", ".memo")
    laptop.ok("note", "--pin", "unreviewed")
    laptop.ok("sync")
    shutil.copytree(laptop.cwd / ".memo", shop / ".memo", dirs_exist_ok=True)
    home.ok("note", "ours")
    home.cwd = home.path
    before = snapshot(shop)
    assert "default branch" in home("sync").err
    assert snapshot(shop) == before
    home.git("-C", shop, "checkout", "main")
    assert "1 came in, 1 went out" in home.ok("sync")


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


def test_leave_leaves_the_place_that_it_is_given(home, place, team):
    project(home, "shop").ok("sync", place)
    home.ok("sync", "--project", team)
    assert "has not joined" in home.refused("sync", "--leave", "elsewhere")
    assert f"Left {team}" in home.ok("sync", "--leave", team)
    assert f"Synced through {place}" in home.ok("projects")
    assert "Shared" not in home.ok("projects")


def test_a_dry_run_shows_both_ways_and_changes_nothing(home, laptop, place):
    project(laptop.fill(["theirs"]), "shop").ok("note", "a new project")
    laptop.ok("sync", place)
    before = snapshot(place), snapshot(home.fill(["ours"]).path / ".optmem/memory")
    reply = home.ok("sync", place, "--dry-run")
    assert "  In: #1 2026-03-01 theirs\n  Out: #0 2026-03-01 ours\n" in reply
    assert "a new project" in reply
    assert (snapshot(place), snapshot(home.store)) == before
    assert not (home.path / ".optmem/projects").exists()
    assert "No place" in home.refused("sync")


def test_a_chmod_does_not_rename_the_machine(home, place):
    home.fill(1).ok("sync", place)
    home.run("chmod", "-R", "u+x", str(home.path / ".optmem"))
    assert home.ok("sync") == "Nothing new.\n"
    assert len(list(place.glob("machines/*"))) == 1


def test_after_a_reinstall_a_redaction_leaves_no_copy_with_the_text(home, place):
    home.fill(["kept", "hunter2"]).ok("sync", place)
    shutil.rmtree(home.path / ".optmem")
    home.ok("init")
    home.ok("sync", place)
    home.ok("redact", "1", "--yes")
    home.ok("sync")
    assert "hunter2" not in str(snapshot(place))
    assert "kept" in str(snapshot(place))


def test_a_teams_copy_with_redacted_text_is_named_and_left(home, laptop, team):
    project(home, "shop").ok("note", "hunter2")
    home.ok("sync", "--project", team)
    project(laptop, "shop").ok("sync", "--project", team)
    home.ok("redact", "0", "--yes")
    assert "holds redacted text" in home("sync").err
    assert "hunter2" in str(snapshot(team))


@pytest.mark.parametrize("restored", ["memory", ""])
def test_a_backup_from_before_a_redaction_is_redacted_again(home, place, restored):
    folder = home.path / ".optmem" / restored
    home.fill(["hunter2", "kept"]).ok("sync", place)
    shutil.copytree(folder, home.path / "backup")
    home.ok("redact", "0", "--yes")
    home.ok("sync")
    shutil.rmtree(folder)
    shutil.copytree(home.path / "backup", folder)
    home.ok("sync")
    assert home.standing() == ["kept"]
    assert "hunter2" not in str(snapshot(place))
    assert list(place.glob("machines/*/global/redacted.txt"))


@pytest.mark.parametrize("line", [b"#1 2026-03-01 port 5432", b"", b"#1 2026-03-01 [redacted]"])
def test_a_line_edited_by_hand_comes_back_and_the_reply_says_how_to_end_it(home, place, line):
    home.fill(["first", "port 5433", "last"]).ok("sync", place)
    log = home.log.read_bytes()
    home.log.write_bytes(log[:320] + (line and line.ljust(319) + b"\n") + log[640:])
    reply = home.ok("sync")
    assert "own copy: #3 2026-03-01 port 5433" in reply
    assert "memo retire" in reply
    assert "port 5433" in home.standing()


def test_machines_go_on_after_the_remotes_default_branch_is_renamed(home, laptop, remote):
    home.git("-C", remote, "symbolic-ref", "HEAD", "refs/heads/trunk")
    home.fill(["one"]).ok("sync", remote)
    laptop.ok("sync", remote)
    home.git("-C", remote, "branch", "-m", "trunk", "release")
    home.git("-C", remote, "branch", "a-side-branch", "release")
    laptop.ok("note", "two")
    desktop = home.machine("desktop")
    desktop.ok("sync", remote)
    sync_all(laptop, home, desktop)
    assert home.standing() == desktop.standing() == ["one", "two"]
    assert "two" in home.git("-C", remote, "log", "--patch", "release").out


def test_a_refused_push_gives_the_servers_reason_and_nothing_went_out(home, remote):
    home.git("config", "--global", "push.gpgSign", "true")
    home.fill(1).ok("sync", remote)
    hook = remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho over quota\nexit 1\n")
    hook.chmod(0o755)
    result = home.fill(1)("sync")
    assert (result.status, result.out) == (1, "")
    assert "over quota" in result.err
    hook.unlink()
    assert "1 went out" in home.ok("sync")


def test_a_hung_remote_costs_one_timeout_and_leaves_no_process(home, remote, monkeypatch):
    home.fill(1).ok("sync", remote)
    pids, program = home.path.parent / "pids", home.path.parent / "ssh"
    program.write_text(f"#!/bin/sh\necho $$ $GIT_TERMINAL_PROMPT >> {pids}\nexec sleep 60\n")
    program.chmod(0o755)
    home.git("config", "--global", "url.mock:place.insteadOf", remote)
    home.env.update(GIT_SSH=str(program), GIT_SSH_VARIANT="simple")
    monkeypatch.setattr(memo, "UNATTENDED_GIT_SECONDS", 2)
    assert "took over" in home.refused("sync")
    pid, may_prompt = pids.read_text().split()
    assert may_prompt == "0"
    assert home.run("ps", "-o", "stat=", "-p", pid).out.strip()[:1] in ("", "Z")


@pytest.mark.parametrize(
    "change", [{"place": 5}, {"copies": []}, {"pairs": {"a": 1}}, {"stores": {"a": {"b": "c"}}}, {"machine": "../x"}]
)
def test_a_state_with_a_wrong_value_gets_a_clear_line(home, place, change):
    home.fill(1).ok("sync", place)
    state = home.path / ".optmem/sync/own/state.json"
    state.write_text(json.dumps({**json.loads(state.read_text()), **change}))
    assert "state.json is damaged" in home.refused("sync")
    home.ok("sync", place)


def test_an_idle_sync_reads_each_projects_record_a_fixed_number_of_times(home, laptop, place, monkeypatch):
    for number in range(6):
        project(laptop, f"project{number}")
    laptop.ok("sync", place)
    home.ok("sync", place)
    read, init = [], memo.Project.__init__
    monkeypatch.setattr(memo.Project, "__init__", lambda self, folder: read.append(folder) or init(self, folder))
    assert home.ok("sync") == "Nothing new.\n"
    assert len(read) <= 3 * 6


@pytest.mark.parametrize("words", [["doctor"], ["note", "later"]])
def test_a_sync_killed_during_a_redaction_leaves_no_file_with_the_text(home, laptop, place, words):
    home.fill(["hunter2", "kept"]).ok("sync", place)
    laptop.ok("sync", place)
    laptop.ok("redact", "0", "--yes")
    laptop.ok("sync")
    shutil.copytree(home.store, home.path / "before")
    for step in itertools.count():
        shutil.rmtree(home.store)
        shutil.copytree(home.path / "before", home.store)
        was_killed = is_killed(home, step, "sync")
        home(*words)
        assert [name for name in os.listdir(home.store) if name.endswith(".tmp")] == []
        if not was_killed:
            break
    assert step > 4


def test_redact_reaches_a_short_line_that_was_added_by_hand_in_the_backups(home):
    with open(home.fill(["the api is slow"]).log, "ab") as log:
        log.write(b"2026-02-01 pin 1234\n")
    home.ok("doctor", "--fix")
    home.ok("redact", "1", "--yes")
    assert home.run("grep", "-r", "pin 1234", str(home.store)).status == 1


@pytest.mark.parametrize("first", ["start", "sync"])
def test_a_store_that_gains_anothers_origin_is_merged_with_it(home, place, first):
    project(home, "shop", SHOP).ok("note", "older")
    home.ok("sync", place)
    project(home, "scratch").git("remote", "add", "origin", SHOP)
    home.ok("config", "AUTO_SYNC=off", "--global")
    home.ok("note", "newer")
    if first == "start":
        home.event(source="startup")
    else:
        home.ok("sync")
    assert home.standing() == ["newer", "older"]


@pytest.mark.parametrize("way", ["new", "origin removed first", "clone deleted", "clone renamed"])
def test_nothing_done_in_a_clone_that_became_another_project_stays_in_the_old_store(home, place, team, way):
    public = project(home, "public", SHOP).cwd
    home.ok("note", "a team fact")
    home.ok("sync", place)
    home.ok("sync", "--project", team)
    project(home, "private", SHOP).git("remote", "remove", "origin")
    if way != "origin removed first":
        home.git("remote", "add", "origin", "host.example:jo/private")
    home.ok("retire", "0", "--why", "confidential")
    home.ok("note", "confidential")
    if way == "clone deleted":
        shutil.rmtree(home.cwd)
        home.cwd = public
        assert "is now in" in home("init", "--project").err
    else:
        home.cwd = home.cwd.rename(home.path / ("renamed" if way == "clone renamed" else "private"))
        assert "confidential" in home.ok("projects", "--new")
    home.cwd = public
    home.ok("sync")
    assert home.standing() == ["a team fact"]
    assert "confidential" not in str(snapshot(team))
    assert "confidential" not in home.ok("show", "--all")


def test_a_teammates_redaction_leaves_the_owners_place_in_the_same_sync(home, laptop, place, team):
    project(home, "shop", SHOP).ok("note", "hunter2")
    home.ok("sync", place)
    home.ok("sync", "--project", team)
    project(laptop, "shop", SHOP).ok("sync", "--project", team)
    laptop.ok("redact", "0", "--yes")
    laptop.ok("sync")
    home.ok("sync")
    assert "hunter2" not in str(snapshot(place))


def test_a_machine_with_no_origin_is_no_bridge_between_two_origins(home, laptop, place):
    desktop = home.machine("desktop")
    for machine in (home, laptop, desktop):
        project(machine, "api").ok("sync", place)
    sync_all(home, laptop, desktop)
    home.git("remote", "add", "origin", "host.example:x/api")
    laptop.git("remote", "add", "origin", "host.example:y/api")
    home.ok("note", "of x")
    sync_all(laptop, home, desktop)
    assert laptop.standing() == []


def test_after_a_reinstall_a_teams_project_with_no_origin_finds_its_store(home, place, team):
    project(home, "api").ok("note", "kept")
    home.ok("sync", "--project", team)
    home.ok("sync", place)
    shutil.rmtree(home.path / ".optmem")
    home.ok("init")
    home.ok("sync", place)
    assert home.standing() == ["kept"]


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


def test_a_first_copy_that_lacks_its_index_becomes_no_second_project(home, place, team):
    project(home, "shop", SHOP).ok("note", "a fact of the shop")
    home.ok("sync", "--project", team)
    home.ok("sync", place)
    (index,) = place.glob("machines/*/shop-*/index.txt")
    index.unlink()
    home.ok("sync")
    assert len(list(home.path.glob(".optmem/projects/*"))) == 1
    assert SHOP.replace(":", "/") in index.read_text()


@pytest.mark.parametrize("restorer_first", [True, False])
@pytest.mark.parametrize("ending", [["retire", "0"], ["note", "--replaces", "0", "it is in the vault"]])
def test_a_redaction_reaches_what_another_machine_has_restored(home, laptop, place, ending, restorer_first):
    home.fill(["hunter2"]).ok(*ending)
    home.ok("sync", place)
    laptop.ok("sync", place)
    laptop.today = "2026-03-05"
    laptop.ok("restore", "0")
    home.ok("redact", "0", "--yes")
    sync_all(*([laptop, home] if restorer_first else [home, laptop]))
    assert holders("hunter2", home.store, laptop.store, place) == []


def test_words_that_are_noted_again_after_their_redaction_stay(home, laptop, place):
    home.fill(["port 3000"]).ok("retire", "0")
    home.ok("sync", place)
    laptop.ok("sync", place)
    home.ok("redact", "0", "--yes")
    home.today = "2026-03-05"
    home.ok("note", "port 3000")
    sync_all(laptop, home)
    assert laptop.standing() == ["port 3000"]


def test_a_teams_copy_brings_back_no_retirement_that_nobody_made(home, team):
    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("restore", "0")
    home.ok("note", "hunter2")
    home.ok("sync", "--project", team)
    home.ok("redact", "3", "--yes")
    home.ok("sync")
    assert len(home.rows()) == 4


@pytest.mark.parametrize("mover_first", [True, False])
def test_a_note_that_was_moved_while_another_machine_redacted_it_is_erased(home, laptop, place, mover_first):
    home.fill(["hunter2"]).ok("sync", place)
    project(laptop, "shop", SHOP).ok("sync", place)
    laptop.ok("move", "g0")
    home.ok("redact", "0", "--yes")
    first, second = [laptop, home] if mover_first else [home, laptop]
    first.ok("sync")
    assert "Redacted #0, as another of your memories has." in second.ok("sync")
    first.ok("sync")
    assert holders("hunter2", home.path, laptop.path, place) == []


def test_sync_goes_on_with_a_git_that_prints_a_banner(home, laptop, remote):
    for machine in (home, laptop):
        machine.wrap_git("echo Welcome to the build farm; echo two words")
        machine.ok("note", f"from {machine.path.name}")
        machine.ok("sync", remote)
    home.ok("sync")
    assert len(home.standing()) == 2


def test_a_withheld_fact_is_corrected_for_a_teammate_who_notes_the_same_words(home, laptop, team):
    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("sync", "--project", team)
    project(laptop, "shop", SHOP).ok("note", "port 3000")
    laptop.ok("sync", "--project", team)
    sync_all(home, laptop)
    assert laptop.standing() == ["port 4000"]


def test_a_dry_run_gives_the_counts_that_the_sync_then_does(home, laptop, place, team):
    def counts(machine, *words):
        dry = re.findall(r"(\d+) would come in, (\d+) would go out", machine.ok("sync", *words, "--dry-run"))
        assert re.findall(r"(\d+) came in, (\d+) went out", machine.ok("sync", *words)) == dry
        return dry

    project(home, "shop", SHOP).ok("note", "port 3000")
    home.ok("note", "--replaces", "0", "port 4000")
    home.ok("note", "withheld")
    home.ok("retire", "2")
    assert counts(home, "--project", team) == [("0", "1")]
    assert counts(home, place) == [("0", "4")]
    project(laptop, "shop", SHOP).ok("note", "from the laptop")
    assert counts(laptop, "--project", team) == [("1", "1")]
    counts(laptop, place)
    laptop.ok("note", "through both places")
    assert counts(laptop) == [("0", "1")]
    assert counts(home)[0][0] == "2"


def test_a_copy_whose_folder_comes_back_decomposed_syncs(home, laptop, place):
    project(home, "café", SHOP).ok("note", "first")
    home.ok("sync", place)
    (copy,) = place.glob("machines/*/caf*")
    copy.rename(copy.with_name(copy.name.replace("é", "e\u0301")))
    project(laptop, "shop", SHOP).ok("sync", place)
    home.ok("note", "second")
    sync_all(home, laptop)
    assert laptop.standing() == ["first", "second"]
    assert len(list(place.glob("machines/*/caf*"))) == 1
