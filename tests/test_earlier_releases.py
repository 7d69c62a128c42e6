"""What a release wrote and said, as `record_format.py` recorded it, holds in this one."""

import json
import re
import shutil

import pytest
from support import (
    FIXTURES,
    FORMAT_2,
    FORMAT_3,
    FORMAT_4,
    FORMAT_5,
    Home,
    holders,
    hook_text,
    learn_words,
    project,
    restore,
    snapshot,
    stores_of,
)

RELEASES = ["format-1", "format-2", "format-3", "format-4", "format-5"]
COMMITS = {"format-2": FORMAT_2, "format-3": FORMAT_3, "format-4": FORMAT_4, "format-5": FORMAT_5}
AGENTS = ["claude", "codex", "gemini", "opencode", "pi"]
HOOK_FILES = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"]
MCP_FILES = [
    ".claude.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".config/opencode/opencode.json",
    ".pi/agent/mcp.json",
]
TASK, ANSWER = "why does the invoice exporter hang behind pgbouncer?", "deadlocks when pgbouncer runs"
FIXED_PHRASE = re.compile(
    r" *#g?\d.*|(Pinned|Replaced|Retired) #.*|Recalled #[^\"]*|Saved as #g?\d+\.|Compress memories #\d+-\d+"
    r"|Run: .* --stamp |Run: .*|\d+-\d+ (saved|is already settled)\.|Nothing left to compress\.|Not awake yet\..*"
    r"|You are awake\.|No memories yet\.|No match\.|\d+ match(es)?\.|No memory at \S+"
)
# By command: a recorded line that has changed on purpose, and how the line starts now.
CHANGED = {
    "memo --global note 'the user likes short answers'": {"Saved as #18.": "Saved as #g18."},
    # The request is for a block that wake shows, now that the global memory's share of its budget is counted.
    "memo nap 0-7 'shop: pnpm' 8-15 'shop: fillers' 0-15 'shop: pnpm; fillers'": {
        "Nothing left to compress.": "Compress memories #8-11"
    },
    # What has ended takes no line, which leaves room to open this block.
    "memo wake": {"#0-7 DATE shop: pnpm": "#4 DATE shop filler 2"},
}
PLACEHOLDER = re.compile(r"#g?\d+ DATE \[(replaced by #g?\d+|pinned above|redacted)\]")
since_format_2 = pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
since_format_3 = pytest.mark.parametrize("release", RELEASES[2:], indirect=True)


@pytest.fixture(params=RELEASES)
def release(request):
    return FIXTURES / request.param


def undated(line):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", line)


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    """A fresh `~/.optmem` with its bytecode. Tests copy it, as installing compiles memo twice."""
    home = Home(tmp_path_factory.mktemp("installed"))
    home.install()
    return home.path / ".optmem"


@pytest.fixture
def plain_home(bare_home, installation):
    """An installed home whose path needs no quotes, like the recorded one, in a folder `shop`."""
    home = Home(bare_home.path.parent / "user")
    shutil.copytree(installation, home.path / ".optmem")
    home.tool = [str(home.path / ".optmem/memo")]
    home.env["PATH"] = f"{home.path}/.optmem:{home.env['PATH']}"
    home.cwd = home.path / "shop"
    home.cwd.mkdir()
    return home


@pytest.fixture
def released(plain_home, release):
    """The recorded home, with today's tool installed over the release's."""
    home = plain_home
    restore(release / "home", home.path)
    home.git("init")
    (home.cwd / ".git/memo-store").write_bytes((release / "memo-store").read_bytes())
    return home


def hook_command(home, file, event="SessionStart"):
    return json.loads((home.path / file).read_text())["hooks"][event][0]["hooks"][0]["command"]


def as_stdin(home, **event):
    return json.dumps({"cwd": str(home.cwd), "session_id": "one", **event}).encode()


def lines_of(output):
    """Without their dates. A hook's JSON is taken apart at its escaped newlines."""
    return undated(output).replace("\\n", "\n").splitlines()


