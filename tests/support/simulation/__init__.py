"""The sync simulation: an owner's three machines and a teammate's write, sync and meet with mishaps at random.

world.py    the machines and places, and a model of what has been written where
steps.py    what can happen next. Each step runs memo, and tells the model what memo has promised.
checks.py   compares the model with the stores and places, after each step and at the end

Each command is printed, so that a failure shows its history.
"""
