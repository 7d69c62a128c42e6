"""Which project a past session, or an agent's own memory file, belongs to."""

import json
import os
import re
import shutil

import pytest
from support import FIXTURES, SHOP, add_to_session, learn_words, memo, project, write_file
from support.transcripts import all_pages, line, said, say, shown


@pytest.fixture
def shop(home):
    return project(home, "shop", SHOP)


def memory_file(home, folder, text, agent=".claude"):
    """What an agent noted for a folder, some time ago."""
    name = re.sub("[^A-Za-z0-9]", "-", str(folder))
    path = write_file(home.path / agent / "projects" / name / "memory/MEMORY.md", text)
    os.utime(path, (memo.seconds_at("2026-01-07T12:00"),) * 2)


@pytest.fixture
def renamed(shop):
    """The repository had a session and a memory file, and has since moved from shop to store."""
    say(shop, "of the shop")
    memory_file(shop, shop.cwd, "noted in the shop")
    shop.cwd = shop.cwd.rename(shop.path / "store")
    return shop


def test_a_turn_belongs_to_the_project_of_its_folder(shop):
    here = shop.cwd
    shop.git("worktree", "add", "../gone")
    shutil.rmtree(shop.path / "gone")
    folders = {
        "subfolder": here / "src",
        "inner worktree": here / ".claude/worktrees/gone",
        "outer worktree": shop.path / "gone",
        "clone": shop.repository("clone", SHOP),
        "nested repository": shop.repository("shop/lib"),
        "namesake": shop.repository("other/shop"),
        "longer name": shop.path / "shop2",
        "parent": shop.path,
    }
    for words, folder in reversed(folders.items()):
        say(shop, words, folder=folder)
    shop.cwd = here
    assert said(shop.ok("learn")) == ["clone", "outer worktree", "inner worktree", "subfolder"]


def test_with_one_memory_only_this_folders_sessions_count_and_each_folder_has_its_own_place(home):
    folders = [home.repository("shop"), home.repository("blog")]
    for folder in folders:
        say(home, f"in {folder.name}", folder=folder)
    for home.cwd in folders:
        assert said(all_pages(home)[0]) == [f"in {home.cwd.name}"]


def test_it_counts_as_a_start_in_a_plain_folder(home):
    home.ok("setup", "claude")
    home.cwd = home.path / "acme"
    home.cwd.mkdir()
    say(home, "acme pays late")
    say(home, "after cd", folder=home.cwd / "src")
    say(home, "started below", folder=home.cwd / "src", session="another")
    assert said(home.ok("learn")) == ["acme pays late", "after cd"]
    home.ok(*learn_words(home.ok("learn"), "acme pays late"))
    assert home.standing("--global") == []


def test_a_nested_project_that_has_been_deleted_stays_another_project(shop):
    here = shop.cwd
    say(project(shop, "shop/vendor"), "of the vendor")
    shutil.rmtree(shop.cwd)
    shop.cwd = here
    assert said(shop.ok("learn")) == []


def test_a_renamed_repository_keeps_its_sessions_and_memory_files(renamed):
    assert shown(renamed.ok("learn")) == ["User: of the shop", "noted in the shop"]


@pytest.mark.parametrize("has_run_since", [True, False])
def test_a_new_project_at_the_old_path_gets_none_of_them(renamed, has_run_since):
    if has_run_since:
        renamed.event(source="startup")
    project(renamed, "shop", "host.example:team/other")
    assert shown(renamed.ok("learn")) == []


def test_the_turns_at_one_path_are_divided_between_its_old_project_and_its_new(renamed):
    project(renamed, "shop", "host.example:team/other")
    say(renamed, "of the newcomer", day="2099-01-01")
    assert shown(renamed.ok("learn")) == ["User: of the newcomer"]
    renamed.cwd = renamed.path / "store"
    assert shown(renamed.ok("learn")) == ["User: of the shop", "noted in the shop"]


