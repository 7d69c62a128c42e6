"""A scratch home, in which tests play memo's two users: the agent and the owner."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
import unittest

from .formats import TODAY, asked, fact, hook_text, nap_words, record, snapshot
from .source import FORMAT_2, ROOT, SYSTEM_PATH, compiled_memo, memo, released_file


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)


def unwritten(store):
    """The names of the blocks that `wake` needs now, or will need as the past recedes. Halves come before wholes."""
    tiles = memo.wake_tiles(store)
    total = store.log.total
    every = store.settings["NAP_EVERY"]
    recent = next((tile.start for tile in tiles if len(tile) < memo.LEAF), total)
    blocks = set(memo.needed_for(store, tiles))
    for root in memo.roots(total - total % every):
        for block in memo.missing(root, store.is_settled, store.settings.smallest):
            if len(block) >= memo.LEAF or block.start >= recent or every < memo.LEAF:
                blocks.add(block)
    return [memo.name_of(store, block) for block in memo.in_order(blocks)]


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

    def context(self):
        context = memo.Context(self.tool, self.env, str(self.cwd), memo.shell_phrase)
        context.today = self.today
        context.home = str(self.path)
        return context

    def __call__(self, *words):
        if self.source != ROOT:
            return self.spawn(*map(str, words))
        command, raw = memo.parse([str(word) for word in words])
        context = self.context()
        context.use_global = raw["global"]
        memo.calling_dialect(context).adapt(context)
        reply = memo.dispatch(context, command, raw)
        return Result(reply.status, *("".join(line + "\n" for line in lines) for lines in (reply.lines, reply.errors)))

    def event(self, agent="claude", **fields):
        """What the hooks give the model for an event, answered in this process. It is in session "one" by default."""
        fields = {"session_id": "one", **fields}
        memo.adopt_projects_choice(self.context(), hook_has_projects=True)
        return memo.answer_event(self.context(), memo.Event(memo.AGENTS[agent].dialect, fields, {}))

    def reads(self, path, text, **fields):
        """What the tool hook adds after Claude Code has read a whole file."""
        response = {"file": {"content": text}}
        return self.event(tool_name="Read", tool_input={"file_path": path}, tool_response=response, **fields)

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

    def git(self, *words, **env):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "init.defaultBranch=main"]
        return self.run("git", *identity, *map(str, words), GIT_CONFIG_NOSYSTEM="1", **env)

    def repository(self, name, origin=None):
        """Make a git repository, and go into it."""
        self.cwd = self.path / name
        self.cwd.mkdir(parents=True)
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "start")
        if origin:
            self.git("remote", "add", "origin", origin)
        return self.cwd

    def needs_git(self, *version):
        """Skip the test if the git on the PATH is older."""
        if tuple(map(int, re.findall(r"\d+", self.git("--version").out)[:2])) < version:
            raise unittest.SkipTest(f"it needs git {version}")

    def wrap_git(self, script):
        """Put a git on the PATH that runs these lines of sh first. Gives its path."""
        wrapper = self.path.parent / "bin/git"
        wrapper.parent.mkdir(exist_ok=True)
        wrapper.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git", path=SYSTEM_PATH)} "$@"\n')
        wrapper.chmod(0o755)
        self.env["PATH"] = f"{wrapper.parent}:{self.env['PATH']}"
        return wrapper

    def commit(self, date, files):
        """Write these files in the current folder, deleting any whose text is None, and commit on that date."""
        for name, text in files.items():
            path = self.cwd / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if text is not None:
                path.write_text(text)
        self.git("add", "--all")
        result = self.git("commit", "--allow-empty", "-m", "change", GIT_COMMITTER_DATE=f"{date}T12:00:00")
        assert result.status == 0, result.err

    def jobs(self):
        """The command lines of this home's background jobs."""
        processes = self.run("ps", "-A", "-ww", "-o", "args=").out.splitlines()
        return [line for line in processes if f" job {self.path}" in line]

    def wait_for_job(self):
        wait_until(lambda: not self.jobs())

    def hook(self, *options, **event):
        """What a hook gives the model for an event in the current folder."""
        tool = [compiled_memo() if word == str(ROOT / "memo") else word for word in self.tool]
        result = self.run(*tool, "hook", *options, stdin=json.dumps({"cwd": str(self.cwd), **event}).encode())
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
        """Write the summaries that would be there had the notes come one by one. Returns the blocks written."""
        blocks = memo.with_stores(self.context(), lambda stores: [*map(unwritten, reversed(stores.visible()))])
        blocks = [block for each in blocks for block in each]
        if blocks:
            self.ok("nap", *(word for block in blocks for word in (block, summarise(block))))
        return blocks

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
            size = int(level.name)
            content = level.read_bytes()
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
            assert len(line) == 320
            assert line.startswith(b"#%d " % id)
