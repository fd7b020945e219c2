"""A rate limit on requests to EDGAR. It is kept in the lake, so all threads, processes and machines share it."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from finsig.errors import Outage
from finsig.lake.store import Store

_KEY = "_finsig/edgar-budget.json"
_BAN = 600
"""The number of seconds for which EDGAR bans a client. Any request during the ban prolongs it."""


class Refused(Outage):
    """EDGAR has refused a request, so no more requests may be sent until the ban is over."""


@dataclass(frozen=True)
class _State:
    last_request: float = 0
    refused_until: float = 0


@dataclass(frozen=True)
class Budget:
    store: Store
    per_second: float

    def wait_for_turn(self) -> None:
        """Block until a request may be sent, or raise `Refused` during a ban.

        Turns are not reserved ahead. A caller takes a turn only once it is due, so callers that wake late never send
        their requests in a burst.
        """
        while True:
            state, write = self._read()
            now = time.time()
            if now < state.refused_until:
                raise _refused(state)
            due = state.last_request + 1 / self.per_second
            if now < due:
                time.sleep(min(due - now, 1))
            elif write(replace(state, last_request=now)):
                return

    def note_refusal(self, retry_after: float) -> Refused:
        """Record a ban for every fetch into the lake to see, and return the error to raise."""
        while True:
            state, write = self._read()
            state = replace(state, refused_until=max(state.refused_until, time.time() + max(_BAN, retry_after)))
            if write(state):
                return _refused(state)

    def _read(self) -> tuple[_State, Callable[[_State], bool]]:
        """Return the shared state, and a function that writes a new state.

        The function writes nothing and returns False if someone else has changed the state since it was read.
        """
        with self.store.open(_KEY) as (file, version):
            state = _State(**json.load(file)) if file else _State()
        return state, lambda new: self.store.replace(_KEY, json.dumps(asdict(new)).encode(), version)


def _refused(state: _State) -> Refused:
    minutes = math.ceil((state.refused_until - time.time()) / 60)
    return Refused(
        f"EDGAR refused a request, and asking again would prolong that. Fetch again in {minutes} minutes: "
        "what has arrived is kept. Check the contact, and that no other program of yours is using EDGAR"
    )
