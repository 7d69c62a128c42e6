"""Private projects: what stays on the machine, and how other machines and clones learn of it."""

import pytest
from support import (
    SHOP,
    clone_of,
    go_to,
    holders,
    is_in,
    is_private,
    later_start,
    memo,
    project,
    snapshot,
    stores_of,
    sync_all,
)

TOLD = "private on another of your machines"
CONVERTED = "has become PRIVATE=on"


def sync_elsewhere(home, *words):
    inside, home.cwd = home.cwd, home.path
    reply = home.ok("sync", *words)
    home.cwd = inside
    return reply


@pytest.fixture(params=[SHOP, None])
def origin(request):
    return request.param


@pytest.fixture
def private(home, place, origin):
    """An empty private project, whose marker is in the place."""
    project(home, "shop", origin).ok("config", "PRIVATE=on")
    sync_elsewhere(home, place)
    return home


def test_the_place_learns_no_name(private, place):
    assert "shop" not in str(snapshot(place))


def test_another_machine_learns_it_before_it_publishes_and_says_so_once(private, laptop, place, origin):
    project(laptop, "shop", origin).ok("note", "confidential")
    assert "0 would go out" in laptop.ok("sync", place, "--dry-run")
    assert TOLD in laptop.ok("sync", place)
    assert TOLD not in sync_elsewhere(laptop)
    assert holders("confidential", place) == []
    assert len(list(place.glob("machines/*/private.txt"))) == 1


def test_it_binds_a_clone_that_is_made_later_and_no_other_project(private, laptop, place, origin):
    laptop.ok("sync", place)
    project(laptop, "blog", "host.example:team/blog").ok("note", "public")
    project(laptop, "shop", origin).ok("note", "confidential")
    sync_elsewhere(laptop)
    assert holders("confidential", place) == []
    assert holders("public", place) != []


def test_ending_privacy_is_done_on_each_machine_and_lasts(private, laptop, place, origin):
    project(laptop, "shop", origin).ok("sync", place)
    laptop.ok("config", "PRIVATE=off")
    sync_all(private, laptop)
    assert is_private(private)
    assert not is_private(laptop)
    private.ok("config", "PRIVATE=")
    laptop.ok("config", "PRIVATE=on")
    sync_all(private, laptop)
    assert is_private(private)


def test_a_sync_that_is_typed_inside_it_sends_nothing(private, place):
    private.ok("note", "confidential")
    private.ok("sync")
    assert holders("confidential", place) == []


def test_it_still_takes_in(home, laptop, place, origin):
    project(laptop, "shop", origin).ok("note", "from before")
    laptop.ok("sync", place)
    project(home, "shop", origin).ok("config", "PRIVATE=on")
    home.ok("sync", place)
    assert home.standing() == ["from before"]


def test_what_was_published_before_stays_and_the_rest_follows_when_privacy_ends(home, place):
    project(home, "shop", SHOP).ok("note", "from before")
    home.ok("sync", place)
    home.ok("config", "PRIVATE=on")
    home.ok("note", "from after")
    home.ok("sync")
    assert is_in(place, "from before")
    assert not is_in(place, "from after")
    home.ok("config", "PRIVATE=off")
    home.ok("sync")
    assert is_in(place, "from after")


def test_what_was_published_under_an_old_origin_stays(home, place):
    project(home, "shop", SHOP).ok("note", "from before")
    home.ok("sync", place)
    home.ok("config", "PRIVATE=on")
    home.git("remote", "set-url", "origin", "host.example:team/renamed")
    home.ok("init", "--project")
    home.ok("sync")
    assert is_in(place, "from before")


def test_a_project_that_becomes_private_during_a_sync_is_not_published(home, place, monkeypatch):
    project(home, "shop", SHOP).ok("note", "confidential")
    identity_of = memo.identity_of

    def interrupted(*arguments):
        home.ok("config", "PRIVATE=on")
        return identity_of(*arguments)

    monkeypatch.setattr(memo, "identity_of", interrupted)
    assert "became private" in home("sync", place).err
    assert not is_in(place, "confidential")


def test_a_store_that_was_lost_is_private_when_it_is_made_afresh(private, origin):
    memo.remove_folder(str(stores_of(private)[0]))
    sync_elsewhere(private)
    private.ok("init", "--project")
    sync_elsewhere(private)
    assert is_private(private)