@pytest.fixture
def removed_worktree(shop):
    """A worktree beside the repository had a session and a memory file."""
    here = shop.cwd
    shop.git("worktree", "add", "../hotfix")
    shop.cwd = shop.path / "hotfix"
    shop.event(source="startup")
    say(shop, "of the worktree")
    memory_file(shop, shop.cwd, "noted in the worktree")
    shop.cwd = here
    shop.git("worktree", "remove", "../hotfix")
    return shop


def test_a_removed_worktree_keeps_its_sessions_and_memory_files(removed_worktree):
    assert shown(removed_worktree.ok("learn")) == ["User: of the worktree", "noted in the worktree"]


def test_a_new_project_in_the_place_of_a_worktree_gets_none_of_them(removed_worktree):
    assert shown(project(removed_worktree, "hotfix").ok("learn")) == []


def test_a_detached_clone_is_no_part_of_the_project(shop):
    here = shop.cwd
    say(project(shop, "clone", SHOP), "of the clone")
    shop.ok("projects", "--detach")
    shop.cwd = here
    assert said(shop.ok("learn")) == []


def test_an_answer_that_was_given_in_another_project_is_left_out(shop):
    here = shop.cwd
    blog = project(shop, "blog").cwd
    shop.cwd = here
    for words in ("look at the blog", "look again"):
        say(shop, words)
        add_to_session(shop.path, "session-2026-01-05", line("assistant", "Its plans.", blog, "2026-01-05T13:00:00Z"))
    assert shown(shop.ok("learn")) == ["User: look at the blog", "User: look again"]


def test_words_after_copilot_has_changed_its_folder_go_to_that_project(shop):
    text = (FIXTURES / "transcripts/shapes/copilot-cwd.jsonl").read_text().replace("@HERE@", str(shop.cwd))
    project(shop, "blog")
    write_file(shop.path / ".copilot/session-state/s1/events.jsonl", text.replace("@OTHER@", str(shop.cwd)))
    assert said(shop.ok("learn")) == ["UNWANTED client B's prices"]


def test_the_agents_own_memory_files_for_this_project_are_read(shop):
    files = {
        f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(shop.cwd))}/memory/MEMORY.md": "from claude",
        ".gemini/tmp/shop-1/memory/a.md": "from gemini",
        ".gemini/tmp/shop-1/.project_root": str(shop.cwd),
        ".gemini/tmp/shop/memory/a.md": "from a namesake",
        ".gemini/tmp/shop/.project_root": str(shop.path / "other/shop"),
    }
    for name, text in files.items():
        (shop.path / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.path / name).write_text(text)
    assert sorted(re.findall(r"(?m)^  (.*)", shop.ok("learn"))) == ["from claude", "from gemini"]


@pytest.mark.parametrize("folder", [".qwen", "runtime"])
def test_qwens_memory_files_are_read(shop, folder):
    shop.env["QWEN_RUNTIME_DIR"] = str(shop.path / "runtime")
    memory_file(shop, shop.cwd, "of the shop", folder)
    memory_file(shop, shop.path / "blog", "of the blog", folder)
    assert shown(shop.ok("learn")) == ["of the shop"]


@pytest.mark.parametrize("file", [".claude/settings.json", "shop/.claude/settings.local.json"])
def test_a_setting_can_name_the_folder_of_claudes_memory_files(shop, file):
    write_file(shop.path / file, json.dumps({"autoMemoryDirectory": "~/notes"}))
    write_file(shop.path / "notes/MEMORY.md", "found")
    assert shown(shop.ok("learn")) == ["found"]


def test_an_emoji_in_a_path_is_two_dashes_in_the_name_of_claudes_folder(home):
    project(home, "shop🛒")
    memory_file(home, home.path / "shop--", "found")
    assert shown(home.ok("learn")) == ["found"]


@pytest.mark.parametrize(("hashes", "wanted"), [(["1a2b"], ["found"]), (["1a2b", "3c4d"], [])])
def test_a_long_path_finds_the_folder_with_its_start_unless_there_are_two(home, hashes, wanted):
    project(home, "deep/" * 40 + "shop")
    for each in hashes:
        memory_file(home, f"{str(home.cwd)[:200]}-{each}", "found")
    assert shown(home.ok("learn")) == wanted
