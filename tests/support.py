"""Loads memo, and plays its two users: the agent and the owner."""

import functools
import hashlib
import importlib.machinery
import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
SYSTEM_PATH = os.environ["PATH"]
TODAY = "2026-03-01"
FORMAT_2 = "4930838"  # the commit that `fixtures/format-2` was recorded from

loader = importlib.machinery.SourceFileLoader("memo", str(ROOT / "memo"))
memo = importlib.util.module_from_spec(importlib.util.spec_from_loader("memo", loader))
loader.exec_module(memo)


@functools.cache
def released_file(commit, name):
    """A file as a commit has it. The test is skipped where the checkout lacks that commit."""
    command = ["git", "-C", str(ROOT), "-c", "safe.directory=*", "show", f"{commit}:{name}"]
    done = subprocess.run(command, env={"PATH": SYSTEM_PATH}, capture_output=True)
    if done.returncode:
        raise unittest.SkipTest(f"this checkout lacks commit {commit}")
    return done.stdout


def restore(recorded, folder):
    """Put back in `folder` what `record_format.py` kept."""
    for path in filter(Path.is_file, recorded.rglob("*")):
        copy = folder / str(path.relative_to(recorded)).replace("dot-", ".")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes().replace(b"@HOME@", bytes(folder)))
    for history in list(folder.rglob("*.git/history")):
        git = ["git", f"--git-dir={history.parent}"]
        options = {"cwd": history.parent.parent, "env": {"PATH": SYSTEM_PATH}, "capture_output": True, "check": True}
        is_bare = history.parent.name != ".git"
        subprocess.run([*git, "init", "--bare"] if is_bare else ["git", "init"], **options)
        subprocess.run([*git, "fast-import"], input=history.read_bytes(), **options)
        if not is_bare:
            subprocess.run([*git, "reset"], **options)
        history.unlink()


def record(id, text, date=TODAY):
    return f"#{id} {date} {text}".encode().ljust(319) + b"\n"


def fact(id):
    return f"fact number {id} of the log"


def asked(output):
    """The blocks that a reply asks for."""
    return re.findall(r"(g?\d+-\d+) '<your line>'", output)


def nap_words(output, summarise="summary of {}".format):
    """The command that answers the request in a reply, stamp and all."""
    words = shlex.split(output.rpartition("Run: ")[2])
    scope = ["--global"] * ("--global" in words)
    return [*scope, "nap", *(word for block in asked(output) for word in (block, summarise(block))), *words[-2:]]


def tiles(output):
    """The ranges of ids that a reply's lines stand for."""
    found = re.findall(r"(?m)^#(\d+)(?:-(\d+))? \d{4}-\d\d-\d\d ", output)
    return [range(int(low), int(high or low) + 1) for low, high in found]


def covered(output):
    return [id for tile in tiles(output) for id in tile]


def snapshot(folder):
    """Every file's bytes, but for the lock and the caches."""
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not {".lock", ".cache"} & set(name.split("/"))}


def hook_text(result, event="SessionStart"):
    assert result.status == 0 and result.out.isascii() and result.err == ""
    if not result.out:
        return ""
    output = json.loads(result.out)["hookSpecificOutput"]
    assert output["hookEventName"] == event
    return output["additionalContext"]


class Result:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err


