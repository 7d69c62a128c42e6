"""How to start each real agent against the mock model, with a made-up key, where only loopback can be reached."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mock_model
from support import Home
from terminal import TAB, UP

URL, KEY = f"http://127.0.0.1:{mock_model.PORT}", "made-up-key"
PACKAGES = Path(os.environ["AGENTS_DIR"])
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--mount-proc"]  # with --pid, an agent's daemon ends with the run
TWO_CHOICES = [{"label": "SQLite", "description": "a file"}, {"label": "Postgres", "description": "a server"}]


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

    def without(self, text):
        """The same run, with only the requests that lack a text."""
        requests = [request for request, count in zip(self.requests, self.counts(text)) if not count]
        return Run(self.status, self.output, requests)

    def shows(self, line):
        """Whether the terminal drew a line, however it spaced and wrapped it."""
        return line.replace(" ", "") in self.output.replace(" ", "")

    def tool_outputs(self):
        return list(mock_model.tool_outputs(self.requests[-1]))


class RealAgent:
    """An agent with a scratch home, memo installed, and a repository to work in."""

    resume, fork = None, None  # the arguments for each, if it has them
    files = []  # what `memo setup --mcp` writes to, under the home folder
    hooks_file = None  # which of those has hooks in Claude Code's shape
    prompt_event = "UserPromptSubmit"
    asks_first = True  # by default, before it runs a command
    allow_shell = []  # the arguments that approve any command
    read_tool, read_argument = None, None
    ready = None  # what its terminal shows when it takes a prompt
    terminal_arguments = []
    compact_command = None  # what to type there, if the checks compact it in the middle of a session
    before_own_answer = [{"keys": "3"}]  # what to do there to answer a question in words, past its two choices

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
        self.program = str(PACKAGES / "pkgs" / self.name / "node_modules/.bin" / self.command)
        self.configure()

    @property
    def command(self):
        """The program's name, which is also what `memo setup` calls it."""
        return self.name

    def configure(self):
        """Point the agent's own settings at the mock model."""

    def set_up(self, *options):
        assert self.home.spawn("setup", self.command, *options).status == 0

    def read(self, path):
        """The model's turn that reads a file."""
        return {"tool": self.read_tool, "args": {self.read_argument: str(path)}}

    def files_naming_memo(self):
        present = [name for name in self.files if (self.home.path / name).is_file()]
        return [name for name in present if ".optmem" in (self.home.path / name).read_text()]

    def isolated(self, command, env=(), script=(), lines=()):
        job = {"command": command, "env": {**self.home.env, **dict(env)}, "cwd": str(self.home.cwd)}
        job.update(script=script, lines=lines, ready=self.ready)
        inside = [*UNSHARE, "env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", sys.executable, mock_model.__file__]
        report = subprocess.run(inside, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True).stdout
        (self.home.path.parent / "last.json").write_text(report)
        return Run(**json.loads(report))

    def run(self, prompt, script=(), arguments=()):
        run = self.isolated([self.program, *self.arguments(prompt, arguments)], self.env, script)
        assert run.status == 0, run.output
        return run

    def converse(self, lines, script):
        """Run the agent in a terminal, and type these lines."""
        run = self.isolated([self.program, *self.terminal_arguments], self.env, script, lines)
        assert run.status == 0, run.output
        return run

    def work(self, script):
        """Run shell commands with the usual approvals, and nobody to give more."""
        return self.run("work", script)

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
    ready = "shift+tab"

    def configure(self):
        trusted = {str(self.home.cwd): {"hasTrustDialogAccepted": True}}
        own = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]}, "projects": trusted}
        merge_json(self.home.path / ".claude.json", own)

    def arguments(self, prompt, more):
        return ["-p", prompt, *more]

    def delegate(self, task):
        """The model's turns that hand a task to a subagent, and wait for it."""
        return [{"tool": "Agent", "args": {"description": "a task", "prompt": task, "run_in_background": False}}]

    def ask(self, question):
        """The model's turn that asks the user a question."""
        asked = {"question": question, "header": "Choice", "multiSelect": False, "options": TWO_CHOICES}
        return {"tool": "AskUserQuestion", "args": {"questions": [asked]}}

    def rejecting(self, prompt):
        """The person's steps that enter a prompt, refuse the call that follows, and get ready to say why."""
        self.terminal_arguments, self.ready = ["--permission-mode", "default"], "for shortcuts"  # or it wouldn't ask
        return [
            {"line": prompt, "until": "proceed?"},
            {"keys": UP, "until": "❯"},
            {"keys": TAB, "until": "differently"},
        ]

    def use_sandbox(self):
        sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": True}
        merge_json(self.home.path / ".claude/settings.json", {"sandbox": sandbox})

    def compact(self):
        self.run("/compact", [{"text": mock_model.SUMMARY}], self.resume)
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

    ready = "OpenAI Codex"

    @property
    def terminal_settings(self):
        return [*self.settings, f'projects={{"{self.home.cwd}"={{trust_level="trusted"}}}}']

    @property
    def terminal_arguments(self):
        return [word for setting in self.terminal_settings for word in ("-c", setting)]

    @property
    def fork(self):
        newest = max((self.home.path / ".codex/sessions").rglob("*.jsonl"))
        return ["fork", newest.stem[-36:]]

    def arguments(self, prompt, more):
        return ["exec", *(word for setting in self.settings for word in ("-c", setting)), *more, prompt]

    def read(self, path):
        return {"shell": f"cat {path}"}

    def delegate(self, task):
        spawn = {"task_name": "a_task", "message": task, "fork_turns": "none"}  # or it would inherit the past
        wait = {"tool": "wait_agent", "args": {}, "needs": '"fork_turns": "none"'}
        return [{"tool": "spawn_agent", "args": spawn}, wait]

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
    ready, compact_command = "Type your message", "/compress"
    terminal_arguments = ["-m", "gemini-2.5-pro"]
    compact = None  # a resume would bring the past back by itself, so this is checked in a terminal

    def configure(self):
        own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
        merge_json(self.home.path / ".gemini/settings.json", own)
        merge_json(self.home.path / ".gemini/trustedFolders.json", {str(self.home.cwd): "TRUST_FOLDER"})

    def arguments(self, prompt, more):
        return ["-m", "gemini-2.5-pro", *more, "-p", prompt]

    def ask(self, question):
        asked = {"question": question, "header": "Choice", "type": "choice", "options": TWO_CHOICES}
        return {"tool": "ask_user", "args": {"questions": [asked]}}


