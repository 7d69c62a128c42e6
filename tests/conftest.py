import os

import pytest
from hypothesis import HealthCheck, settings
from support import Home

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
