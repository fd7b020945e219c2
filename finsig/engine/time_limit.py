"""A limit on the time that one file, filing or call may take."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_WAITING_FACTOR = 10
"""Code that waits uses no CPU, so there is a far higher limit on the clock too."""
_REPEAT_SECONDS = 1
_LONGEST_TIMER = 1e8
"""About three years. The system refuses timers that are far longer."""


class TimedOut(BaseException):
    """It is no `Exception`, so that no library mistakes it for an error of its own and carries on."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """The limit is on CPU time, so that a busy machine gives the same rows as an idle one. Main thread only."""

    def stop(*_: object) -> None:
        raise TimedOut(f"took over {seconds:g} seconds (max_seconds)")

    previous = {number: signal.signal(number, stop) for number in (signal.SIGPROF, signal.SIGALRM)}
    try:
        signal.setitimer(signal.ITIMER_PROF, min(seconds, _LONGEST_TIMER), _REPEAT_SECONDS)
        signal.setitimer(signal.ITIMER_REAL, min(_WAITING_FACTOR * seconds, _LONGEST_TIMER), _REPEAT_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in previous.items():
            signal.signal(number, handler)