class Opencode(RealAgent):
    name, resume, fork = "opencode", ["--continue"], ["--continue", "--fork"]
    # With any plug-in it first tries an npm install, which offline would retry for minutes.
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_fetch_retries": "0"}
    settings_file = ".config/opencode/opencode.json"
    files = [settings_file, ".config/opencode/AGENTS.md", ".config/opencode/plugins/memo.js"]
    read_tool, read_argument = "read", "filePath"
    asks_first = False

    def configure(self):
        provider = {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": KEY}}}
        settings = {"provider": provider, "model": "anthropic/claude-sonnet-4-5"}
        merge_json(self.home.path / self.settings_file, settings)

    def use_chat_completions(self):
        options = {"baseURL": f"{URL}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
        merge_json(self.home.path / self.settings_file, {"provider": {"mock": provider}, "model": "mock/mock"})

    def arguments(self, prompt, more):
        return ["run", *more, prompt]


class Opencode2(Opencode):
    name, command = "opencode2", "opencode"
    read_argument = "path"

    def compact(self):
        self.run("go on", [{"text": "full", "tokens": 5_000_000}], self.resume)
        return self.run("go on", [{"text": f"## Objective\n{mock_model.SUMMARY}"}], self.resume)  # it checks the form


class Pi(RealAgent):
    name, resume, env = "pi", ["--continue"], {"PI_OFFLINE": "1"}
    files = [".pi/agent/AGENTS.md", ".pi/agent/extensions/memo.js", ".pi/agent/mcp.json"]
    read_tool, read_argument = "read", "path"
    asks_first = False

    @property
    def fork(self):
        return ["--fork", str(max((self.home.path / ".pi/agent/sessions").rglob("*.jsonl")))]

    def configure(self):
        provider = {"baseUrl": URL, "api": "anthropic-messages", "apiKey": KEY, "models": [{"id": "mock"}]}
        merge_json(self.home.path / ".pi/agent/models.json", {"providers": {"mock": provider}})
        merge_json(self.home.path / ".pi/agent/settings.json", {"compaction": {"keepRecentTokens": 1}})

    def arguments(self, prompt, more):
        return ["--provider", "mock", "--model", "mock", *more, "-p", prompt]


class Copilot(RealAgent):
    name, resume = "copilot", ["--continue"]
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": URL,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "claude-sonnet-4.6",
    }
    files = [".copilot/copilot-instructions.md", ".copilot/hooks/memo.json", ".copilot/mcp-config.json"]
    allow_shell = ["--allow-all-tools"]
    read_tool, read_argument = "view", "path"
    ready, compact_command = "? help", "/compact"
    terminal_arguments = ["--disallow-temp-dir"]
    before_own_answer = []

    def configure(self):
        self.trust(self.home.cwd)

    def trust(self, *folders):
        write(self.home.path / ".copilot/config.json", json.dumps({"trustedFolders": list(map(str, folders))}))

    def arguments(self, prompt, more):
        return ["--disallow-temp-dir", *more, "-p", prompt]  # or a scratch home in /tmp would be in reach

    def delegate(self, task):
        arguments = {"name": "worker", "description": "a task", "prompt": task, "agent_type": "general-purpose"}
        return [{"tool": "task", "args": {**arguments, "mode": "sync"}}]

    def ask(self, question):
        form = {"properties": {"answer": {"type": "string", "title": "Answer"}}}
        return {"tool": "ask_user", "args": {"message": question, "requestedSchema": form}}

    def rejecting(self, prompt):
        return [{"line": prompt, "until": "to navigate"}, {"keys": "3", "until": "3"}]

    def use_sandbox(self):
        self.home.env["PATH"] += ":/usr/sbin"  # for iptables
        merge_json(self.home.path / ".copilot/settings.json", {"sandbox": {"enabled": True}})

    def compact(self):
        self.run("/compact", [{"text": mock_model.SUMMARY}], self.resume)
        return self.run("go on", arguments=self.resume)


class Qwen(RealAgent):
    name, resume = "qwen", ["--continue"]
    env = {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"}
    hooks_file = ".qwen/settings.json"
    files = [hooks_file, ".qwen/QWEN.md"]
    allow_shell = ["--yolo"]
    read_tool, read_argument = "read_file", "file_path"
    ready, compact_command = "Type your message", "/compress"
    terminal_arguments = ["--approval-mode", "default"]  # or it asks the model whether a command is safe
    compact = None  # as for Gemini

    def configure(self):
        own = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False},  # or its own memory's agent takes turns of the script
            "ui": {"enableFollowupSuggestions": False},  # and so do these
            "tools": {"shell": {"enableInteractiveShell": False}},  # or it loses the end of a long output
        }
        merge_json(self.home.path / ".qwen/settings.json", own)

    def arguments(self, prompt, more):
        return [*more, "-p", prompt]

    def work(self, script):
        return self.converse(["work"], script)  # with -p, it offers a shell only if every command is approved


class Kilo(Opencode):
    name = "kilo"
    env = {"KILO_DISABLE_MODELS_FETCH": "1", "KILO_DISABLE_AUTOUPDATE": "1", "npm_config_fetch_retries": "0"}
    settings_file = ".config/kilo/kilo.json"
    files = [settings_file, ".config/kilo/AGENTS.md", ".config/kilo/plugins/memo.js"]


REAL_AGENTS = [Claude, Codex, Gemini, Opencode, Opencode2, Pi, Copilot, Qwen, Kilo]
