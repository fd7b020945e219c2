"""The two rules by which every kind of model is judged."""

import zlib
from collections.abc import Sequence


def is_held_out(company: object) -> bool:
    """Say whether a company is in the fixed fifth that no model is fitted on, so any two models can be compared."""
    return zlib.crc32(str(company).encode()) % 5 == 0


def wins(margins: Sequence[float]) -> bool:
    """Say whether a challenger is ahead of the current model in at least one measure, and behind it in none.

    Each margin is the challenger's score minus the current model's.
    """
    return min(margins) >= 0 and max(margins) > 0
