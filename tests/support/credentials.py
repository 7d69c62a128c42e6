"""Values that look like credentials, made up at random so that none is kept in the repository."""

import random
import string

LETTERS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "-_",
    "c": string.ascii_uppercase + "234567",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_letters,
    "p": string.ascii_letters + string.digits + "!#%^&*",
    "s": string.ascii_letters + string.digits + "+/",
}


def made_up(shape, seed=0):
    """In a shape, {a36} stands for 36 letters of the kind "a"."""
    generator = random.Random(seed)

    class Values(dict):
        def __missing__(self, kind):
            return "".join(generator.choices(LETTERS[kind[0]], k=int(kind[1:])))

    return shape.format_map(Values())
