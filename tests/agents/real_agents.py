"""How to start each real agent against the mock model, with a made-up key, where only loopback can be reached."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mock_model
from support import Home

URL, KEY = f"http://127.0.0.1:{mock_model.PORT}", "made-up-key"
PACKAGES = Path(os.environ["AGENTS_DIR"])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def merge_json(path, change):
    def merged(old, new):
        both = isinstance(old, dict) and isinstance(new, dict)
        return {**old, **{key: merged(old.get(key), new[key]) for key in new}} if both else new

    settings = json.loads(path.read_text()) if path.exists() else {}
    write(path, json.dumps(merged(settings, change), indent=2))


class Run:
    """One run of an agent: the requests in which it offered the model tools."""

    def __init__(self, status, output, requests):
        self.status, self.output, self.requests = status, output, requests

    def count(self, text, request=-1):
        return sum(each.count(text) for each in mock_model.strings(self.requests[request]))

    def counts(self, text):
        """How often each request has a text."""
        return [self.count(text, request) for request in range(len(self.requests))]

    def tool_outputs(self):
        return list(mock_model.tool_outputs(self.requests[-1]))


class RealAgent:
    """An agent with a scratch home, memo installed, and a repository to work in."""

    resume, fork = None, None  # the arguments for each, if it has them
    files = []  # what `memo setup --mcp` writes to, under the home folder
    hooks_file = None  # which of those has hooks in Claude Code's shape
    prompt_event = "UserPromptSubmit"
    allow_shell = []  # the arguments that approve any command
    read_tool, read_argument = None, None

    def __init__(self, folder):
        self.home = home = Home(folder / "home")
        home.cwd = folder / "shop"
        for path in (home.cwd, folder / "tmp"):
            path.mkdir()
        home.env.update(PATH=f"{PACKAGES}/node/bin:/usr/bin:/bin", TMPDIR=str(folder / "tmp"))
        home.env.update(SHELL="/bin/bash", LANG="C.UTF-8")
        home.git("init")
        home.install()
        self.memo = home.tool[0]
        self.program = str(PACKAGES / "pkgs" / self.name / "node_modules/.bin" / self.name)
        self.configure()

    def configure(self):
        """Point the agent's own settings at the mock model."""

    def set_up(self, *options):
        assert self.home.spawn("setup", self.name, *options).status == 0

    def read(self, path):
        """The model's turn that reads a file."""
        return {"tool": self.read_tool, "args": {self.read_argument: str(path)}}

    def files_naming_memo(self):
        present = [name for name in self.files if (self.home.path / name).is_file()]
        return [name for name in present if ".optmem" in (self.home.path / name).read_text()]

    def isolated(self, command, env=(), script=()):
        job = {"command": command, "env": {**self.home.env, **dict(env)}, "cwd": str(self.home.cwd), "script": script}
        inside = [
            "unshare",
            "-n",
            "env",
            "-i",
            "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
            sys.executable,
            mock_model.__file__,
        ]
        report = subprocess.run(inside, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True).stdout
        (self.home.path.parent / "last.json").write_text(report)
        return Run(**json.loads(report))

    def run(self, prompt, script=(), arguments=()):
        run = self.isolated([self.program, *self.arguments(prompt, arguments)], self.env, script)
        assert run.status == 0, run.output
        return run

    def compact(self):
        """Make the agent compact its last session, and give the first run that follows that."""
        self.run("go on", [{"text": "full", "tokens": 5_000_000}], self.resume)
        return self.run("go on", arguments=self.resume)


class Claude(RealAgent):
    name, resume, fork = "claude", ["--continue"], ["--continue", "--fork-session"]
    env = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    hooks_file = ".claude/settings.json"
    files = [hooks_file, ".claude/CLAUDE.md", ".claude.json"]
    allow_shell = ["--allowedTools", "Bash"]
    read_tool, read_argument = "Read", "file_path"

    def arguments(self, prompt, more):
        return ["-p", prompt, *more]

    def compact(self):
        self.run("/compact", [{"text": "a summary of the session"}], self.resume)
        return self.run("go on", arguments=self.resume)


