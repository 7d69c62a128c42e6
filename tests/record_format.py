"""Has a released memo write the fixtures that later releases are held to.

python3 tests/record_format.py COMMIT tests/fixtures/format-N

The commands here are those of the newest format. `support.restore` is the reverse of `keep`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import FORMAT_4, add_to_session, turn
from support.source import EMPTY, released_file, short_hash, with_other_home

GLOBAL = [
    "memo wake",
    "memo note 'the dev server is on port 3000'",
    "memo note --pin 'Never push to main'",
    "memo note 'the db password is hunter2'",
    "memo note '[pin] is only text here'",
    "memo note --replaces 0 'the dev server is now on 4000'",
    "memo note 'staging needs the VPN'",
    "memo pin 5",
    "memo pin 6",
    "memo unpin 6",
    "memo redact 2",
    "memo redact 2 --yes",
    "for n in 1 2 3 4 5 6 7; do memo note filler $n; done",
    "memo note 'filler 7'",
    "echo '中文 café' | memo note -",
    "memo nap 0-7 'port 4000; VPN' 8-15 'fillers' 0-15 'port 4000; VPN; fillers'",
    "memo nap 0-7 again",
    "memo nap",
    "memo search 'why is staging unreachable?'",
    "memo search zeppelin",
    "memo recall 'filler [1-5]'",
    "memo recall 3000",
    "memo recall --before 10 filler",
    "memo zoom 0-15",
    "memo zoom 3-9",
    "memo show 0-7",
    "memo show 99",
    "memo forget 8-15",
    "memo config WAKE_LINES=10",
    "memo wake",
    "memo nap 8-15 'fillers' 0-15 'port 4000; VPN; fillers'",
    "memo config PART_LINES=8",
    "memo wake",
    "memo wake 2 16",
    "memo config PART_LINES=",
    "printf '2026-01-05 imported fact\\n' > ../lines.txt; memo import ../lines.txt",
    "memo merge ~/.optmem/memory",
    "memo doctor",
    "memo note ''",
    "memo note",
    "MEMORY_DIR=~/nowhere memo wake",
]
PROJECT = [
    "git init -q .; memo note 'saved globally, as the repository has no store'",
    "memo init --project >/dev/null",
    "memo note 'shop: uses npm'",
    "memo note --pin --replaces 0 'shop: uses pnpm'",
    "memo note 'shop: the token is hunter3'",
    "memo redact 2 --yes",
    "for n in 1 2 3 4 5 6 7 8 9 10 11 12 13; do memo note shop filler $n; done",
    "memo nap 0-7 'shop: pnpm' 8-15 'shop: fillers' 0-15 'shop: pnpm; fillers'",
    "memo --global note 'the user likes short answers'",
    "memo --global show 18",
    "memo show",
    "memo note 'shop: the invoice exporter deadlocks when pgbouncer runs in transaction mode'",
    "memo note 'shop: a passing thought'",
    "memo retire 17 --why 'it has passed'",
    "memo retire 3  # asks after a correction",
    "memo nap  # asks after a correction",
    "memo nap 0-7 'shop: pnpm' 0-15 'shop: pnpm; fillers'",
    "memo note --replaces 9 'shop filler 7, corrected'  # asks after a correction",
    "memo nap 8-15 'shop: fillers' 0-15 'shop: pnpm; fillers'",
    "memo show g1 g4",
    "memo zoom g0-15",
    "memo recall 'short answers|pnpm'",
    "memo move g16 --dry-run",
    "memo move g16",
    "memo projects",
    "memo config WAKE_LINES=20",
    "memo wake",
    'echo \'{"prompt": "why does the invoice exporter hang behind pgbouncer?"}\' | memo hook',
    "memo sync",
    "memo restore 17",
    "memo confirm 16",
    "memo check",
    """echo '{"tool_name": "Bash", "error": "the invoice exporter deadlocks when pgbouncer runs","""
    """ "tool_input": {"command": "make"}}' | memo hook --tool""",
]
SET_UPS = [
    *(f"{agent} --mcp" for agent in ["claude", "codex", "gemini", "opencode", "pi"]),
    "copilot --one-memory",
    "qwen",
    "kilo",
    "~/AGENTS.md",
]

# Two machines, each in its own clone of `shop`. Each ends with a note that the other has not got.
FIRST_NOTES = [
    "memo note 'the dev server is on port 3000'",
    "memo note --pin 'Never push to main'",
    "memo note 'the db password is hunter2'",
    "for n in 1 2 3 4 5 6 7 8 9 10 11 12 13; do memo note filler $n; done",
    "memo nap 0-7 'port 3000; fillers' 8-15 'more fillers' 0-15 'port 3000; all fillers'",
]
CHANGES = [
    "memo note --replaces 0 'the dev server is now on 4000'",
    "memo retire 3",
    "memo redact 2 --yes",
    "memo nap 0-7 'some fillers' 0-15 'all fillers'",
]
COMMIT = "git add -A && git commit -q -m 'Share the memory'"


