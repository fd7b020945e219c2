"""How long work reports its progress, without knowing of terminals."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
Progress = Callable[[str, int], AbstractContextManager[Advance]]
"""Given a label and a total, a context in which to report each amount that is done."""


@contextmanager
def unreported(label: str, total: int) -> Iterator[Advance]:
    yield lambda _: None