def test_the_background_job_sends_and_obeys_a_marker_through_git(home, laptop, remote, monkeypatch):
    monkeypatch.setattr(memo, "START_WAIT", 60)
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("sync", remote)
    home.ok("config", "PRIVATE=on")
    home.event(prompt="go on")
    home.wait_for_job()
    laptop.ok("note", "confidential")
    assert TOLD in laptop.event(source="startup")
    assert home.git("--git-dir", remote, "grep", "confidential", "main").status == 1


@pytest.fixture
def diary(home, synced_laptop):
    """A project that is private, with one note."""
    home.repository("diary", "host.example:me/diary")
    home.ok("init", "--project")
    home.ok("config", "PRIVATE=on")
    home.ok("note", "for my eyes")
    return home


@pytest.mark.parametrize("folder", ["diary", ""])
def test_the_job_sends_the_global_store_and_not_a_private_project(diary, place, folder):
    diary.ok("--global", "note", "for all")
    later_start(go_to(diary, folder))
    assert is_in(place, "for all")
    assert not is_in(place, "for my eyes")


def test_a_note_in_a_private_project_starts_no_job(diary):
    diary.ok("sync")
    diary.ok("note", "another")
    context = diary.context()
    assert not memo.is_sync_due(context, [memo.Store(str(path)) for path in (diary.store, *stores_of(diary))], False)


def test_sync_says_how_many_private_projects_stay(diary):
    assert go_to(diary, "").ok("sync") == "[your place] 1 private project stays on this machine.\n"
    project(diary, "legal").ok("config", "PRIVATE=on")
    assert "2 private projects stay on this machine." in diary.ok("sync")


def test_a_dry_run_lists_nothing_of_a_private_project(diary):
    assert diary.ok("sync", "--dry-run") == "[your place] 1 private project stays on this machine.\n"


def test_projects_says_which_are_private(diary):
    project(diary, "blog").ok("note", "public")
    assert diary.ok("projects").count("Private: ") == 1


def test_a_private_project_goes_to_its_team_and_not_to_the_owners_place(diary, place, team):
    diary.ok("sync", "--project", team)
    diary.ok("note", "a later one")
    diary.ok("sync")
    assert is_in(team, "a later one")
    assert holders("a later one", place) + holders("for my eyes", place) == []


def test_use_refuses_to_merge_a_private_store_into_one_that_is_not(diary):
    project(diary, "shop", SHOP)
    assert "its notes would be published" in go_to(diary, "diary").refused("projects", "--use", "shop")
    assert go_to(diary, "shop").standing() == []


def test_use_merges_one_private_store_into_another(diary):
    project(diary, "shop", SHOP).ok("config", "PRIVATE=on")
    go_to(diary, "diary").ok("projects", "--use", "shop")
    assert go_to(diary, "shop").standing() == ["for my eyes"]


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_move_says_when_a_note_leaves_a_private_project(diary, options):
    assert "private" not in diary.ok("move", "g0", *options)
    assert "This project is private, but the global memory is not" in diary.ok("move", "0", *options)


def test_a_move_into_a_private_project_does_not_name_it_in_the_place(diary, place):
    diary.ok("move", "g0")
    diary.ok("sync")
    assert not is_in(place, "diary")


@pytest.mark.parametrize(("folder", "options"), [("", []), ("diary", ["--global"])])
def test_the_global_store_cannot_be_private(diary, folder, options):
    assert "a project's setting" in go_to(diary, folder).refused(*options, "config", "PRIVATE=on")


def test_auto_sync_off_that_is_typed_in_a_project_makes_it_private_and_leaves_the_machine_syncing(home):
    assert CONVERTED in project(home, "shop").ok("config", "AUTO_SYNC=off")
    assert is_private(home)
    assert "AUTO_SYNC    = on" in home.ok("--global", "config")
    assert CONVERTED not in home.event(source="startup")


@pytest.fixture
def stored_off(home):
    """A project with one note, whose config is as an earlier release wrote it for AUTO_SYNC=off."""
    project(home, "shop", SHOP).ok("note", "confidential")
    (stores_of(home)[0] / "config").write_text("AUTO_SYNC = off\n")
    return home


def test_auto_sync_off_that_was_stored_keeps_a_project_private_before_any_start(stored_off, place):
    stored_off.ok("sync", place)
    assert not is_in(place, "confidential")


