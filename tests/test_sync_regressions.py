"""Short histories of plain folders, in which a sync once published a private note or failed to bring notes back."""

import shutil

import pytest
from support import holders


def enter(home, folder):
    home.cwd = home.path / folder
    home.cwd.mkdir(parents=True, exist_ok=True)


def test_git_init_in_a_project_above_a_private_folder_publishes_no_later_note(home, place):
    enter(home, "work")
    home.ok("init", "--project")
    enter(home, "work/diary")
    home.ok("config", "PRIVATE=on")
    enter(home, "work")
    home.git("init")
    enter(home, "work/diary")
    home.ok("note", "a secret")
    home.ok("sync", place)
    assert holders("a secret", place) == []


def test_a_note_in_a_renamed_private_folder_is_not_published_before_any_session_there(home, place):
    enter(home, "diary")
    home.ok("config", "PRIVATE=on")
    home.cwd = home.cwd.rename(home.path / "journal")
    home.ok("note", "a secret")
    home.ok("sync", place)
    assert holders("a secret", place) == []


@pytest.mark.parametrize("order", [("sync", "init"), ("init", "sync")], ids=" then ".join)
def test_a_folder_that_had_git_init_gets_its_notes_back_after_a_reinstall(home, laptop, place, order):
    commands = {"sync": ["sync", place], "init": ["init", "--project"]}
    for machine in (home, laptop):
        enter(machine, "notes")
        machine.ok("init", "--project")
        machine.ok("note", "from the laptop" if machine is laptop else "from home")
        machine.ok("sync", place)
        machine.git("init")
        machine.ok("init", "--project")
    for machine in (home, laptop):
        shutil.rmtree(machine.path / ".optmem")
        machine.ok("init")
        for name in order:
            machine.ok(*commands[name])
        assert machine.standing() == ["from home", "from the laptop"]
