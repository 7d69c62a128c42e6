"""Has a released memo write the fixtures that later releases are held to.

git worktree add /tmp/release COMMIT
python3 tests/record_format.py /tmp/release tests/fixtures/format-N
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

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
]
AGENTS = ["claude", "codex", "gemini", "opencode", "pi"]


def record(release, target):
    home = Path(tempfile.mkdtemp()).resolve()
    shop = home / "shop"
    shop.mkdir()
    env = {"HOME": str(home), "PATH": f"{home}/.local/bin:{os.environ['PATH']}", "PYTHON": sys.executable}

    def run(line):
        done = subprocess.run(["sh", "-c", line], env=env, cwd=shop, input="", capture_output=True, encoding="utf-8")
        output = (done.stderr + done.stdout).replace(str(home), "@HOME@")
        return {"command": line, "status": done.returncode, "output": output.splitlines()}

    run(f"sh {release}/install.sh")
    transcript = [run(line) for line in GLOBAL + PROJECT]
    for agent in AGENTS:
        run(f"memo setup {agent}")
    ignore = shutil.ignore_patterns(".local", "lib", "memo", ".lock", ".cache", "shop", "lines.txt")
    for path in shutil.copytree(home, home / "kept", ignore=ignore).rglob("*"):
        if path.is_file():  # stored with "dot-" names, which git and editors take as they are
            copy = target / "home" / re.sub(r"(^|/)\.", r"\1dot-", str(path.relative_to(home / "kept")))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes().replace(bytes(home), b"@HOME@"))
    shutil.copy(shop / ".git/memo-store", target / "memo-store")
    (target / "transcript.json").write_text(json.dumps(transcript, indent=1, ensure_ascii=False) + "\n", "utf-8")
    shutil.rmtree(home)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
