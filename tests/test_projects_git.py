"""What git is asked about a repository: its origin in any spelling, and its branches in any format."""

import pytest
from support import FORMAT_2, FORMAT_3, SHOP, clone_of, memo, project, stores_of

SPELLINGS = [
    ("ssh://git@ssh.github.com:443/a/b", "https://github.com/a/b"),
    ("https://host.example/scm/a/b.git", "ssh://git@host.example:7999/a/b.git"),
    ("work:a/b", "git@host.example:a/b"),
]


def include_alias(home):
    """In every repository under the home folder, `work:` stands for a host."""
    (home.path / "work.inc").write_text('[url "git@host.example:"]\ninsteadOf = work:\n')
    (home.path / ".gitconfig").write_text('[includeIf "gitdir:~/"]\npath = work.inc\n')


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("urls", SPELLINGS)
def test_two_spellings_of_an_origin_get_one_store(home, urls, order):
    include_alias(home)
    for name, url in zip("xy", urls[::order]):
        home.repository(name, url)
        assert "changed" not in home.event(source="startup")
    assert len(stores_of(home)) == 1


def test_a_gitlab_group_called_scm_is_another_project(home):
    for name, url in (("x", "https://gitlab.com/scm/a/b"), ("y", "https://gitlab.com/a/b")):
        home.repository(name, url)
        home.event(source="startup")
    assert len(stores_of(home)) == 2


@pytest.mark.parametrize("release", [FORMAT_2, FORMAT_3])
@pytest.mark.parametrize("url", [first for first, _ in SPELLINGS])
def test_a_store_from_an_earlier_release_is_unchanged_and_still_pairs(home, place, url, release):
    laptop = home.machine("laptop")
    for machine in (home, laptop):
        include_alias(machine)
        machine.downgrade(release).repository(machine.path.name[:2], url)
        machine.ok("init", "--project")
        assert "changed" not in machine.upgrade().event(source="startup")
    for machine in (home, laptop, home):
        machine.ok("note", f"from {machine.path.name}")
        assert machine("sync", place).err == ""
    assert len(home.standing()) == 2
    assert laptop.standing() == home.standing()
    assert len(stores_of(home) + stores_of(laptop)) == 2


def test_git_is_asked_again_only_when_a_config_file_that_it_reads_has_changed(home, monkeypatch):
    home.repository("shop", "work:a/b")
    home.event(source="startup")
    with monkeypatch.context() as patch:
        patch.delattr(memo, "run_git")
        home.ok("note", "ship_fee is flat")
        assert "ship_fee" in home.reads("fees.py", "ship_fee", session_id="two")
    include_alias(home)
    home.event(source="startup")
    assert "host.example/a/b" in home.ok("projects")
    (home.path / "work.inc").write_text('[url "git@other.example:"]\ninsteadOf = work:\n')
    home.event(source="startup")
    assert "other.example/a/b" in home.ok("projects")


@pytest.fixture(params=["missing", "distrustful"])
def break_git(request):
    def apply(home):
        if request.param == "missing":
            home.env["PATH"] = "/nonexistent"
        else:
            home.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"

    return apply


def test_without_gits_answer_a_clone_keeps_its_store_and_its_origin(home, break_git):
    home.repository("shop", "host.example:a/b")
    home.ok("init", "--project")
    home.ok("note", "kept")
    home.git("config", "user.name", "so that the config changes")
    break_git(home)
    assert home.event(source="startup").startswith("Your memory")
    home.ok("init", "--project")
    assert home.standing() == ["kept"]
    assert "git can't tell" in home.refused("projects", "--new")


@pytest.mark.parametrize("syncs_first", [True, False])
def test_without_gits_answer_a_new_clone_pairs_with_no_folder_of_its_name(home, place, break_git, syncs_first):
    laptop = home.machine("laptop")
    laptop.repository("api")
    laptop.ok("init", "--project")
    laptop.ok("note", "theirs")
    laptop.ok("sync", place)
    if syncs_first:
        home.ok("sync", place)
    home.repository("api", "host.example:a/api")
    break_git(home)
    home.ok("init", "--project")
    home.ok("note", "ours")
    home.ok("sync", place)
    laptop.ok("sync")
    assert home.standing() == ["ours"]
    assert laptop.standing() == ["theirs"]


