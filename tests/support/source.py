"""Where memo comes from: this checkout, an earlier release, or what a release left in the fixtures."""

import atexit
import functools
import importlib.machinery
import importlib.util
import os
import py_compile
import re
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
SYSTEM_PATH = os.environ["PATH"]
# The commits that `fixtures/format-N` came from.
FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5 = "4930838", "934b6c7", "08ef91f", "7ed483f"
EMPTY = "EMPTY-FOLDER"  # a file that stands for its folder, as git keeps no empty one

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


def short_hash(content):
    """The hash by which format 5 names a plain folder, and checks the file LEARNED."""
    return f"{zlib.crc32(content):08x}{zlib.crc32(content[::-1]):08x}"


def with_other_home(name, content, old, new):
    """A file's content, as it would be had it been written under another path."""
    if name == "LEARNED":  # a checksum, and then text
        text = content.partition(b" ")[2].strip().replace(old, new)
        return b"%s %s\n" % (short_hash(text).encode(), text)
    if content.endswith(b" \n") and name.endswith(".jsonl"):  # padded lines keep their width, as LEARNED has offsets
        return b"".join(line.replace(old, new).rstrip().ljust(len(line)) + b"\n" for line in content.splitlines())
    return content.replace(old, new)


def restore(recorded, folder):
    """Put back in `folder` what `record_format.py` kept."""
    for path in filter(Path.is_file, recorded.rglob("*")):
        name = str(path.relative_to(recorded)).replace("dot-", ".")
        copy = folder / re.sub(r"hash-of-(\w+)-(\w+)", lambda of: short_hash(bytes(folder / of[1] / of[2])), name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.name != EMPTY:
            copy.write_bytes(with_other_home(path.name, path.read_bytes(), b"@HOME@", bytes(folder)))
    for history in list(folder.rglob("*.git/history")):
        git = ["git", f"--git-dir={history.parent}"]
        options = {"cwd": history.parent.parent, "env": {"PATH": SYSTEM_PATH}, "capture_output": True, "check": True}
        is_bare = history.parent.name != ".git"
        subprocess.run([*git, "init", "--bare"] if is_bare else ["git", "init"], **options)
        subprocess.run([*git, "fast-import"], input=history.read_bytes(), **options)
        if not is_bare:
            subprocess.run([*git, "reset"], **options)
        history.unlink()