def promised(step):
    """The fixed phrases of a recorded reply. Stamps, hints, and what is asked after a correction are free to change."""
    lines = lines_of("\n".join(step["output"]))
    if step["command"].endswith("# asks after a correction"):
        lines = [line for line in lines if not line.startswith(("  ", "Compress memories", "Run:"))]
    if "memo wake" in step["command"]:
        lines = [line for line in lines if not PLACEHOLDER.fullmatch(line)]
    lines = [CHANGED.get(step["command"], {}).get(line, line) for line in lines]
    return [phrase[0] for phrase in map(FIXED_PHRASE.match, lines) if phrase]


def test_commands_keep_their_statuses_and_fixed_phrases(plain_home, release):
    for step in json.loads((release / "transcript.json").read_text(encoding="utf-8")):
        result = plain_home.shell(step["command"])
        assert result.status == step["status"], step["command"]
        lines = iter(lines_of((result.err + result.out).replace(str(plain_home.path), "@HOME@")))
        for phrase in promised(step):
            assert any(line.startswith(phrase) for line in lines), (step["command"], phrase)


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_stores_open_whole_and_unchanged(released, scope):
    store = released.store if scope else next((released.path / ".optmem/projects").iterdir())
    before = snapshot(store)
    shown = released.ok(*scope, "show", "--all").splitlines()
    stored = [line.rstrip() for line in before["LOG.txt"].decode().splitlines()]
    assert [re.sub(r"(?<!\]) \[(replaced by #\d+|retired)\]$", "", line) for line in shown] == stored
    assert "No faults." in released.ok(*scope, "doctor")
    assert snapshot(store) == before


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_summaries_and_pins_outlast_the_first_write(released, scope):
    before = released.ok(*scope, "zoom", "0-15")
    assert "fillers" in before
    assert released.spawn(*scope, "note", "a new fact").err == ""
    assert released.ok(*scope, "zoom", "0-15") == before
    woken = undated(released.ok(*scope, "wake"))
    assert ("Pinned #1 DATE Never push to main" if scope else "Pinned #1 DATE shop: uses pnpm") in woken
    assert "3000" not in woken


@pytest.mark.parametrize("file", HOOK_FILES)
def test_installed_hooks_give_the_past_and_start_a_project_only_since_format_2(released, release, file):
    command = hook_command(released, file)
    event = {"hook_event_name": "SessionStart", "source": "startup"}
    assert "shop: uses pnpm" in released.shell(command, stdin=as_stdin(released, **event)).out
    released.repository("other")
    assert "short answers" in released.shell(command, stdin=as_stdin(released, **event)).out
    assert released.ok("note", "a new fact").startswith(
        "Saved as #19." if release.name == "format-1" else "Saved as #0."
    )


@since_format_2
@pytest.mark.parametrize("file", HOOK_FILES)
def test_installed_prompt_hooks_recall(released, file):
    event = "BeforeAgent" if "gemini" in file else "UserPromptSubmit"
    stdin = as_stdin(released, hook_event_name=event, prompt=TASK)
    assert ANSWER in hook_text(released.shell(hook_command(released, file, event), stdin=stdin), event)


@since_format_3
@pytest.mark.parametrize("file", [*HOOK_FILES, ".qwen/settings.json"])
def test_installed_tool_hooks_recall(released, file):
    event = "AfterTool" if "gemini" in file else "PostToolUse"
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": f"the invoice exporter {ANSWER}"}
    stdin = as_stdin(released, hook_event_name=event, **call)
    assert ANSWER in hook_text(released.shell(hook_command(released, file, event), stdin=stdin), event)


@since_format_2
@pytest.mark.parametrize("file", [".config/opencode/plugins/memo.js", ".pi/agent/extensions/memo.js"])
def test_what_installed_plug_ins_send_is_answered_as_they_expect(released, file):
    command = json.loads(re.search(r"\.\.\.words\] = (.*)", (released.path / file).read_text())[1])
    start = as_stdin(released, source="resume")
    assert "shop: uses pnpm" in hook_text(released.run(*command, stdin=start))
    prompt = as_stdin(released, session_id="two", hook_event_name="UserPromptSubmit", prompt=TASK)
    assert ANSWER in hook_text(released.run(*command, stdin=prompt), "UserPromptSubmit")


