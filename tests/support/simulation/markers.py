"""The model of the markers by which a project that is private on one machine becomes so on the others."""

from .world import (
    Marker,
    is_private,
)


def end_privacy(world, machine, space, store):
    world.release(store)
    for marker in world.markers:
        if marker.machine is machine and marker.space == space:
            marker.is_sure = False


def obey_markers(world, machine):
    """After a sync, a marker has bound the machine's store of its project. If there is none yet, it stays due."""
    for marker in world.markers_due(machine):
        for space, store in world.stores(machine):
            if space == marker.space:
                assert is_private(store), f"{space} is private on another machine, and not on this one"
                machine.obeyed.add(marker)
                machine.excused.add(marker)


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
    for space, store in world.stores(machine):
        if is_private(store):
            world.markers.append(Marker(machine, space))
            world.markers[-1].is_sure = False
