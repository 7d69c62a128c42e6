"""The core loop and parallel writers on Windows. Needs only Python: `python tests/windows/check.py`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HOME = Path(tempfile.mkdtemp()) / "Jo's home"
TOOL, STORE = HOME / ".optmem" / "memo", HOME / ".optmem" / "memory"
ENV = {"USERPROFILE": str(HOME), "SYSTEMROOT": os.environ["SYSTEMROOT"], "PYTHONIOENCODING": "cp1252"}


def run(command, stdin="", status=0, cwd=HOME):
    done = subprocess.run(command, env=ENV, cwd=cwd, input=stdin.encode(), capture_output=True, timeout=120)
    assert done.returncode == status, done
    assert b"Traceback" not in done.stderr, done
    return (done.stderr if status else done.stdout).decode()


def memo(*words, **options):
    return run([sys.executable, str(TOOL), *words], **options)


def check_init_and_its_launcher():
    TOOL.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).resolve().parents[2] / "memo", TOOL)
    assert memo("init").startswith("## Memory")
    assert "No memories yet." in run([f"{TOOL}.cmd", "wake"])
    assert "no note #5" in run([f"{TOOL}.cmd", "show", "5"], status=1)


def check_utf8_through_pipes_and_binary_records():
    memo("note", "-", stdin="\ufeff★🎉中文\r\n")
    memo("note", "→ café")
    assert re.findall(r"(?m)^#\d \S+ (.*)$", memo("wake")) == ["★🎉中文", "→ café"]
    assert (STORE / "LOG.txt").stat().st_size == 640


def check_the_printed_nap_command():
    step = [memo("note", f"fact {number}") for number in range(14)][-1].rpartition("Run: ")[2]
    assert "\\" not in step
    assert step[0] not in "'\"&"
    assert "Nothing left to compress." in run(shlex.split(step.replace("<your line>", "a summary")))
    assert memo("zoom", "0-15").count("a summary") == 2


def check_parallel_writers():
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda number: memo("note", f"parallel {number}").split("\n")[0], range(96)))
    assert sorted(replies) == sorted(f"Saved as #{id}." for id in range(16, 112))


def check_corrections_and_search():
    assert "Replaced #1 " in memo("note", "--pin", "--replaces", "1", "→ tea")
    assert "[not summarised yet]" in memo("zoom", "0-31")
    assert "→ tea" in memo("search", "cafe")
    assert memo("wake").startswith("Pinned #112")


def check_replacing_a_log_that_a_reader_has_open():
    with open(STORE / "LOG.txt", "rb") as reader:
        threading.Timer(2, reader.close).start()
        memo("redact", "0", "--yes")
    assert "中文" not in memo("show", "--all")


def check_repair_after_notepad():
    log = (STORE / "LOG.txt").read_bytes()
    (STORE / "LOG.txt").write_bytes(b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n"))
    memo("doctor", "--fix")
    assert (STORE / "LOG.txt").read_bytes() == log
    assert "No faults." in memo("doctor")


def check_a_runaway_pattern():
    memo("note", "a rather long and quite ordinary sentence with a great many words in it")
    assert "takes too long" in memo("recall", r"(\w+ ?)+\d{9}", status=1)


def check_setup_hook_and_mcp():
    memo("setup", "claude")
    settings = json.loads((HOME / ".claude" / "settings.json").read_text(encoding="utf-8"))
    reply = run(shlex.split(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]), stdin="{}")
    assert "→ tea" in json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    assert any(rule.startswith("PowerShell(") for rule in settings["permissions"]["allow"])
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "wake"}}
    assert "→ tea" in json.loads(memo("mcp", stdin=json.dumps(call) + "\r\n"))["result"]["content"][0]["text"]


def check_the_prompt_hook_while_stdin_stays_open():
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "a long and ordinary sentence", "session_id": "a:b*c"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, str(TOOL), "hook", "--prompt"], env=ENV, cwd=HOME, **pipes) as hook:
        hook.stdin.write(json.dumps(event).encode())
        hook.stdin.flush()
        assert hook.wait(60) == 0
        assert b"Recalled #113" in hook.stdout.read()


def check_learn_in_a_plain_folder():
    folder, sessions = HOME / "acme", HOME / ".claude/projects/acme"
    for each in (folder, sessions):
        each.mkdir(parents=True)
    turn = {"type": "user", "message": {"content": "prices in €"}, "timestamp": "2026-01-05T12:00:00Z"}
    (sessions / "one.jsonl").write_text(json.dumps({**turn, "cwd": str(folder)}) + "\n")
    page = memo("learn", cwd=folder)
    assert "User: prices in €" in page
    step = shlex.split(page.rpartition("Run: ")[2].replace("<your line>", "prices in euros"))
    assert run(step, cwd=folder).startswith("Saved as #0.")
    assert "folder:~/acme, 1 note" in memo("projects")


def check_a_project_and_sync_through_a_folder():
    for name in ("shop/.git", "place"):
        (HOME / name).mkdir(parents=True)
    (HOME / "shop/.git/HEAD").touch()
    event = {"source": "startup", "cwd": str(HOME / "shop")}
    assert "Pinned #g112" in memo("hook", "--projects", stdin=json.dumps(event))
    memo("note", "a fact of the shop", cwd=HOME / "shop")
    assert "shop: " in memo("projects")
    assert "114 went out" in memo("sync", "place")
    assert memo("sync") == "Nothing new.\n"
    ENV["USERPROFILE"] = str(HOME / "laptop")
    memo("init")
    assert "114 came in" in memo("sync", "place")
    assert "→ tea" in memo("wake")
    assert "Project shop-" in memo("projects")  # git is not on this PATH, so the folder's name must pair with nothing


def check_the_tool_hook_and_the_background_job():
    memo("note", "ship_fee rounds up")
    call = {"tool_name": "Read", "tool_input": {"file_path": "C:\\shop\\fees.py"}, "tool_response": "def ship_fee():"}
    assert "rounds up" in memo("hook", "--tool", stdin=json.dumps({"session_id": "one", **call}))
    deadline = time.monotonic() + 60
    while "Background job" not in memo("doctor") and time.monotonic() < deadline:
        time.sleep(1)
    assert any(b"rounds up" in log.read_bytes() for log in HOME.glob("place/machines/*/global/log-0000.txt"))
    memo("sync")  # which waits for the job to let go of its files


if __name__ == "__main__":
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
            print("ok", name, flush=True)
    shutil.rmtree(HOME.parent)
    print("All passed on", sys.platform, sys.version.split()[0])
