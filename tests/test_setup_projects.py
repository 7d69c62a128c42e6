"""The setting PROJECTS: how `setup` sets it, and how it is read once from an earlier release's hooks."""

import pytest
from support import SETTINGS, agents_files, home_of_format_5, memo, snapshot, stores_of, write_file


def setting(home):
    """As the global config has it: on, off, or nothing."""
    lines = (home.store / "config").read_text().splitlines()
    return "".join(line.split()[2] for line in lines if line.startswith("PROJECTS"))


@pytest.fixture
def old(bare_home):
    """Set up with --one-memory for every agent, by a release that kept that choice in the hooks."""
    home = home_of_format_5(bare_home.path.parent / "user")
    for name, content in agents_files(home).items():
        (home.path / name).write_bytes(content.replace(b" --projects", b"").replace(b', "--projects"', b""))
    return home


def run_config(home):
    """In a process, since a start of the program is what reads the hooks."""
    return home.run(*home.upgrade().tool, "config")


@pytest.mark.parametrize("target", ["claude", "pi", "AGENTS.md"])
def test_after_any_setup_a_note_in_a_repository_goes_to_that_project(home, target):
    assert "PROJECTS = on" in home.ok("setup", target)
    home.repository("shop")
    home.ok("note", "uses pnpm")
    assert home.standing() == ["uses pnpm"]
    assert home.standing("--global") == []


def test_one_memory_holds_for_an_agent_that_was_set_up_before(home):
    home.ok("setup", "codex")
    assert "with every agent, a new project uses the global memory" in home.ok("setup", "claude", "--one-memory")
    home.repository("shop")
    home.hook("--agent", "codex", "--projects", source="startup")
    home.ok("note", "uses pnpm")
    assert stores_of(home) == []


@pytest.mark.parametrize("words", [["setup", "codex", "--one-memory"], ["config", "PROJECTS=off"]])
def test_off_is_kept_until_it_is_undone(home, words):
    home.ok(*words)
    assert "PROJECTS" not in home.ok("setup", "claude")
    assert "PROJECTS is off" in home.ok("setup")
    assert "PROJECTS = on" in home.ok("setup", "claude", "--projects")
    assert "PROJECTS is off" not in home.ok("setup")


def test_config_turns_it_on_with_no_set_up(home):
    home.ok("config", "PROJECTS=on")
    home.repository("shop")
    home.ok("note", "uses pnpm")
    assert len(stores_of(home)) == 1


@pytest.mark.parametrize("agent", memo.AGENTS)
def test_changing_it_changes_no_hook_command(home, agent):
    home.ok("setup", agent)
    before = {name: content for name, content in agents_files(home).items() if not name.endswith(".js")}
    assert "default" not in home.ok("setup", agent, "--one-memory")
    assert before.items() <= agents_files(home).items()


def test_both_choices_at_once_are_refused(home):
    assert "either" in home.refused("setup", "claude", "--projects", "--one-memory")


@pytest.mark.parametrize("words", [[], ["--upgrade"], ["claude", "--dry-run"], ["claude", "--remove"]])
def test_what_makes_no_set_up_does_not_set_it(home, words):
    home.ok("setup", *words)
    assert setting(home) == ""


def test_it_stays_after_remove(set_up):
    set_up.ok("setup", "claude", "--remove")
    assert setting(set_up) == "on"


def test_the_installer_turns_nothing_on_for_someone_who_never_ran_setup(installed):
    installed.install()
    assert setting(installed) == ""


def test_the_installer_keeps_one_memory_and_a_later_setup_does_too(old):
    old.install()
    old.ok("setup", "claude")
    assert setting(old) == "off"


@pytest.mark.parametrize(
    ("file", "end", "option"),
    [(SETTINGS["gemini"], "--agent gemini", " --projects"), (".pi/agent/extensions/memo.js", '"pi"', ', "--projects"')],
)
def test_it_is_on_if_one_agents_old_hook_had_projects(old, file, end, option):
    write_file(old.path / file, (old.path / file).read_text().replace(end, end + option, 1))
    run_config(old)
    assert setting(old) == "on"


def test_the_old_hooks_are_read_only_once(old):
    run_config(old)
    path = old.path / SETTINGS["claude"]
    write_file(path, path.read_text().replace("--agent claude", "--agent claude --projects", 1))
    old.hook("--agent", "claude", "--projects", source="startup")
    assert setting(old) == "off"


def test_a_hook_with_projects_sets_it_where_no_file_of_hooks_is_found(home):
    home.hook("--agent", "claude", "--projects", source="startup")
    assert setting(home) == "on"


def test_a_store_that_memory_dir_names_is_not_given_the_old_hooks_choice(old):
    old.env["MEMORY_DIR"] = str(old.store)
    before = snapshot(old.store)
    run_config(old)
    assert snapshot(old.store) == before


@pytest.mark.parametrize(("option", "value"), [("--one-memory", "off"), ("--projects", "on")])
def test_the_choice_needs_no_agents_name(home, option, value):
    assert home.ok("setup", option).count("\n") == 1
    assert setting(home) == value
