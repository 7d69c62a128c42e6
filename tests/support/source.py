"""Where memo comes from: this checkout, an earlier release, or what a release left in the fixtures."""

import atexit
import functools
import importlib.machinery
import importlib.util
import os
import py_compile
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
SYSTEM_PATH = os.environ["PATH"]
FORMAT_2, FORMAT_3, FORMAT_4 = "4930838", "934b6c7", "08ef91f"  # the commits that `fixtures/format-N` came from

loader = importlib.machinery.SourceFileLoader("memo", str(ROOT / "memo"))
memo = importlib.util.module_from_spec(importlib.util.spec_from_loader("memo", loader))
loader.exec_module(memo)


@functools.cache
def compiled_memo():
    """The path of memo as bytecode, which spares a process the compiling that is most of its time."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return py_compile.compile(str(ROOT / "memo"), os.path.join(folder.name, "memo.pyc"), doraise=True)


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
