"""Seeded random histories on three machines, connected by merge, by git, and by a folder that delivers badly."""

import random
import shutil

import pytest
from support import HARMLESS, SCALE, Machines, World, simulate, snapshot

INJURIES = ["stripped", "CRLF", "BOM", "no last newline", "NUL tail", "pasted twice"]


@pytest.fixture
def homes(home):
    return [home, home.machine("laptop"), home.machine("desktop")]


def play(machines, steps, exchange, settle, files):
    """Write and exchange at random. After two quiet rounds all agree, and a third writes nothing."""
    choose = machines.choose
    for _ in range(steps):
        home = choose.choice(machines.homes)
        if choose.random() < 0.3:
            exchange(home)
        else:
            machines.write(home)
        machines.check(home)
    for _ in range(2):
        settle()
    machines.check_agreement()
    before = files()
    settle()
    assert files() == before


@pytest.mark.parametrize("seed", range(30 * SCALE))
def test_stores_that_merge_and_are_injured(homes, seed):
    choose = random.Random(seed)

    def exchange(home):
        other = choose.choice([each for each in homes if each is not home])
        home.ok("merge", other.store)
        if choose.random() < 0.2 and other.rows():
            other.log.write_bytes(HARMLESS[choose.choice(INJURIES)](other.log.read_bytes()))
            home.ok("merge", other.store)
            other.ok("doctor", "--fix")
        elif choose.random() < 0.2:
            shutil.rmtree(home.store / choose.choice(["TREE", ".cache"]), ignore_errors=True)

    def settle():
        for home in homes:
            for other in homes:
                home.ok("merge", other.store)

    play(Machines(homes, choose), 70, exchange, settle, lambda: [home.log.read_bytes() for home in homes])


@pytest.mark.parametrize("seed", range(3 * SCALE))
def test_machines_that_sync_through_git(homes, seed):
    place = homes[0].path.parent / "place.git"
    homes[0].git("init", "--bare", place)
    for home in homes:
        home.ok("sync", place)
    machines = Machines(homes, random.Random(seed), only_notes=seed % 3 == 0)

    def files():
        return [snapshot(place), *(snapshot(home.store) for home in homes)]

    play(machines, 80, lambda home: home.ok("sync"), lambda: [home.ok("sync") for home in homes], files)


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_machines_that_sync_through_a_folder_whose_files_come_late_or_half_written(homes, seed):
    choose = random.Random(seed)
    folders = {home: home.path / "Dropbox" for home in homes}
    for home, folder in folders.items():
        folder.mkdir()
        home.ok("sync", folder)
    own = {home: next(folder.glob("machines/*")).relative_to(folder) for home, folder in folders.items()}

    def deliver(home, reliability):
        for other in homes:
            for name, content in snapshot(folders[other] / own[other]).items():
                if other is not home and choose.random() < reliability:
                    path = folders[home] / own[other] / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content if choose.random() < reliability else content[: len(content) // 2])
        home.ok("sync")

    def files():
        return [snapshot(folder) for home in homes for folder in (home.store, folders[home] / own[home])]

    machines = Machines(homes, choose, only_notes=seed % 4 == 0)
    play(machines, 80, lambda home: deliver(home, 0.85), lambda: [deliver(home, 1) for home in homes], files)


@pytest.mark.parametrize("seed", range(10 * SCALE))
def test_machines_and_a_team_that_sync_through_mishaps(bare_home, monkeypatch, seed):
    """A fifth of the histories have a fork, a fifth many moves, and two fifths many plain folders.

    One in fifty goes through git.
    """
    through_git = seed % 50 == 0
    world = World(
        bare_home.path,
        seed,
        monkeypatch,
        through_git=through_git,
        has_forks=seed % 5 == 2,
        has_many_moves=seed % 5 == 4,
        has_many_folders=seed % 5 in (1, 3),
    )
    simulate(world, range(15 if through_git else 40))