def owners_story(place):
    return [
        ("desk", [*FIRST_NOTES, "memo init --project", "memo note 'shop: from the desk'", f"memo sync {place}"]),
        ("laptop", ["memo init --project", "memo note 'shop: from the laptop'", f"memo sync {place}"]),
        ("laptop", [*(line.replace("memo ", "memo --global ", 1) for line in CHANGES), "memo sync"]),
        ("desk", ["memo sync", "memo --global note 'not published yet'"]),
        ("laptop", ["memo --global note 'not taken in yet'", "memo sync"]),
    ]


def teams_story():
    join = "memo sync --project .memo"
    return [
        ("desk", ["memo note 'a private fact'", join, *FIRST_NOTES, "memo sync", COMMIT]),
        ("laptop", ["git pull -q ../../desk/shop main", join, *CHANGES, "memo sync", COMMIT]),
        ("desk", ["git pull -q ../../laptop/shop main", "memo sync", COMMIT, "memo note 'not published yet'"]),
        ("laptop", ["git pull -q ../../desk/shop main", "memo note 'not taken in yet'", "memo sync", COMMIT]),
    ]


# The project is published nowhere until the owner says what its new origin means.
HELD = [
    "mkdir ../../place",
    "memo init --project",
    "memo note 'from before the change'",
    "memo sync ../../place",
    "git remote set-url origin host.example:client/secret",
    "memo note 'from after the change'",
    "memo sync",
]

# `shop` is published and then made private, which the laptop learns from the desk's marker. The plain folder `diary`
# is private from the start. A sync that is typed in a private project would publish it, so the last ones are not.
PRIVATE = [
    ("desk", ["mkdir ../../place", "memo init --project", "memo note 'published before'", "memo sync ../../place"]),
    ("laptop", ["memo init --project", "memo sync ../../place"]),
    ("desk", ["memo config AUTO_SYNC=off", "memo note 'kept on the desk'", "mkdir ../diary", "touch ../diary/page"]),
    ("desk", ["cd ../diary && memo init --project && memo config AUTO_SYNC=off && memo note 'kept in the diary'"]),
    ("desk", ["cd && memo sync"]),
    ("laptop", ["cd && memo sync", "memo note 'kept on the laptop'", "cd && memo sync"]),
]
# A note goes to the wrong project, is redacted there, and is saved in the right one. Format 5 refuses the last step.
TWIN = [
    "mkdir ../../place",
    "memo init --project",
    "memo note 'the blog is deployed on Fridays'",
    "memo sync ../../place",
    "memo redact 0 --yes",
    "git init -q ../blog && cd ../blog && git remote add origin host.example:team/blog && memo init --project",
    "cd ../blog && memo note 'the blog is deployed on Fridays'",
    "memo sync",
]
# The second session copies the folder's store for the repository, and leaves the first store behind.
START = """echo '{"source": "startup"}' | memo hook --agent claude --projects"""
GIT_INIT = [
    "memo setup claude",
    "mkdir ../draft",
    f"cd ../draft && {START} && memo note 'from before git init'",
    f"cd ../draft && git init -q && {START} && memo note 'from after git init'",
]
# Each session fills a page. The first page is answered, and its reply shows the second.
TOPICS = ["invoices", "refunds", "coupons", "parcels"]
LEARN = [
    "memo init --project",
    "memo config PART_CHARS=2000",
    "memo learn | sed -n 's/^Run: //p' | sed 's/<[^>]*>/2026-01-01 invoices are rounded half up/' | sh | grep refunds",
]
STORIES = {
    "sync-folder": [("desk", ["mkdir ../../place"]), *owners_story("../../place")],
    "sync-git": [("desk", ["git init -q --bare ../../place.git"]), *owners_story("../../place.git")],
    "sync-team": teams_story(),
    "sync-held": [("desk", HELD)],
    "sync-private": PRIVATE,
    "sync-twin": [("desk", TWIN)],
    "git-init": [("desk", GIT_INIT)],
    "learn": [("desk", LEARN)],
}
BEFORE_AN_UPGRADE = {
    "sync-twin": FORMAT_4
}  # stories that an earlier release plays, before the recorded one is installed
GIT_CONFIG = "[user]\nname = test\nemail = test@localhost\n[init]\ndefaultBranch = main\n"
NOT_KEPT = {".local", "lib", "memo", ".lock", ".cache", "clone", ".gitconfig", "lines.txt"}
KEPT_OF_GIT = {"HEAD", "config", "memo-store", "history"}


