"""What a set-up grants in an agent's sandbox, and how an upgrade takes back what was too wide."""

import os
import re

import pytest
from support import SETTINGS, as_installed, home_of_format_5, json_at, later_start, memo, set_json, write_file

ALLOW_WRITE, EXCLUDED = "sandbox.filesystem.allowWrite", "sandbox.excludedCommands"
COPILOT, COPILOT_PATHS = ".copilot/settings.json", "sandbox.userPolicy.filesystem"
STORE_FOLDERS = ["memory", "projects", "folders", "private-sessions"]
each_way = pytest.mark.parametrize("way", ["all", "--upgrade"])


@pytest.fixture
def old(bare_home):
    return home_of_format_5(bare_home.path.parent / "user")


@pytest.fixture(params=["new", "upgraded"])
def current(request, bare_home):
    path = bare_home.path.parent / "user"
    home = as_installed(path) if request.param == "new" else home_of_format_5(path)
    for word in ["claude", "copilot"] if request.param == "new" else ["--upgrade"]:
        home.ok("setup", word)
    return home


def test_claude_codes_sandbox_gets_no_folder_and_lets_out_only_the_everyday_commands(current):
    settings = current.path / SETTINGS["claude"]
    rules = [rule for rule in json_at(settings, "permissions.allow") if rule.startswith("Bash(")]
    assert json_at(settings, "sandbox") == {"excludedCommands": [rule[5:-1] for rule in rules]}
    assert {rule.split()[-2] for rule in rules} == set(memo.everyday_names()) - {"redact", "learn", "setup", "sync"}


def test_copilots_sandbox_may_read_the_program_and_write_only_to_the_stores(current):
    root = current.path / ".optmem"
    writable = [str(root / name) for name in STORE_FOLDERS]
    assert json_at(current.path / COPILOT, COPILOT_PATHS) == {"readonlyPaths": [str(root)], "readwritePaths": writable}


def test_the_folders_that_copilot_is_granted_exist(current):
    assert [name for name in STORE_FOLDERS if not (current.path / ".optmem" / name).is_dir()] == []


@each_way
def test_only_our_folders_leave_the_owners_lists(old, way):
    own = ["~/builds", f"{old.path}/.optmem-notes", f"{old.path}/.optmem/exports"]
    lists = [(old.path / SETTINGS["claude"], ALLOW_WRITE), (old.path / COPILOT, f"{COPILOT_PATHS}.readwritePaths")]
    for path, keys in lists:
        set_json(path, keys, own + json_at(path, keys))
    old.ok("setup", way)
    assert json_at(*lists[0]) == own
    assert json_at(*lists[1]) == own + [f"{old.path}/.optmem/{name}" for name in STORE_FOLDERS]


@each_way
@pytest.mark.parametrize(
    ("file", "keys", "entry"),
    [(SETTINGS["claude"], ALLOW_WRITE, ".optmem/projects"), (COPILOT, f"{COPILOT_PATHS}.readwritePaths", ".optmem")],
)
def test_an_old_grant_that_the_owner_puts_back_stays(old, file, keys, entry, way):
    old.ok("setup", "--upgrade")
    set_json(old.path / file, keys, [str(old.path / entry)])
    old.ok("setup", way)
    assert json_at(old.path / file, keys) == [str(old.path / entry)]


@each_way
@pytest.mark.parametrize("file", [SETTINGS["claude"], COPILOT])
def test_nothing_replaces_a_grant_that_the_owner_had_taken_out(old, file, way):
    set_json(old.path / file, "sandbox", None)
    assert re.search(r"taken it out: .*sandbox\.", old.ok("setup", way))
    assert json_at(old.path / file, "sandbox") is None


@each_way
def test_taking_back_claude_codes_grant_adds_no_permission(old, way):
    set_json(old.path / SETTINGS["claude"], "permissions", None)
    old.ok("setup", way)
    assert json_at(old.path / SETTINGS["claude"], EXCLUDED)
    assert json_at(old.path / SETTINGS["claude"], "permissions") is None


@each_way
def test_qwens_old_rules_give_way_to_the_permission_hook_and_to_no_other(old, way):
    path = old.path / ".qwen/settings.json"
    set_json(path, "permissions.allow", ["Bash(ls *)", f"Bash({old.tool[0]} note *)"])
    set_json(path, "hooks.PermissionRequest", None)
    set_json(path, "hooks.PostToolUse", None)
    old.ok("setup", way)
    assert json_at(path, "permissions.allow") == ["Bash(ls *)"]
    assert len(json_at(path, "hooks.PermissionRequest")) == 1
    assert json_at(path, "hooks.PostToolUse") is None


def test_remove_takes_out_the_old_grants_too(old):
    old.ok("setup", "all", "--remove")
    assert not (old.path / SETTINGS["claude"]).exists()
    assert not (old.path / COPILOT).exists()


def test_the_background_sync_waits_quietly_where_its_folder_cannot_be_written(
    home, synced_laptop, monkeypatch, patient_start
):
    synced_laptop.ok("note", "staging needs the VPN")
    synced_laptop.ok("sync")
    access = os.access
    with monkeypatch.context() as sandbox:
        sandbox.setattr(os, "access", lambda path, mode: ".optmem/sync" not in str(path) and access(path, mode))
        assert "sync" not in later_start(home).lower()
    assert not (home.store / ".cache/job").exists()
    assert "staging needs the VPN" in home.event(source="startup", session_id="outside")


@pytest.mark.parametrize(("file", "keys"), [(SETTINGS["claude"], "allowWrite"), (COPILOT, "readwritePaths")])
def test_a_grant_in_settings_that_cannot_be_edited_is_named(old, file, keys):
    write_file(old.path / file, "// mine\n" + (old.path / file).read_text())
    assert keys in old("setup", "--upgrade").err.partition("Add this by hand")[0]


def test_copilots_grant_is_taken_back_once_its_settings_can_be_edited(old):
    text = (old.path / COPILOT).read_text()
    write_file(old.path / COPILOT, "// mine\n" + text)
    assert old("setup", "--upgrade").status == 1
    write_file(old.path / COPILOT, text)
    old.ok("setup", "--upgrade")
    assert str(old.path / ".optmem") not in json_at(old.path / COPILOT, f"{COPILOT_PATHS}.readwritePaths")


def test_an_upgrade_says_which_grants_it_takes_back(old):
    output = old.ok("setup", "--upgrade")
    assert f"claude: memo's entries in {ALLOW_WRITE} granted too much" in output
    assert f"copilot: memo's entries in {COPILOT_PATHS}.readwritePaths granted too much" in output