def mcp_command(path):
    if path.suffix == ".toml":
        fields = dict(re.findall(r"(?m)^(command|args) = (.*)", path.read_text()))
        return [json.loads(fields["command"]), *json.loads(fields["args"])]
    settings = json.loads(path.read_text())
    if "mcp" in settings:
        return settings["mcp"]["memo"]["command"]
    server = settings["mcpServers"]["memo"]
    return [server["command"], *server["args"]]


@since_format_2
@pytest.mark.parametrize("file", MCP_FILES)
def test_registered_mcp_servers_answer(released, file):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "wake"}}
    reply = released.run(*mcp_command(released.path / file), stdin=json.dumps(request).encode() + b"\n")
    assert "shop: uses pnpm" in json.loads(reply.out)["result"]["content"][0]["text"]


@pytest.mark.parametrize("upgrade", [False, True])
def test_a_released_set_up_is_upgraded_and_removed_whole(released, upgrade):
    if upgrade:
        for agent in AGENTS:
            assert released.spawn("setup", agent).status == 0
    assert (released.path / ".claude/CLAUDE.md").read_text().count("## Memory") == 1
    assert len(json.loads((released.path / ".codex/hooks.json").read_text())["hooks"]["SessionStart"]) == 1
    assert released.spawn("setup", "all", "--remove").status == 0
    assert [name for name in snapshot(released.path) if not name.startswith((".optmem", ".local", "shop"))] == []


@pytest.mark.parametrize("release", ["format-3", "format-4"], indirect=True)
def test_a_start_says_once_that_a_set_up_is_outdated_and_the_installer_upgrades_it(released):
    start = hook_command(released, ".qwen/settings.json")
    assert "memo setup --upgrade" in released.shell(start, stdin=as_stdin(released)).out
    assert "memo setup" not in released.shell(start, stdin=as_stdin(released)).out
    assert "qwen is partly set up" in released.spawn("doctor").out
    codex_hooks = (released.path / ".codex/hooks.json").read_text()
    assert "Updated" in released.install().out
    assert "permissions" not in json.loads((released.path / ".qwen/settings.json").read_text())
    assert (released.path / ".codex/hooks.json").read_text() == codex_hooks


@pytest.mark.parametrize("release", ["format-3", "format-4"], indirect=True)
def test_the_upgrade_names_the_hooks_that_an_old_set_up_lacks_and_its_step_adds_them(released):
    output = released.install().out
    assert re.search(r"codex: Not added.*hooks\.", output)
    assert "codex is partly set up" in released.spawn("doctor").out
    assert "open /hooks" in released.shell(re.search(r"codex: For the defaults[^:]*: (.*)", output)[1]).out
    assert "codex is partly set up" not in released.spawn("doctor").out


only_format_5 = pytest.mark.parametrize("release", ["format-5"], indirect=True)


def hook_commands(home):
    """Of each agent that has a file of hooks."""
    files = [*HOOK_FILES, ".qwen/settings.json", ".copilot/hooks/memo.json"]
    return {file: re.findall(r'"command": "(.* hook .*)"', (home.path / file).read_text()) for file in files}


@only_format_5
def test_an_upgrade_turns_projects_on_if_any_agents_hooks_had_them(released):
    released.install()
    assert "PROJECTS     = on" in released.ok("config")


@only_format_5
def test_an_upgrade_leaves_the_hooks_commands_as_they_are(released):
    before = hook_commands(released)
    assert all(before.values())
    released.install()
    assert hook_commands(released) == before


@only_format_5
def test_an_upgrade_takes_our_folders_out_of_claude_codes_sandbox(released):
    path = released.path / ".claude/settings.json"
    settings = json.loads(path.read_text())
    assert f"{released.path}/.optmem/projects" in settings["sandbox"]["filesystem"]["allowWrite"]
    settings["sandbox"]["filesystem"]["allowWrite"].append("~/builds")
    path.write_text(json.dumps(settings))
    released.install()
    assert json.loads(path.read_text())["sandbox"]["filesystem"]["allowWrite"] == ["~/builds"]


