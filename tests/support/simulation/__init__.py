"""The sync simulation: an owner's three machines and a teammate's write, sync and meet with mishaps at random.

world.py    the machines and places, and a model of what has been written where
markers.py  a model of which machines must treat a project as private
checks.py   compares the model with the stores and places, after each step and at the end
steps.py    plays a history, whose steps it draws from writing.py, syncing.py, folders.py, origins.py and mishaps.py

Each step runs memo, and tells the model what memo has promised. Each command is printed, so that a failure shows its
history.
"""
