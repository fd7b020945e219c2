"""The two rules by which every kind of model is judged."""

import zlib
from collections.abc import Sequence


def is_held_out(company: object) -> bool:
    """A fixed fifth of all companies is kept out of every fit, so that any two models can be compared."""
    return zlib.crc32(str(company).encode()) % 5 == 0


def wins(margins: Sequence[float]) -> bool:
    """A challenger must be ahead of the current model in one measure, and behind it in none."""
    return min(margins) >= 0 and max(margins) > 0