@only_format_5
def test_set_ups_that_the_installer_has_upgraded_are_removed_whole(released):
    released.install()
    assert released.spawn("setup", "all", "--remove").status == 0
    assert [name for name in snapshot(released.path) if not name.startswith((".optmem", ".local", "shop"))] == []


# ---- Sync


@pytest.fixture(params=["folder", "git", "team"])
def kind(request):
    """Of place: the owner's folder or bare repository, or a team's `.memo` in the repository."""
    return request.param


@pytest.fixture(params=COMMITS)
def syncing_release(request):
    return request.param


@pytest.fixture
def machines(bare_home, syncing_release, kind):
    """The two recorded machines, each in its clone of `shop`."""
    folder = bare_home.path.parent / "recorded"
    restore(FIXTURES / syncing_release / f"sync-{kind}", folder)
    machines = [Home(folder / "desk"), Home(folder / "laptop")]
    for machine in machines:
        machine.cwd = machine.path / "shop"
    return machines


def exchange(machines, kind):
    """Sync each in turn, with no warning, until both have everything. A team's copies travel by commits."""
    first, second = machines
    for machine, other in ((first, second), (second, first), (first, second)):
        if kind == "team":
            machine.git("pull", "--ff-only", other.cwd, "main")
        result = machine("sync")
        assert result.err == ""
        assert result.status == 0
        if kind == "team":
            machine.git("add", "--all")
            machine.git("commit", "-m", "Share the memory")


def synced_scope(kind):
    return [] if kind == "team" else ["--global"]


def test_recorded_machines_open_and_keep_syncing(machines, kind):
    desk, laptop = machines
    scope = synced_scope(kind)
    assert "No faults." in desk.ok(*scope, "doctor")
    assert "No faults." in laptop.ok(*scope, "doctor")
    expected = sorted({*desk.standing(*scope), *laptop.standing(*scope)})
    assert {"not published yet", "not taken in yet", "*Never push to main"} < set(expected)
    exchange(machines, kind)
    assert desk.standing(*scope) == expected
    assert laptop.standing(*scope) == expected
    assert laptop.ok("sync") == "Nothing new.\n"


def test_recorded_machines_keep_their_projects_paired(machines, kind):
    desk, laptop = machines
    desk.ok("note", "after the upgrade")
    exchange(machines, kind)
    assert "after the upgrade" in laptop.standing()
    assert len(list((laptop.path / ".optmem/projects").iterdir())) == 1


def test_a_new_machine_takes_the_log_summaries_and_redactions_of_a_recorded_place(machines, kind):
    _, laptop = machines
    scope = synced_scope(kind)
    new = laptop.machine("new")
    if kind == "team":
        new.git("clone", laptop.cwd, "shop")
        new.cwd = new.path / "shop"
    words = {"folder": ["../place"], "git": ["../place.git"], "team": ["--project", ".memo"]}[kind]
    assert new("sync", *words).err == ""
    assert new.standing(*scope) == laptop.standing(*scope)
    assert "more fillers" in new.ok(*scope, "zoom", "0-15")
    new.today = new.rows(*scope)[2]["date"]
    (new.path / "old.txt").write_text(f"{new.today} the db password is hunter2\n")
    assert new.ok(*scope, "import", new.path / "old.txt").startswith("Imported 0 notes.")


def published_names(home):
    """The machines in the owner's bare repository, and those in the team's `.memo`."""
    own = home.git("-C", "../../place", "ls-tree", "--name-only", "HEAD:machines").out.split()
    return own, [path.name for path in (home.cwd / ".memo/team").iterdir()]


@pytest.mark.parametrize("syncing_release", RELEASES[2:])
def test_upgrading_does_not_rename_a_machine(bare_home, syncing_release):
    """A name depends on a file's inode and ctime, which no fixture can hold. So this runs the release itself."""
    home = bare_home.downgrade(COMMITS[syncing_release])
    home.install()
    home.git("init", "--bare", "../place")
    home.repository("shop")
    home.ok("sync", "--project", ".memo")
    home.ok("sync", "../../place")
    (own_name,), (name_in_team,) = published_names(home)
    home.upgrade()
    home.install()
    home.ok("note", "after the upgrade")
    assert home.spawn("sync").out.count("0 came in, 1 went out") == 2
    assert published_names(home) == ([own_name], [name_in_team])


