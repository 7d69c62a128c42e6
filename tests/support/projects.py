"""Steps that the tests of projects and of sync share."""

from .formats import snapshot

SHOP = "host.example:team/shop"


def project(home, name, origin=None):
    home.repository(name, origin)
    home.ok("init", "--project")
    return home


def sync_all(*homes):
    for home in homes * 2:
        home("sync")


def holders(text, *folders):
    return [name for folder in folders for name, content in snapshot(folder).items() if text.encode() in content]


def clone_of(home, name, origin):
    """Go into a new repository with that origin, and start a session there."""
    home.repository(name, origin)
    return home.event(source="startup", session_id=name)


def stores_of(home):
    return sorted((home.path / ".optmem/projects").glob("*"))


def is_private(home):
    return "PRIVATE      = on" in home.ok("config")


def project_folder(home, name, origin=None):
    home.repository(name, origin)
    home.ok("init", "--project")
    return home.cwd


def go_to(home, path):
    home.cwd = home.path / path
    home.cwd.mkdir(parents=True, exist_ok=True)
    return home


def session_in(home, path, **fields):
    return go_to(home, path).event(**{"source": "startup", "session_id": str(path), **fields})
