"""Sync through a git remote: races, refusals, passwords and the user's own git settings."""

import pytest
from support import contents, memo, sync_all


@pytest.fixture
def url(home):
    """Of a bare repository, with a password. Git ignores all before the path, and so opens no connection."""
    home.git("init", "--bare", home.path.parent / "place.git")
    return f"file://jo:hunter2@localhost{home.path.parent}/place.git"


@pytest.mark.parametrize("words", ["doctor", "projects", "move g0 --dry-run", "sync --project --leave"])
def test_a_reply_names_a_place_without_its_password(home, url, words):
    home.fill(1)
    home.repository("shop")
    assert "hunter2" not in home.ok("sync", "--project", url)
    reply = home.ok(*words.split())
    assert "place.git" in reply
    assert "hunter2" not in reply


def test_a_failure_names_a_place_without_its_password_even_if_git_gives_it(home, url):
    git = home.path / "bin/git"
    git.parent.mkdir()
    git.write_text(f"#!/bin/sh\necho 'fatal: unable to access {url}' >&2\nexit 128\n")
    git.chmod(0o755)
    home.env["PATH"] = str(git.parent)
    message = home.refused("sync", url)
    assert "unable to access" in message
    assert "hunter2" not in message


def test_a_push_that_loses_a_race_is_tried_again_and_a_note_meanwhile_is_kept(home, monkeypatch):
    place = home.path.parent / "place.git"
    laptop = home.machine("laptop")
    home.git("init", "--bare", place)
    home.fill(["ours"]).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("note", "more")
    push = memo.GitPlace.push

    def late_push(*arguments):
        monkeypatch.setattr(memo.GitPlace, "push", push)
        laptop.ok("note", "theirs")
        laptop.ok("sync")
        home.ok("note", "meanwhile")
        push(*arguments)

    monkeypatch.setattr(memo.GitPlace, "push", late_push)
    home.ok("sync")
    laptop.ok("sync")
    assert home.standing() == laptop.standing() == ["meanwhile", "more", "ours", "theirs"]


def test_a_damaged_clone_is_made_afresh_and_no_repository_around_it_is_touched(home):
    place = home.path.parent / "place.git"
    home.git("init", "--bare", place)
    home.git("init")
    home.git("commit", "--allow-empty", "-m", "dotfiles")
    home.fill(1).ok("sync", place)
    home.git("remote", "add", "origin", place)
    for damage in (lambda git: (git / "index.lock").touch(), lambda git: (git / "HEAD").unlink()):
        damage(home.path / ".optmem/sync/own/clone/.git")
        home.fill(1)
        assert "1 went out" in home.ok("sync")
        assert home.git("log", "--format=%s").out == "dotfiles\n"


def test_a_git_place_runs_none_of_the_users_filters_or_hooks(home):
    place, proof = home.path.parent / "place.git", home.path.parent / "ran"
    home.git("init", "--bare", place)
    (home.repository("seed") / ".gitattributes").write_text("* filter=own\n")
    home.git("add", "-A")
    home.git("commit", "-m", "attributes")
    home.git("push", place, "main")
    for action in ("smudge", "clean"):
        home.git("config", "--global", f"filter.own.{action}", f"touch {proof}; cat")
    home.fill(1).ok("sync", place)
    assert not proof.exists()
    assert "fact number 0" in contents(home, place)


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


def test_sync_goes_on_with_a_git_that_prints_a_banner(home, laptop, remote):
    for machine in (home, laptop):
        machine.wrap_git("echo Welcome to the build farm; echo two words")
        machine.ok("note", f"from {machine.path.name}")
        machine.ok("sync", remote)
    home.ok("sync")
    assert len(home.standing()) == 2


def test_hooks_in_the_users_git_config_do_not_run_in_our_sync(home, place):
    home.needs_git(2, 54)
    home.git("init", "--bare", place)
    home.git("config", "--global", "hook.lint.command", "false")
    for event in ("pre-commit", "pre-push", "post-checkout"):
        home.git("config", "--global", "--add", "hook.lint.event", event)
    assert "1 went out" in home.fill(1).ok("sync", place)


def test_an_empty_sha256_place_works_or_the_cause_is_named(home):
    home.git("init", "--bare", "--object-format=sha256", "place.git")
    result = home.fill(1)("sync", "place.git")
    assert ("hash algorithm" in result.err) if result.status else ("1 went out" in result.out)


def test_the_background_job_opens_no_dialog_and_uses_a_stored_login(home):
    dialog = home.wrap_git("").with_name("dialog")
    dialog.write_text("#!/bin/sh\necho typed\n")
    dialog.chmod(0o755)
    home.env.update(GIT_ASKPASS=str(dialog), SSH_ASKPASS=str(dialog))
    context = home.context()

    def login():
        return memo.run_git(context, str(home.path), "credential", "fill", stdin=b"url=https://host.example\n")

    assert b"password=typed" in login()
    context.is_unattended = True
    with pytest.raises(memo.MemoError, match="could not read Username"):
        login()
    home.git("config", "--global", "credential.helper", "!printf 'username=jo\\npassword=stored\\n' #")
    assert b"password=stored" in login()