# ---- What format 4 left unfinished


def recorded_desk(home, story, release="format-4"):
    """A story's first machine, in its clone of `shop`, and its place."""
    folder = home.path.parent / "recorded"
    restore(FIXTURES / release / story, folder)
    desk = Home(folder / "desk")
    desk.cwd = desk.path / "shop"
    return desk, folder / "place"


@pytest.fixture(params=["format-4", "format-5"])
def held(request, bare_home):
    return recorded_desk(bare_home, "sync-held", request.param)


def test_a_held_project_stays_held(held):
    desk, place = held
    assert "origin has changed" in desk("sync").err
    assert desk.standing() == ["from after the change", "from before the change"]
    assert holders("from after the change", place) == []


@pytest.mark.parametrize(
    ("choice", "kept"), [(["init", "--project"], ["from before the change"]), (["projects", "--new"], [])]
)
def test_the_owner_can_still_say_what_a_held_projects_new_origin_means(held, choice, kept):
    desk, place = held
    desk.ok(*choice)
    assert desk("sync").err == ""
    assert desk.standing() == ["from after the change", *kept]
    assert holders("from after the change", place)


@pytest.fixture(params=["in its store", "from the place"])
def trimmed(request, bare_home):
    """A machine that has `… dropping tables is fine` as the summary of 0-7, and within those of 0-15 and 0-31."""
    machine, place = recorded_desk(bare_home, "sync-trimmed")
    assert holders("… dropping tables", machine.store / "TREE")
    assert holders("… dropping tables", place)
    if request.param == "from the place":
        machine = machine.machine("new")
        machine.ok("sync", place)
    machine.ok("--global", "config", "AUTO_SYNC=off")  # or a start would leave a job running
    return machine


@pytest.mark.parametrize("lines", [1, 2, 4])
def test_no_start_shows_a_trimmed_summary(trimmed, lines):
    trimmed.ok("config", f"WAKE_LINES={lines}")
    for past in (trimmed.wake(), trimmed.event(source="startup")):
        assert "[not summarised yet]" in past
        assert "dropping" not in past


@pytest.mark.parametrize("words", [["zoom", "0-31"], ["zoom", "0-15"], ["search", "tables"], ["nap"]])
def test_a_trimmed_summary_is_not_shown_and_is_no_damage(trimmed, words):
    result = trimmed(*words)
    assert result.status == 0
    assert "dropping" not in result.out
    assert result.err == ""
    assert "No faults." in trimmed.ok("doctor")


def test_only_the_trimmed_summaries_are_asked_for_again(trimmed):
    trimmed.ok("config", "WAKE_LINES=1")
    assert trimmed.settle() == ["0-15", "0-31"]
    assert "summary of 0-31" in trimmed.wake()
    trimmed.ok("config", "WAKE_LINES=4")
    assert trimmed.settle() == ["0-7"]
    assert trimmed("note", "a new fact").err == ""


# ---- What format 5 left unfinished


@pytest.fixture
def learner(bare_home, monkeypatch):
    """Of its four sessions, the first was on a page that was answered, and the second on one that was only shown."""
    desk, _ = recorded_desk(bare_home, "learn", "format-5")
    monkeypatch.setenv("HOME", str(desk.path))  # where transcripts are looked for
    return desk


def topics_shown(home, *options):
    """The topic of each recorded turn that a run of `learn` shows, when every page is answered with no lines."""
    pages = [home.ok("learn", *options)]
    while "--stamp" in pages[-1].splitlines()[-1]:
        assert len(pages) < 20
        pages.append(home.ok(*learn_words(pages[-1])))
    return re.findall(r"(?:Look at|Test) the (invoices|refunds|coupons|parcels)", "".join(pages))


def test_a_half_finished_learn_goes_on_with_the_page_that_was_not_answered(learner):
    assert topics_shown(learner) == ["refunds", "refunds", "coupons", "coupons", "parcels", "parcels"]


def test_learn_again_shows_what_format_5_had_read(learner):
    topics = topics_shown(learner, "--again")
    assert topics == ["invoices", "invoices", "refunds", "refunds", "coupons", "coupons", "parcels", "parcels"]