class Codex(RealAgent):
    name, resume, env = "codex", ["resume", "--last"], {"MOCK_KEY": KEY}
    hooks_file = ".codex/hooks.json"
    files = [hooks_file, ".codex/AGENTS.md", ".codex/rules/memo.rules", ".codex/config.toml"]
    settings = [
        'model_provider="mock"',
        f'model_providers.mock={{name="mock",base_url="{URL}/v1",env_key="MOCK_KEY",wire_api="responses"}}',
        'sandbox_mode="workspace-write"',
        "sandbox_workspace_write.exclude_slash_tmp=true",  # or a scratch home in /tmp would be writable
    ]

    @property
    def fork(self):
        newest = max((self.home.path / ".codex/sessions").rglob("*.jsonl"))
        return ["fork", newest.stem[-36:]]

    def arguments(self, prompt, more):
        return ["exec", *(word for setting in self.settings for word in ("-c", setting)), *more, prompt]

    def read(self, path):
        return {"shell": f"cat {path}"}

    def set_up(self, *options):
        super().set_up(*options)
        if "--remove" not in options:
            self.trust_hooks()

    def trust_hooks(self):
        """What /hooks does: record each hook's hash."""
        asks = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.home.cwd)]}},
        ]
        (self.home.path.parent / "asks").write_text("".join(json.dumps(ask) + "\n" for ask in asks))
        server = self.isolated(["/bin/sh", "-c", f"(cat ../asks; sleep 6) | {self.program} app-server 2>/dev/null"])
        reply = next(reply for reply in map(json.loads, server.output.splitlines()) if reply.get("id") == 2)
        with open(self.home.path / ".codex/config.toml", "a") as config:
            for hook in reply["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


class Gemini(RealAgent):
    name, resume, env = "gemini", ["--resume", "latest"], {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY}
    hooks_file = ".gemini/settings.json"
    files = [hooks_file, ".gemini/GEMINI.md", ".gemini/policies/memo.toml"]
    prompt_event = "BeforeAgent"
    allow_shell = ["--yolo"]
    read_tool, read_argument = "read_file", "file_path"
    compact = None  # it can't be triggered without a terminal

    def configure(self):
        own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
        merge_json(self.home.path / ".gemini/settings.json", own)
        merge_json(self.home.path / ".gemini/trustedFolders.json", {str(self.home.cwd): "TRUST_FOLDER"})

    def arguments(self, prompt, more):
        return ["-m", "gemini-2.5-pro", *more, "-p", prompt]


class Opencode(RealAgent):
    name, resume, fork = "opencode", ["--continue"], ["--continue", "--fork"]
    # With any plug-in it first tries an npm install, which offline would retry for minutes.
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_fetch_retries": "0"}
    files = [".config/opencode/AGENTS.md", ".config/opencode/plugins/memo.js", ".config/opencode/opencode.json"]
    read_tool, read_argument = "read", "filePath"

    def configure(self):
        provider = {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": KEY}}}
        settings = {"provider": provider, "model": "anthropic/claude-sonnet-4-5"}
        merge_json(self.home.path / ".config/opencode/opencode.json", settings)

    def arguments(self, prompt, more):
        return ["run", *more, prompt]


class Pi(RealAgent):
    name, resume, env = "pi", ["--continue"], {"PI_OFFLINE": "1"}
    files = [".pi/agent/AGENTS.md", ".pi/agent/extensions/memo.js", ".pi/agent/mcp.json"]
    read_tool, read_argument = "read", "path"

    @property
    def fork(self):
        return ["--fork", str(max((self.home.path / ".pi/agent/sessions").rglob("*.jsonl")))]

    def configure(self):
        provider = {"baseUrl": URL, "api": "anthropic-messages", "apiKey": KEY, "models": [{"id": "mock"}]}
        merge_json(self.home.path / ".pi/agent/models.json", {"providers": {"mock": provider}})
        merge_json(self.home.path / ".pi/agent/settings.json", {"compaction": {"keepRecentTokens": 1}})

    def arguments(self, prompt, more):
        return ["--provider", "mock", "--model", "mock", *more, "-p", prompt]


REAL_AGENTS = [Claude, Codex, Gemini, Opencode, Pi]
