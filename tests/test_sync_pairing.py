"""Which project on one machine sync takes for which on another."""

import shutil

import pytest
from support import SHOP, Home, go_to, in_project, project, snapshot, sync_all


def test_projects_pair_by_origin_or_by_name_and_a_later_clone_finds_its_store(home, any_place):
    laptop = home.machine("laptop")
    for machine, name in ((home, "shop"), (laptop, "shop-clone")):
        in_project(machine, name, "host.example:team/shop").ok("note", f"from {name}")
    for machine in (home, laptop):
        in_project(machine, "scratch").ok("note", f"scratch {machine is home}")
    in_project(home, "blog").ok("note", "only here")
    home.ok("sync", any_place)
    laptop.ok("sync", any_place)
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


def test_of_two_projects_with_one_name_only_one_pairs_with_another_machines(home, place):
    in_project(home, "work/api").ok("note", "for work")
    in_project(home, "play/api").ok("note", "for fun")
    home.ok("sync", place)
    laptop = in_project(home.machine("laptop"), "api")
    laptop.ok("sync", place)
    assert projects_of(laptop) == [["for fun"], ["for work"]]


def test_a_new_project_stays_apart_from_its_namesake_on_a_machine_that_joins_again(home, place):
    in_project(home, "work/api").ok("note", "for work")
    home.ok("sync", place)
    laptop = home.machine("laptop")
    laptop.ok("sync", place)
    laptop.ok("sync", "--leave")  # which forgets what was paired
    in_project(home, "play/api").ok("note", "for fun")
    home.ok("sync")
    laptop.ok("sync", place)
    assert projects_of(laptop) == [["for fun"], ["for work"]]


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
    go_to(home, "side").ok("sync", "--project", ".memo")
    home.ok("note", "ours")
    shutil.rmtree(home.cwd)
    (home.repository("side") / ".memo").mkdir()
    (go_to(home, "shop").cwd / ".memo").mkdir()
    home.ok("sync")
    assert snapshot(home.path / "side/.memo") == {}
    assert "ours" in str(snapshot(home.path / "shop/.memo"))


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


def test_machines_pair_plain_folders_only_by_their_path_below_the_home_folder(home, laptop, place):
    for machine in (home, laptop):
        for path in ("work/a #1", "work/a #2" if machine is home else "play/a #2", "../outside"):
            go_to(machine, path).ok("init", "--project")
            machine.ok("note", f"{machine.path.name} in {path}")
        machine.ok("sync", place)
    project(laptop, "a #1")
    sync_all(home, laptop)
    assert laptop.standing() == []
    assert go_to(laptop, "work/a #1").standing() == ["Jo's home in work/a #1", "laptop in work/a #1"]
    assert go_to(laptop, "play/a #2").standing() == ["laptop in play/a #2"]
    assert go_to(laptop, "../outside").standing() == ["laptop in ../outside"]