@pytest.mark.parametrize(
    ("story", "folder", "notes"),
    [
        ("sync-private", "desk/shop", ["kept on the desk", "published before"]),
        ("sync-private", "desk/diary", ["kept in the diary"]),
        ("sync-private", "laptop/shop", ["kept on the laptop", "published before"]),
        ("sync-twin", "desk/shop", []),
        ("sync-twin", "desk/blog", ["the blog is deployed on Fridays"]),
        ("git-init", "desk/draft", ["from after git init", "from before git init"]),
        ("learn", "desk/shop", ["invoices are rounded half up"]),
    ],
)
def test_each_project_of_format_5_opens_whole(bare_home, story, folder, notes):
    desk, _ = recorded_desk(bare_home, story, "format-5")
    cwd = desk.path.parent / folder
    machine = Home(cwd.parent)
    machine.cwd = cwd
    assert machine.standing() == notes
    assert "No faults." in machine.ok("doctor")


PRIVATE_PROJECTS = ["desk/shop", "desk/diary", "laptop/shop"]


def in_private_story(home, folder):
    """The machine that has a folder, in that folder, and the place. No start leaves a job running."""
    _, place = recorded_desk(home, "sync-private", "format-5")
    machine = Home(place.parent / folder.partition("/")[0])
    machine.ok("--global", "config", "AUTO_SYNC=off")
    machine.cwd = place.parent / folder
    return machine, place


@pytest.mark.parametrize("folder", PRIVATE_PROJECTS)
def test_a_projects_auto_sync_off_has_become_private_on(bare_home, folder):
    machine, _ = in_private_story(bare_home, folder)
    assert "PRIVATE      = on" in machine.ok("config")


@pytest.mark.parametrize("folder", PRIVATE_PROJECTS)
def test_the_next_start_says_once_that_the_setting_has_changed(bare_home, folder):
    machine, _ = in_private_story(bare_home, folder)
    assert machine.event(source="startup").count("PRIVATE=on") == 1
    assert "PRIVATE=on" not in machine.event(source="startup", session_id="two")
    assert "PRIVATE=on" not in machine.ok("config")


@pytest.mark.parametrize("has_started", [False, True])
@pytest.mark.parametrize("folder", [*PRIVATE_PROJECTS, "desk", "laptop"])
def test_no_sync_publishes_what_format_5_kept_private(bare_home, folder, has_started):
    machine, place = in_private_story(bare_home, folder)
    if has_started:
        machine.event(source="startup")
    machine.ok("--global", "note", "for all machines")
    machine.ok("sync")
    machine.ok("sync", place)
    assert holders("for all machines", place)
    assert holders("published before", place)
    assert holders("kept ", place) == []
    assert holders("diary", place) == []


@pytest.mark.parametrize("folder", ["shop", "blog"])
def test_a_stored_redaction_spares_the_same_note_in_another_project(bare_home, folder):
    desk, place = recorded_desk(bare_home, "sync-twin", "format-5")
    desk.cwd = desk.path / folder
    desk.ok("sync")
    desk.cwd = desk.path / "blog"
    assert desk.standing() == ["the blog is deployed on Fridays"]
    laptop = desk.machine("laptop")
    laptop.ok("sync", place)
    project(laptop, "blog", "host.example:team/blog")
    assert laptop.standing() == ["the blog is deployed on Fridays"]


@pytest.mark.parametrize("late_notes", [[], ["saved in the folder's store"]])
def test_a_repository_has_the_notes_of_both_stores_that_git_init_left(bare_home, late_notes):
    """The folder's store could still get notes, from another machine that has the plain folder."""
    desk, _ = recorded_desk(bare_home, "git-init", "format-5")
    (folders_store,) = (store for store in stores_of(desk) if holders("origin = folder:", store))
    for text in late_notes:
        Home(desk.path, folders_store).ok("note", text)
    desk.cwd = desk.path / "draft"
    desk.event(source="startup")
    assert desk.standing() == ["from after git init", "from before git init", *late_notes]
    assert len(stores_of(desk)) == 1
    assert "No faults." in desk.ok("doctor")
