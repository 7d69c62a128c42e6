"""Steps that the tests of sync and merge share."""

import os

from .formats import snapshot


def later_start(home):
    os.utime(home.path / ".optmem/sync/own/state.json", (1, 1))
    return home.event(source="startup")


def is_in(place, text):
    return text in str(snapshot(place))


def exchange(a, b, rounds=5):
    """Merge back and forth. After the first round nothing may be added."""
    a.ok("merge", b.store)
    b.ok("merge", a.store)
    a.ok("merge", b.store)
    logs = a.log.read_bytes(), b.log.read_bytes()
    for _ in range(rounds):
        b.ok("merge", a.store)
        a.ok("merge", b.store)
    assert (a.log.read_bytes(), b.log.read_bytes()) == logs
    assert a.standing() == b.standing()
    return a.standing()


def contents(home, place):
    """Everything that a place holds or has held."""
    if (place / "HEAD").exists():
        return home.git("-C", place, "log", "--all", "--patch").out
    return str(snapshot(place))


def in_project(home, name, origin=None):
    home.repository(name, origin)
    home.hook("--projects")
    return home
