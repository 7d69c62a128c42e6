"""The sync simulation: an owner's three machines and a teammate's write, sync and meet with mishaps at random.

machine.py  one machine with its clones, and readers of its stores' files
world.py    the machines and places, and a model of what has been written and redacted where
markers.py  a model of which machines must treat a project as private
checks.py   compares the model with the stores and places, after each step and at the end
steps.py    plays a history. It draws the steps from writing.py, redacting.py, syncing.py, folders.py, origins.py
            and mishaps.py.

Each step runs memo, and tells the model what memo has promised. Each command is printed, so that a failure shows its
history.

- A *text* is a number in angle brackets, such as `<12>`, so that it can be found in any file.
- A *space* is the global memory, an origin or a plain folder's path. The owner's stores of one space should agree.
- A *clone* is a project's folder, in git or not, by its path below the home. None is the home, in no project.
- A *claim* is what a command has promised of a text. It may be lost with its machine until a sync has sent it.
"""