def test_the_worktrees_of_a_bare_folder_are_named_for_the_folder_above(home):
    home.git("clone", "--bare", home.repository("source"), home.path / "shop/.bare")
    home.git("-C", home.path / "shop/.bare", "worktree", "add", "../main")
    home.cwd = home.path / "shop/main"
    home.ok("init", "--project")
    assert "Project shop (here)" in home.ok("projects")


def test_labels_and_a_teams_sync_work_with_a_reftable(home):
    home.needs_git(2, 45)
    home.git("init", "--ref-format=reftable", "shop")
    home.cwd = home.path / "shop"
    home.commit("2026-03-01", {"setup.py": ""})
    home.ok("sync", "--project", ".memo")
    home.ok("note", "the version is in setup.py")
    home.commit("2026-06-01", {"setup.py": None})
    assert "setup.py is gone" in home.ok("check")
    home.cwd = home.path
    assert "1 went out" in home.ok("sync")


@pytest.mark.parametrize("before", ["", '[remote "origin"]\nurl = host.example:team/shop\n'])
def test_an_origin_that_changes_in_an_included_file_holds_the_store(home, before):
    home = home.machine("José")
    included = home.path / "shop.inc"
    included.write_text(before)
    home.repository("shop", None if before else SHOP)
    home.git("config", "include.path", included)
    home.ok("init", "--project")
    included.write_text('[url "host.example:client/"]\ninsteadOf = host.example:team/\n' + before.replace("shop", "x"))
    assert "client/" in memo.Repository(str(home.cwd / ".git")).origin(home.context())
    assert ("The origin has changed" in home.event(source="startup")) == bool(before)


@pytest.mark.parametrize("command", [["note", "another"], ["projects"]])
def test_a_hold_from_one_command_without_the_users_git_config_is_lifted_by_the_next(home, command):
    home.git("config", "--global", "url.host.example:team/.insteadOf", "work:")
    project(home, "shop", "work:shop").ok("note", "first")
    home.git("config", "core.abbrev", "9")
    home.spawn("note", "second", GIT_CONFIG_GLOBAL="/dev/null")
    home.ok(*command)
    assert "changed" not in (stores_of(home)[0] / "PROJECT").read_text()


def test_a_git_in_the_repository_never_runs(home):
    home.repository("shop", SHOP)
    (home.cwd / "git").write_text("#!/bin/sh\necho >ran\n")
    (home.cwd / "git").chmod(0o755)
    home.env["PATH"] = f".::{home.env['PATH']}"
    home.spawn("init", "--project")
    assert not (home.cwd / "ran").exists()
    assert "team/shop" in home.ok("projects")


@pytest.mark.parametrize(
    ("first", "config"),
    [
        ("host.example:team/shop", '[url "git@host.example:"]\ninsteadOf = h:\n[remote "origin"]\nurl = h:team/shop'),
        ("host.example:team/shop", '[remote "origin"]\nurl = "https://host.example/team/shop.git" # the main one'),
        ("host.example:team/shop", '[remote "upstream"]\n\turl = host.example:team/shop'),
        ("git@ssh.dev.azure.com:v3/org/p/shop", '[remote "origin"]\nurl = https://org@dev.azure.com/org/p/_git/shop'),
        ("git@ssh.dev.azure.com:v3/org/p/shop", '[remote "origin"]\nurl = https://org.visualstudio.com/p/_git/shop'),
    ],
)
def test_each_spelling_of_an_origin_finds_the_same_store(home, first, config):
    clone_of(home, "first", first)
    home.ok("note", "shared fact")
    with open(home.repository("second") / ".git/config", "a") as file:
        file.write(config + "\n")
    assert "shared fact" in home.event(source="startup")
