import functools
import http.server
import os
import shutil
import threading

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, Home

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def bare_home(tmp_path, monkeypatch):
    """A scratch home, with a space and an apostrophe in its name, and an environment built from nothing."""
    home = Home(tmp_path / "Jo's home")
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def home(bare_home):
    bare_home.ok("init")
    return bare_home


@pytest.fixture
def installed(bare_home):
    bare_home.install()
    return bare_home


@pytest.fixture
def place(home):
    """An empty folder to sync through."""
    (home.path.parent / "place").mkdir()
    return home.path.parent / "place"


@pytest.fixture
def team(home):
    (home.path.parent / "team").mkdir()
    return home.path.parent / "team"


@pytest.fixture
def remote(home):
    home.git("init", "--bare", home.path.parent / "place.git")
    return home.path.parent / "place.git"


@pytest.fixture
def laptop(home):
    return home.machine("laptop")


@pytest.fixture
def site(tmp_path):
    """A folder with the project's files, and the address that serves it."""
    folder = tmp_path / "site"
    folder.mkdir()
    for name in ("memo", "install.sh"):
        shutil.copy(ROOT / name, folder)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
