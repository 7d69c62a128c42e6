import functools
import http.server
import os
import shutil
import threading

import pytest
from hypothesis import HealthCheck, settings
from support import BY_ZONE, FEE_NOTE, FLAT, NOTES, OLD_FACT, ROOT, VERSION_NOTE, Home, memo, project_folder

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


@pytest.fixture
def patient_start(monkeypatch):
    """A loaded machine may need more than the start's two seconds."""
    monkeypatch.setattr(memo, "START_WAIT", 60)


@pytest.fixture
def synced_laptop(home, place, patient_start):
    """A second machine, which has synced with the first through the place. Both hold one note."""
    laptop = home.machine("laptop")
    home.fill(["port 3000"]).ok("sync", place)
    laptop.ok("sync", place)
    home.ok("sync")
    return laptop


@pytest.fixture
def summarised(home):
    """#4 says 3000, and so does every summary above it."""
    home.fill(4).fill(["port is 3000"]).fill(123)
    home.ok("config", "WAKE_LINES=200")
    home.settle(lambda block: "the port is 3000" if block.startswith("0-") else "other things")
    return home


@pytest.fixture
def long_past(home):
    """OLD_FACT is too old for the start-up hook to show it."""
    return home.fill([*NOTES[:5], OLD_FACT]).fill(300)


@pytest.fixture
def coded_shop(home):
    """A project with two notes from the day of its first commit."""
    home.cwd = home.path / "shop"
    home.cwd.mkdir()
    home.git("init")
    home.commit("2025-01-10", {"fees.py": FLAT, "setup.py": "version = 1\n"})
    home.ok("init", "--project")
    home.today = "2025-01-10"
    home.ok("note", FEE_NOTE)
    home.ok("note", VERSION_NOTE)
    home.today = "2026-03-01"
    return home


@pytest.fixture
def overtaken(coded_shop):
    coded_shop.commit("2025-06-01", {"fees.py": BY_ZONE, "setup.py": None})
    return coded_shop


@pytest.fixture
def pair(home):
    home.fill(20).settle(home.digest)
    other = home.other("laptop")
    shutil.copytree(home.store, other.store)
    return home, other


@pytest.fixture
def twins(home):
    """Two stores that share one fact, under different ids."""
    other = home.other("laptop").fill(["own", "X"])
    home.fill(["X"]).ok("merge", other.store)
    return home, other


@pytest.fixture
def in_app(home):
    """In a project with one note, beside a global pin and a global note."""
    home.ok("note", "--pin", "a global rule")
    home.ok("note", "a global fact")
    project_folder(home, "app")
    home.ok("note", "a project fact")
    return home


@pytest.fixture(params=["folder", "git"])
def any_place(request, home, place):
    """A test that takes it runs with a folder, and with a bare repository."""
    if request.param == "git":
        home.git("init", "--bare", place)
    return place


@pytest.fixture
def set_up(home):
    home.ok("setup", "claude")
    return home
