"""The model of the markers by which a project that is private on one machine becomes so on the others."""

from .machine import PLAIN, is_beneath, is_made_public, is_private, recorded


class Marker:
    """That a machine has made a project private. It binds the others from that machine's next sync on."""

    def __init__(self, machine, spaces, is_sure):
        self.machine, self.spaces = machine, spaces
        self.is_sent = False
        self.is_sure = is_sure  # until it may have been taken back, or lost

    def covers(self, space):
        """A plain folder's marker also binds the folders beneath it."""
        return space in self.spaces or any(top.startswith(PLAIN) and is_beneath(space, top) for top in self.spaces)


def bindings(world, machine, store):
    """Each marker that bears on a store, with the space by which it does."""
    folders = {PLAIN + path.removeprefix(f"{machine.path}/") for path in recorded(store, "folder")}
    spaces = world.spaces_of(store) | folders
    return {(marker, space) for marker in world.markers for space in spaces if marker.covers(space)}


def is_due(world, machine, store):
    """Whether a marker must make a store private at the machine's next sync."""
    new = bindings(world, machine, store) - machine.excused
    obeyed = {marker for marker, _ in bindings(world, machine, store) & machine.excused}
    others = {marker for marker, space in new if marker.machine is not machine and space in world.spaces_of(store)}
    return machine is not world.mate and any(marker.is_sent and marker.is_sure for marker in others - obeyed)


def add_marker(world, machine, store, is_sure):
    marker = Marker(machine, world.spaces_of(store), is_sure)
    world.markers.append(marker)
    if is_sure:
        own = {(marker, space) for space in marker.spaces}
        machine.obeyed |= own
        machine.excused |= own


def end_privacy(world, machine, store):
    world.release(store)
    for marker in world.markers:
        if marker.machine is machine and marker.spaces & world.spaces_of(store):
            marker.is_sure = False


def obey_markers(world, machine):
    """After a sync, a marker has bound the machine's store of its project. If there is none yet, it stays due."""
    for store in machine.project_stores():
        assert is_private(store) or not is_due(world, machine, store), f"{store.name} is private elsewhere, not here"
        sure = {pair for pair in bindings(world, machine, store) if pair[0].is_sent and pair[0].is_sure}
        machine.obeyed |= sure
        machine.excused |= sure


def notice_covered(world, machine):
    """A store that a folder around it has made private may send a marker of its own."""
    for store in filter(is_private, machine.project_stores()):
        own = [marker.spaces for marker in world.markers if marker.machine is machine and not marker.is_sure]
        if world.spaces_of(store) not in own and machine.lies_in_private_folder(store):
            add_marker(world, machine, store, is_sure=False)


def check_markers_bind_once(world, machine, public):
    """A store that was `public` before a sync is private after it only for a new marker or a private folder.

    `public` says of each store whether the owner had typed PRIVATE=off there, which no folder overrules.
    """
    for store in filter(is_private, set(machine.project_stores()).intersection(public)):
        is_covered = machine.lies_in_private_folder(store) and not public[store]
        if not is_covered and world.mixed.isdisjoint(world.spaces_of(store)):
            assert bindings(world, machine, store) - machine.obeyed, f"{store.name} became private with no new marker"


def public_stores(machine):
    return {store: is_made_public(store) for store in machine.project_stores() if not is_private(store)}


def leave_markers(world, machine):
    """A machine is gone for good. The markers that it has sent stay in the place, and bind its successor too."""
    machine.obeyed.clear()
    machine.excused.clear()
    for marker in world.markers:
        if marker.machine is machine:
            marker.machine = None


def doubt_markers(world, machine):
    """After a machine's files have been replaced, it may take back its markers, or send others."""
    machine.obeyed.clear()
    for marker in world.markers:
        marker.is_sure &= marker.machine is not machine
    for store in filter(is_private, machine.project_stores()):
        add_marker(world, machine, store, is_sure=False)