@pytest.mark.parametrize("by_start", [True, False])
def test_the_next_start_or_config_says_once_that_a_stored_auto_sync_off_has_become_private(stored_off, by_start):
    assert CONVERTED in (stored_off.event(source="startup") if by_start else stored_off.ok("config"))
    assert CONVERTED not in stored_off.event(source="startup") + stored_off.ok("config")
    assert is_private(stored_off)


def test_converting_a_stored_auto_sync_off_makes_no_new_marker(stored_off, place):
    stored_off.ok("sync", place)
    before = snapshot(place)
    stored_off.ok("config")
    stored_off.ok("sync")
    assert snapshot(place) == before


def test_auto_sync_on_says_that_the_project_stays_private(stored_off):
    assert "stays private until you set PRIVATE=off" in stored_off.ok("config", "AUTO_SYNC=on")
    assert is_private(stored_off)


def test_private_off_undoes_a_stored_auto_sync_off(stored_off, place):
    stored_off.ok("config", "PRIVATE=off")
    stored_off.ok("sync", place)
    assert is_in(place, "confidential")


def test_auto_sync_on_in_a_project_is_set_for_the_machine(home):
    home.ok("config", "AUTO_SYNC=off")
    project(home, "shop").ok("config", "AUTO_SYNC=on")
    assert "AUTO_SYNC    = on" in home.ok("--global", "config")


@pytest.mark.parametrize("choice", [["projects", "--new"], ["init", "--project"]])
def test_privacy_follows_the_notes_after_an_origin_has_changed(diary, place, choice):
    home, inside = diary, diary.cwd
    home.repository("public", "host.example:me/public")
    home.ok("sync", "--project", ".memo")
    home.cwd = inside
    home.git("remote", "set-url", "origin", "host.example:me/public")
    home.ok("note", "for my eyes too")
    home.ok(*choice)
    home.cwd = home.path
    home.ok("sync")
    assert not is_in(place, "for my eyes")


def test_a_clone_that_leaves_a_private_memory_with_no_notes_stays_private(home, place):
    project(home, "renamed", SHOP).ok("config", "PRIVATE=on")
    clone_of(home, "left", SHOP)
    home.cwd = home.path / "renamed"
    home.git("remote", "set-url", "origin", "host.example:team/renamed")
    home.ok("init", "--project")
    home.cwd = home.path / "left"
    home.ok("projects", "--new")
    home.ok("note", "confidential")
    home.cwd = home.path
    home.ok("sync", place)
    assert holders("confidential", place) == []


def test_the_sync_that_joins_a_private_fork_to_its_project_publishes_nothing_of_it(home, laptop, place):
    for machine in (home, laptop):
        project(machine, "shop", SHOP).ok("note", "upstream")
        project(machine, "fork", "host.example:jo/shop").ok("sync", place)
    sync_all(home, laptop)
    laptop.ok("config", "PRIVATE=on")
    laptop.ok("note", "private")
    home.ok("projects", "--use", "shop")
    home.ok("sync")
    laptop.cwd = laptop.path / "shop"
    laptop.ok("sync")
    assert holders("private", place) == []


def test_a_project_that_is_made_private_before_its_first_session_stays_here(set_up, place):
    set_up.ok("sync", place)
    set_up.repository("secret", SHOP)
    assert "Changed the settings of the project secret." in set_up.ok("config", "PRIVATE=on")
    set_up.event(source="startup")
    set_up.ok("note", "confidential")
    set_up.wait_for_job()
    go_to(set_up, "").ok("sync")
    assert holders("confidential", place) == []


def test_detaching_says_that_the_global_memory_is_not_private(diary):
    assert "the global memory is not" in diary.ok("projects", "--detach")


def test_private_on_says_that_notes_stay_in_the_place_only_if_some_went_there(home, place):
    home.ok("sync", place)
    assert "stays there" not in project(home, "diary").ok("config", "PRIVATE=on")
    project(home, "shop").ok("note", "published")
    home.ok("sync")
    assert "stays there" in home.ok("config", "PRIVATE=on")


def test_a_machine_that_still_has_the_former_origin_learns_it(home, laptop, place):
    project(home, "shop", SHOP).ok("config", "PRIVATE=on")
    home.git("remote", "set-url", "origin", "host.example:team/renamed")
    home.ok("init", "--project")
    home.ok("sync", place)
    project(laptop, "shop", SHOP).ok("note", "confidential")
    laptop.ok("sync", place)
    assert not is_in(place, "confidential")