class Machine:
    """A home with the release installed, and a folder `shop` in which commands run."""

    def __init__(self, release, home):
        self.home, self.shop = home, home / "shop"
        self.env = {"HOME": str(home), "PATH": f"{home}/.local/bin:{os.environ['PATH']}", "PYTHON": sys.executable}
        self.shop.mkdir(parents=True)
        self.install(release)

    def install(self, release):
        with tempfile.TemporaryDirectory() as source:
            for name in ("memo", "install.sh"):
                Path(source, name).write_bytes(released_file(release, name))
            self.must(f"sh {source}/install.sh")

    def run(self, line):
        options = {"env": self.env, "cwd": self.shop, "input": "", "encoding": "utf-8"}
        done = subprocess.run(["sh", "-c", line], capture_output=True, **options)
        output = (done.stderr + done.stdout).replace(str(self.home), "@HOME@")
        return {"command": line, "status": done.returncode, "output": output.splitlines()}

    def must(self, line):
        step = self.run(line)
        assert step["status"] == 0, step

    def hide_host(self):
        """The one change to the release: it takes its home's name for the host's, which stays out of the fixtures."""
        module = self.home / ".optmem/lib/memo.py"
        source = module.read_text("utf-8")
        assert "os.uname().nodename" in source
        module.write_text(source.replace("os.uname().nodename", repr(self.home.name)), "utf-8")

    def write_sessions(self):
        """Two turns on each topic. Lines are padded, so that their offsets hold under a home of any length."""
        for day, topic in enumerate(TOPICS, 1):
            first = turn(
                self.shop, f"2026-01-0{day}T10:00:00Z", f"Look at the {topic}." + " Take your time." * 30, "Done."
            )
            second = turn(
                self.shop, f"2026-01-0{day}T10:05:00Z", f"Test the {topic}." + " Take your time." * 20, "Done."
            )
            lines = (first + second).splitlines()
            add_to_session(self.home, f"session-{day}", "".join(line + " " * 200 + "\n" for line in lines))


def keep(folder, target):
    """Copy a folder with "dot-" names, which git and editors take as they are, and with `@HOME@` for its own path.

    A name that is the hash of a plain folder's path becomes `hash-of-MACHINE-FOLDER`.
    """
    hashes = {short_hash(bytes(path)): f"hash-of-{path.parent.name}-{path.name}" for path in folder.glob("*/*")}
    for markers in folder.glob("*/.optmem/folders/*"):  # an empty one is the trace of a `git init`
        if not any(markers.iterdir()):
            (markers / EMPTY).touch()
    for path in filter(Path.is_file, folder.rglob("*")):
        name = path.relative_to(folder)
        is_in_git = any(part.endswith(".git") for part in name.parts)
        if NOT_KEPT & set(name.parts) or (is_in_git and not (path.parent.match("*.git") and path.name in KEPT_OF_GIT)):
            continue
        copy = target.joinpath(*(re.sub(r"^\.", "dot-", hashes.get(part, part)) for part in name.parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(with_other_home(path.name, path.read_bytes(), bytes(folder), b"@HOME@"))


def record_commands(release, home, target):
    machine = Machine(release, home)
    transcript = [machine.run(line) for line in GLOBAL + PROJECT]
    for words in SET_UPS:
        machine.must(f"memo setup {words}")
    target.mkdir(parents=True)
    shutil.copy(machine.shop / ".git/memo-store", target / "memo-store")
    shutil.rmtree(machine.shop)
    keep(home, target / "home")
    (target / "transcript.json").write_text(json.dumps(transcript, indent=1, ensure_ascii=False) + "\n", "utf-8")


def record_story(release, title, folder, target):
    story = STORIES[title]
    machines = {name: Machine(BEFORE_AN_UPGRADE.get(title, release), folder / name) for name in dict(story)}
    for machine in machines.values():
        machine.hide_host()
        (machine.home / ".gitconfig").write_text(GIT_CONFIG)
        machine.must("git init -q && git remote add origin host.example:team/shop")
    if title == "learn":
        machines["desk"].write_sessions()
    for name, lines in story:
        for line in lines:
            machines[name].must(line)
    if title in BEFORE_AN_UPGRADE:
        machines["desk"].install(release)
        machines["desk"].must("memo wake")
    for git in [*folder.glob("*.git"), *folder.glob("*/*/.git")]:  # as text, which can be read and searched
        machines["desk"].must(f"git --git-dir={git} fast-export --all > {git}/history")
    keep(folder, target)


def record(release, target):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        record_commands(release, scratch / "user", target)
        for title in STORIES:
            record_story(release, title, scratch / title, target / title)


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]).resolve())
