"""A client that follows EDGAR's rules: it keeps to the rate limit, names a contact, and stops after a refusal."""

import re
from collections.abc import Callable
from typing import TypeVar

import httpx

from finsig import __version__
from finsig.config.running import Limits
from finsig.config.services import Edgar
from finsig.errors import FinsigError, Unreadable, is_passing_status
from finsig.fetch.budget import Budget
from finsig.fetch.outcome import Interrupted, Unavailable, retrying
from finsig.lake.store import Store

T = TypeVar("T")

_REFUSAL_PAGE = re.compile(rb"Request Rate Threshold Exceeded|Undeclared Automated Tool", re.I)
_NO_SUCH_FILE = re.compile(rb"<Error>\s*<Code>(?:AccessDenied|NoSuchKey)<")
"""EDGAR's storage answers so, with status 403, for a file that does not exist. A ban is a page of HTML."""


class Missing(Unavailable):
    """EDGAR has no such file."""


def require_contact(settings: Edgar) -> str:
    contact = (settings.contact or "").strip()
    if not re.search(r"\S+@\S+\.\S+", contact) or not (contact.isascii() and contact.isprintable()):
        raise FinsigError(
            "EDGAR requires a name and an e-mail address, in ASCII: give --contact 'Name name@example.com' "
            "or set FINSIG_CONTACT"
        )
    return contact


class EdgarClient:
    def __init__(self, store: Store, settings: Edgar, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._budget = Budget(store, settings.edgar_rate)
        agent = f"{require_contact(settings)} finsig/{__version__}"
        self._http = httpx.Client(headers={"User-Agent": agent}, timeout=60)

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, parse: Callable[[bytes], T]) -> T:
        """Request a path from EDGAR, and return what `parse` makes of the reply's body.

        EDGAR may send an error page with status 200. `parse` must raise an error for such a page, so that the request
        is retried or the refusal is noticed.
        """
        host = self._settings.edgar_data_url if path.startswith("/submissions/") else self._settings.edgar_url
        return retrying(self._limits.retry_pause)(self._attempt, host.rstrip("/") + path, parse)

    def _attempt(self, url: str, parse: Callable[[bytes], T]) -> T:
        self._budget.wait_for_turn()
        try:
            with self._http.stream("GET", url) as reply:
                self._check_status(reply)
                content = self._read(reply)
        except httpx.RequestError as error:
            raise Interrupted(f"{url}: {error or type(error).__name__}") from error
        try:
            return parse(content)
        except (ValueError, LookupError, TypeError, AttributeError, Unreadable) as error:
            if _REFUSAL_PAGE.search(content, 0, 20_000):
                raise self._budget.note_refusal(0) from None
            raise Interrupted(f"{url}: the reply is empty, cut off or an error page") from error

    def _check_status(self, reply: httpx.Response) -> None:
        status = reply.status_code
        if status == 403 and _NO_SUCH_FILE.search(next(reply.iter_bytes(2000), b"")):
            raise Missing(f"{reply.url}: there is no such file")
        if status in (403, 429):
            retry_after = reply.headers.get("Retry-After", "")
            raise self._budget.note_refusal(int(retry_after) if retry_after.isdecimal() else 0)
        if status != 200:
            kind = Missing if status == 404 else Interrupted if is_passing_status(status) else Unavailable
            raise kind(f"{reply.url}: HTTP {status}")

    def _read(self, reply: httpx.Response) -> bytes:
        content = bytearray()
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > self._limits.max_megabytes * 1e6:
                raise Unavailable(f"{reply.url}: over the limit of {self._limits.max_megabytes:g} MB (max_megabytes)")
        return bytes(content)
