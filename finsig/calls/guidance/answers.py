"""The questions that the models answer about a figure, with their possible answers."""

from collections.abc import Sequence
from typing import Literal, get_args

from finsig.calls.vocabulary import Measure, Metric, Revision

Role = Literal["none", "company", "part", "old"]
"""A figure is no guidance, or is guided for the company or for a part of it, or is the guidance that was replaced."""
ROLES: tuple[Role, ...] = get_args(Role)
MEANINGS = [(metric, measure) for metric in get_args(Metric) for measure in get_args(Measure)]
REVISIONS: tuple[Revision | None, ...] = (None, "raised", "lowered", "reaffirmed", "narrowed", "initiated")
"""What a call can be found to say about a figure."""
RELATIONS = ("unknown", *(f"quarter {ahead}" for ahead in range(-1, 4)), *(f"year {ahead}" for ahead in range(-1, 3)))
"""Where a period lies: so many quarters after the reported one, or so many years after the next to end."""

OUTPUTS: dict[str, Sequence[object]] = {"role": ROLES, "meaning": MEANINGS, "period": RELATIONS, "revision": REVISIONS}
"""What the encoder says about each figure. The adapter depends on this order."""