class Home:
    """A scratch home. Calling it runs a command in this process; `spawn` and `shell` start real ones."""

    def __init__(self, path, store=None):
        self.path = self.cwd = path
        path.mkdir(parents=True, exist_ok=True)
        self.env = {"HOME": str(path), "PATH": SYSTEM_PATH, "PYTHON": sys.executable}
        self.env.update({"MEMORY_DIR": str(store)} if store else {})
        self.store = store or path / ".optmem" / "memory"
        self.log = self.store / "LOG.txt"
        self.today = TODAY
        self.upgrade()

    def downgrade(self, commit=FORMAT_2):
        """Run a release from here on, `install` included. Each command is then a process, with the real date."""
        self.source = self.path.parent / f"release-{commit}"
        self.source.mkdir(exist_ok=True)
        for name in ("memo", "install.sh"):
            (self.source / name).write_bytes(released_file(commit, name))
        self.tool = [sys.executable, str(self.source / "memo")]
        return self

    def upgrade(self):
        """Run this checkout's memo from here on. An installed copy changes only at the next `install`."""
        self.source = ROOT
        self.tool = [sys.executable, str(ROOT / "memo")]
        return self

    def other(self, name):
        """Another store."""
        other = Home(self.path.parent / name, self.path.parent / name / "memory")
        other.today = self.today
        return other

    def machine(self, name):
        """Another machine with a home of its own, where projects and sync work."""
        other = Home(self.path.parent / name)
        other.today = self.today
        other.ok("init")
        return other

    def __call__(self, *words):
        if self.source != ROOT:
            return self.spawn(*map(str, words))
        command, raw = memo.parse([str(word) for word in words])
        context = memo.Context(self.tool, self.env, str(self.cwd), memo.shell_phrase)
        context.today, context.use_global, context.home = self.today, raw["global"], str(self.path)
        memo.adapt_to(context, memo.calling_agent(context))
        reply = memo.dispatch(context, command, raw)
        return Result(reply.status, *("".join(line + "\n" for line in lines) for lines in (reply.lines, reply.errors)))

    def ok(self, *words):
        result = self(*words)
        assert result.status == 0, result.err + result.out
        return result.out

    def refused(self, *words):
        """The message of a command that must fail and change nothing."""
        before = snapshot(self.store)
        result = self(*words)
        assert result.status == 1, result.out
        assert snapshot(self.store) == before
        return result.err

    def run(self, *command, stdin=b"", **env):
        streams = {"input": stdin} if isinstance(stdin, bytes) else {"stdin": stdin}
        done = subprocess.run(
            command, env={**self.env, **env}, cwd=self.cwd, capture_output=True, timeout=120, **streams
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))

    def spawn(self, *words, **options):
        return self.run(*self.tool, *words, **options)

    def shell(self, line, **options):
        return self.run("/bin/sh", "-c", line, **options)

    def follow(self, output, text="a summary"):
        """Paste a reply's last `Run:` line into a shell with nothing on PATH."""
        return self.shell(output.rpartition("Run: ")[2].replace("<your line>", text), PATH="/nonexistent")

    def git(self, *words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "init.defaultBranch=main"]
        return self.run("git", *identity, *map(str, words), GIT_CONFIG_NOSYSTEM="1")

    def repository(self, name, origin=None):
        """Make a git repository, and go into it."""
        self.cwd = self.path / name
        self.cwd.mkdir(parents=True)
        self.git("init"), self.git("commit", "--allow-empty", "-m", "start")
        if origin:
            self.git("remote", "add", "origin", origin)
        return self.cwd

    def hook(self, *options, **event):
        """What a hook gives the model for an event in the current folder."""
        result = self.spawn("hook", *options, stdin=json.dumps({"cwd": str(self.cwd), **event}).encode())
        return hook_text(result, event.get("hook_event_name", "SessionStart"))

    def rows(self, *scope):
        return json.loads(self.ok(*scope, "show", "--all", "--json"))

    def standing(self, *scope):
        """The texts that stand, sorted, with a star before each pin."""
        return sorted("*" * row["pin"] + row["text"] for row in self.rows(*scope) if row["stands"])

    def install(self):
        result = self.run("sh", str(self.source / "install.sh"))
        assert result.status == 0, result.err
        self.tool = [str(self.path / ".optmem" / "memo")]
        return result

    def fill(self, texts):
        """Append records as another program would. A number means that many plain facts."""
        self.store.mkdir(parents=True, exist_ok=True)
        first = self.log.stat().st_size // 320 if self.log.exists() else 0
        texts = map(fact, range(first, first + texts)) if isinstance(texts, int) else texts
        with open(self.log, "ab") as log:
            log.writelines(record(id, text) for id, text in enumerate(texts, first))
        return self

    def texts(self):
        return [line.split(" ", 2)[2] for line in self.ok("show", "--all").splitlines()]

    def answer(self, output, summarise="summary of {}".format):
        """Answer the request in a reply, and every one that follows. Returns the blocks written."""
        written = []
        while blocks := asked(output):
            output = self.ok(*nap_words(output, summarise))
            written += blocks
        return written

    def settle(self, summarise="summary of {}".format):
        return self.answer(self.ok("nap"), summarise)

    def wake_parts(self, between=lambda: None):
        parts = [self.ok("wake")]
        while "Not awake yet." in parts[-1]:
            between()
            parts.append(self.ok(*shlex.split(parts[-1].splitlines()[-1])[-3:]))
        return parts

    def wake(self):
        return "".join(self.wake_parts())

    def summaries(self):
        """Every summary on disk, by block."""
        found = {}
        for level in (self.store / "TREE").glob("*[0-9]"):
            size, content = int(level.name), level.read_bytes()
            for row in range(len(content) // 288):
                if text := content[row * 288 : (row + 1) * 288].decode().strip():
                    found[f"{row * size}-{(row + 1) * size - 1}"] = text
        return found

    def digest(self, block):
        """A summary that is true of exactly the memories now in its block."""
        low, high = map(int, block.split("-"))
        return hashlib.md5(self.log.read_bytes()[low * 320 : (high + 1) * 320]).hexdigest()

    def assert_clean(self):
        assert "No faults." in self.ok("doctor")
        for id, line in enumerate(self.log.read_bytes().splitlines(keepends=True)):
            assert len(line) == 320 and line.startswith(b"#%d " % id)
