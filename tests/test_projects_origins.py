"""A clone whose origin changes, and forks: what is held back, what is merged, and what stays apart."""

import shutil

import pytest
from support import HARMLESS, SHOP, clone_of, holders, project, snapshot, stores_of, sync_all


def test_a_note_made_after_an_origin_changed_reaches_no_team_by_any_way(home, laptop, place, team):
    project(home, "older", SHOP)
    for machine in (project(home, "newer", SHOP), project(laptop, "shop", SHOP)):
        machine.ok("sync", place)
        machine.ok("sync", "--project", team)
    home.cwd = home.path / "older"
    home.git("remote", "set-url", "origin", "host.example:client/secret")
    home.ok("note", "confidential")
    sync_all(home, laptop)
    assert "confidential" not in str(snapshot(place))
    home.ok("projects", "--new")
    sync_all(home, laptop)
    assert "confidential" in str(snapshot(place))
    assert "confidential" not in str(snapshot(team))
    assert laptop.standing() == []


def test_a_clone_that_became_private_shares_nothing_with_the_public_one(home, laptop, place):
    project(home, "shop", SHOP).ok("sync", place)
    project(laptop, "shop", SHOP).ok("sync", place)
    home.git("remote", "set-url", "origin", "host.example:jo/private")
    home.ok("init", "--project")
    home.ok("note", "private")
    laptop.ok("note", "public")
    sync_all(home, laptop)
    assert home.standing() == ["private"]
    assert laptop.standing() == ["public"]


def test_a_renamed_project_leaves_no_old_copy_and_gets_no_second_store(home, place):
    project(home, "shop", SHOP).ok("note", "kept")
    home.ok("sync", place)
    home.git("remote", "set-url", "origin", "host.example:team/store")
    home.ok("init", "--project")
    sync_all(home)
    assert len(list(place.glob("machines/*/shop-*"))) == 1
    assert home.ok("projects").count("Project ") == 1


def test_projects_use_on_one_machine_joins_the_stores_on_the_other(home, laptop, place):
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("note", "upstream")
        project(machine, "fork", "host.example:jo/shop").ok("note", "in the fork")
        machine.ok("sync", place)
    home.ok("projects", "--use", "shop")
    sync_all(home, laptop)
    before = snapshot(place)
    sync_all(home, laptop)
    assert laptop.standing() == ["in the fork", "upstream"]
    assert snapshot(place) == before


def test_a_clone_that_still_has_the_old_origin_after_a_renaming_holds_nothing_up(home):
    stale = project(home, "stale", SHOP).cwd
    project(home, "shop", SHOP).git("remote", "set-url", "origin", "host.example:team/store")
    home.ok("init", "--project")
    home.cwd = stale
    assert home.event(source="startup").startswith("Your memory")


def test_a_clone_that_found_its_store_by_origin_after_a_reinstall_still_notices_a_change(home, laptop, place):
    project(home, "blog", SHOP).ok("note", "kept")
    home.ok("sync", place)
    project(laptop, "blog", SHOP)
    shutil.rmtree(laptop.path / ".optmem")
    laptop.ok("init")
    laptop.ok("sync", place)
    laptop.ok("init", "--project")
    laptop.git("remote", "set-url", "origin", "host.example:team/renamed")
    result = laptop("sync")
    assert result.status == 0
    assert "origin has changed" in result.err
    assert laptop.standing() == ["kept"]


def test_a_changed_origin_holds_back_that_project_and_nothing_else(home, laptop, remote):
    project(home, "shop", SHOP).ok("sync", remote)
    home.git("remote", "set-url", "origin", "host.example:team/other")
    home.ok("note", "of the other project")
    home.ok("--global", "note", "prefers tabs")
    assert home("sync").status == 0
    laptop.ok("sync", remote)
    assert laptop.standing() == ["prefers tabs"]
    assert project(laptop, "shop", SHOP).standing() == []


def test_a_renaming_can_be_undone(home, laptop, place):
    project(home, "shop", SHOP).ok("sync", place)
    project(laptop, "shop", SHOP).ok("sync", place)
    for origin in ("host.example:team/store", SHOP):
        home.git("remote", "set-url", "origin", origin)
        home.ok("init", "--project")
        sync_all(home, laptop)
    home.ok("note", "back again")
    sync_all(home, laptop)
    assert laptop.standing() == ["back again"]


def test_a_store_merged_into_a_teams_does_not_bring_its_former_origin_along(home, laptop, place, team):
    private = "host.example:jo/shop"
    project(home, "shop", SHOP).ok("sync", place)
    project(laptop, "shop", private).ok("sync", place)
    home.ok("sync", "--project", team)
    home.git("remote", "set-url", "origin", private)
    home.ok("projects", "--new")
    home.ok("sync")
    home.git("remote", "set-url", "origin", SHOP)
    home.ok("init", "--project")
    laptop.ok("note", "a private fact")
    sync_all(home, laptop, home)
    assert "a private fact" in str(snapshot(place))
    assert "a private fact" not in str(snapshot(team))


def test_use_asks_first_while_another_machine_shares_the_project_with_a_team(home, laptop, place, team):
    project(home, "shop", SHOP).ok("sync", "--project", team)
    home.ok("sync", place)
    project(laptop, "fork", "host.example:me/fork").ok("sync", place)
    assert "A team shares shop" in laptop.spawn("projects", "--use", "shop").err
    home.ok("sync", "--leave", team)
    sync_all(home, laptop)
    assert laptop.spawn("projects", "--use", "shop").status == 0


def test_use_names_the_settings_that_are_gone(home):
    project(home, "shop", SHOP).ok("config", "WAKE_LINES=50")
    project(home, "fork", "host.example:me/fork").ok("config", "NAP_EVERY=4", "WAKE_LINES=50")
    reply = home.ok("projects", "--use", "shop")
    assert "NAP_EVERY=4 is gone" in reply
    assert "WAKE_LINES" not in reply


def test_a_renamed_clone_keeps_its_store_when_a_lost_one_comes_back(home, place):
    project(home, "shop", SHOP).ok("note", "of the shop")
    backup = shutil.copytree(home.path / ".optmem/projects", home.path / "backup")
    home.git("remote", "set-url", "origin", "host.example:me/other")
    home.ok("projects", "--new")
    home.ok("sync", place)
    shutil.rmtree(home.path / ".optmem/projects")
    backup.rename(home.path / ".optmem/projects")
    home.git("remote", "set-url", "origin", "host.example:team/renamed")
    home.ok("init", "--project")
    home.ok("sync")
    assert home.standing() == ["of the shop"]


def test_an_origin_that_is_added_is_recorded_and_a_change_is_announced(home):
    project(home, "app").ok("note", "a project fact")
    home.git("remote", "add", "origin", "host.example:a/app")
    assert not home.event(source="startup").startswith("memo:")
    assert "host.example/a/app" in home.ok("projects")
    home.git("remote", "set-url", "origin", "host.example:b/app")
    assert "origin has changed" in home.event(source="startup").splitlines()[0]
    home.ok("init", "--project")
    assert "origin has changed" not in home.event(source="startup")
    assert home.texts() == ["a project fact"]


def test_an_origin_that_format_2_recorded_as_typed_has_not_changed(home):
    clone_of(home, "shop", "alias:team/shop")
    home.git("config", "--global", "url.git@host.example:.insteadOf", "alias:")
    assert "changed" not in home.event(source="startup")
    assert "host.example/team/shop" in home.ok("projects")


def test_a_renamed_origin_that_a_second_clone_already_has_ends_as_one_store(home):
    clone_of(home, "first", "host.example:team/old")
    home.ok("note", "from the first")
    home.git("remote", "set-url", "origin", "host.example:team/new")
    clone_of(home, "second", "host.example:team/new")
    home.ok("note", "from the second")
    home.cwd = home.path / "first"
    home.ok("init", "--project")
    home.cwd = home.path / "second"
    assert len(stores_of(home)) == 1
    assert home.standing() == ["from the first", "from the second"]


def test_a_fork_uses_the_named_store_with_no_warning_and_a_team_is_asked_about(home):
    clone_of(home, "shop", "host.example:team/shop")
    home.ok("note", "upstream")
    home.ok("sync", "--project", ".memo")
    clone_of(home, "forks/shop", "host.example:jo/shop")
    home.ok("note", "in the fork")
    assert "A team shares" in home.spawn("projects", "--use", "shop").err
    assert "No project" in home.refused("projects", "--use", "blog")
    home.ok("projects", "--use", "shop", "--yes")
    assert home.standing() == ["in the fork", "upstream"]
    assert len(stores_of(home)) == 1
    assert home.event(source="startup").startswith("Your memory")


def test_projects_new_moves_and_lists_what_was_saved_since_the_origin_changed(home):
    clone_of(home, "shop", "host.example:team/shop")
    home.ok("note", "before")
    assert "Change the origin first" in home.refused("projects", "--new")
    home.git("remote", "set-url", "origin", "host.example:jo/other")
    home.ok("note", "after")
    assert "#1 2026-03-01 after" in home.ok("projects", "--new")
    assert home.standing() == ["after"]
    assert "changed" not in clone_of(home, "again", "host.example:team/shop")
    assert home.standing() == ["before"]


@pytest.mark.parametrize("ending", ["init here", "init there", "old origin back"])
def test_a_hold_lasts_until_every_changed_clone_is_settled(home, place, ending):
    clone_of(home, "first", SHOP)
    home.ok("sync", place)
    clone_of(home, "second", SHOP)
    order = ["second", "first"] if ending == "init there" else ["first", "second"]
    for name in order:
        home.cwd = home.path / name
        home.git("remote", "set-url", "origin", f"host.example:jo/{name}")
        home.event(source="startup")
    home.cwd = home.path / "second"
    home.ok("note", "confidential")
    home.cwd = home.path / "first"
    if ending == "old origin back":
        home.git("remote", "set-url", "origin", SHOP)
    else:
        assert "/second: it was" in home("init", "--project").err
    sync_all(home)
    assert holders("confidential", place) == []
    home.cwd = home.path / "second"
    home.ok("projects", "--new")
    assert home.standing() == ["confidential"]
    home.cwd = home.path / "first"
    assert home.standing() == []


def test_notes_that_one_changed_clone_took_leave_no_trace_in_the_next_ones_memory(home):
    clone_of(home, "first", SHOP)
    clone_of(home, "second", SHOP)
    for name in ("first", "second"):
        home.cwd = home.path / name
        home.git("remote", "set-url", "origin", f"host.example:jo/{name}")
    home.ok("note", "of the second")
    home.ok("projects", "--new")
    home.cwd = home.path / "first"
    home.ok("projects", "--new")
    assert home.ok("note", "of the first") == "Saved as #0.\n"


def test_a_split_takes_no_older_note_from_a_log_that_an_editor_has_stripped(home):
    project(home, "shop", SHOP).ok("note", "of the old project")
    (log,) = home.path.glob(".optmem/projects/*/LOG.txt")
    log.write_bytes(HARMLESS["stripped"](log.read_bytes()))
    home.git("remote", "set-url", "origin", "host.example:client/other")
    home.ok("projects", "--new")
    assert home.standing() == []


def test_a_clone_keeps_the_store_that_it_found_when_another_clone_has_the_same_lost_pointer(home, laptop, place):
    project(laptop, "shop", SHOP).ok("note", "kept")
    laptop.ok("sync", place)
    first = project(home, "first", SHOP).cwd
    second = project(home, "second", SHOP).cwd
    home.git("remote", "set-url", "origin", "host.example:team/store")
    shutil.rmtree(home.path / ".optmem")
    home.ok("init")
    home.ok("sync", place)
    for home.cwd in (first, second):
        home.ok("init", "--project")
    home.cwd = first
    assert home.standing() == ["kept"]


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
