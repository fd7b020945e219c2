"""Fetch transcripts of earnings calls from Alpha Vantage.

The API key is part of every URL and may be repeated in a reply, so no URL or raw reply is ever shown.
"""

import json
import logging
import re
import time
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from itertools import product

import httpx

from finsig.calls.reading.facts import as_ticker
from finsig.config.running import Limits
from finsig.config.services import Transcripts
from finsig.errors import FinsigError, Outage, is_passing_status
from finsig.fetch.debts import Debts
from finsig.fetch.outcome import Fetched, Interrupted, Unavailable, retrying
from finsig.lake.lake import RAW, Lake
from finsig.progress import Progress
from finsig.text.days import today
from finsig.text.periods import Period

_FOLDER = f"{RAW}/calls/alpha-vantage"
_EMPTY = "_finsig/alpha-vantage-empty.json"
"""This file records, for each call that Alpha Vantage did not have, the day on which it was last requested."""
_FIRST_YEAR = 2010
_DEBTS_FIRST = 8
"""A third of a free key's requests go to what a backfill has left, or the daily calls would take them all."""
_SETTLED_AFTER = timedelta(days=270)
"""A transcript that is still missing this long after its quarter's nominal end is taken to be missing for good."""


def periods(years: range | None) -> list[Period]:
    """List the fiscal quarters of `years` whose calls may have been held, or the recent quarters if `years` is None.

    Next year's quarters can be recent too, because a fiscal year may run up to a year ahead of the calendar.
    """
    day = today()
    wanted = years or range(day.year - 1, day.year + 2)
    quarters = [Period(year, quarter) for year in wanted for quarter in (1, 2, 3, 4) if year >= _FIRST_YEAR]
    possible = [period for period in quarters if period.may_be_reported_on(day) or _nominal_end(period) < day]
    return possible if years else [period for period in possible if day - _nominal_end(period) < _SETTLED_AFTER]


def _nominal_end(period: Period) -> date:
    return date(period.year, 3 * period.quarter, 28)


def require_key(settings: Transcripts) -> str:
    key = settings.alpha_vantage_key.get_secret_value().strip() if settings.alpha_vantage_key else ""
    if not re.fullmatch(r"[\w-]+", key, re.ASCII):
        raise FinsigError("Alpha Vantage needs your API key, which is letters and digits: set FINSIG_ALPHA_VANTAGE_KEY")
    return key


class _LimitReached(Outage):
    """The key has no requests left for now."""


def fetch_alpha_vantage(
    lake: Lake, settings: Transcripts, limits: Limits, asked: Sequence[Period], progress: Progress, is_scheduled: bool
) -> Fetched:
    """Fetch each ticker's call for each of the quarters in `asked`.

    A free key has 25 requests a day. So a call is not requested if it is already in the lake, if it was found missing
    today, or if it is missing for good, and the tickers that have waited longest come first. For a scheduled fetch, to
    reach the limit is no error, since the next day's goes on from there.
    """
    if invalid := [ticker for ticker in settings.alpha_vantage if not as_ticker(ticker)]:
        raise FinsigError(f"{invalid[0]!r} is not a ticker")
    logging.getLogger("httpx").setLevel(logging.WARNING)  # At INFO, httpx logs every URL, and so the API key.
    held, empty = set(lake.store.keys(f"{_FOLDER}/*/*.json")), json.loads(lake.store.read(_EMPTY) or b"{}")
    last_turns = {name.rpartition("_")[0]: day for name, day in sorted(empty.items(), key=lambda entry: entry[1])}
    tickers = sorted(
        dict.fromkeys(str(as_ticker(one)) for one in settings.alpha_vantage), key=lambda one: last_turns.get(one, "")
    )
    owed = Debts.read(lake.store).quarters if is_scheduled else []

    def is_due(ticker: str, period: Period) -> bool:
        last_asked = date.fromisoformat(empty.get(f"{ticker}_{period}", "0001-01-01"))
        return _key(ticker, period) not in held and last_asked < min(today(), _nominal_end(period) + _SETTLED_AFTER)

    debts = [call for call in product(tickers, sorted({*owed} - {*asked})) if is_due(*call)]
    wanted = [*debts[:_DEBTS_FIRST], *product(tickers, sorted(set(asked))), *debts[_DEBTS_FIRST:]]
    fetched, exhausted = Fetched(), set[str]()

    def note_missing(name: str) -> None:
        empty[name] = today().isoformat()
        lake.store.write(_EMPTY, json.dumps(empty, sort_keys=True).encode())

    with httpx.Client(timeout=60) as client, progress("calls", len(wanted)) as advance:
        ask = partial(retrying(limits.retry_pause), _ask, client, settings)
        for ticker, period in wanted:
            name, key, is_future = f"{ticker}_{period}", _key(ticker, period), _nominal_end(period) > today()
            if key in held:
                fetched.held += 1
            elif is_due(ticker, period) and not (is_future and ticker in exhausted):
                try:
                    if reply := ask(ticker, period):
                        fetched.new += lake.store.replace(key, reply, expected=None)
                    else:
                        note_missing(name)
                except Unavailable as failure:
                    is_refused = is_scheduled and not isinstance(failure, Interrupted)  # It may not know the ticker.
                    (fetched.notes if is_refused else fetched.failures).append(f"{name}: {failure}")
                    if is_refused:
                        note_missing(name)
                except _LimitReached as limit:
                    if not is_scheduled:
                        raise
                    fetched.notes.append(str(limit))
                    older = {*asked} - {*periods(None)}
                    Debts.update(lake.store, partial(_owe, older, set()))
                    return fetched
            if empty.get(name) == today().isoformat() and is_future:
                exhausted.add(ticker)  # This call is yet to be held, so the ticker's later calls are too.
            advance(1)
    if owed and not fetched.failures:
        Debts.update(lake.store, partial(_owe, set(), set(owed)))
    return fetched


def _key(ticker: str, period: Period) -> str:
    return f"{_FOLDER}/{ticker}/{ticker}_{period}.json"


def _owe(more: set[Period], done: set[Period], debts: Debts) -> None:
    debts.quarters = sorted({*debts.quarters} - done | more)


def _ask(client: httpx.Client, settings: Transcripts, ticker: str, period: Period) -> bytes | None:
    """Request one call, and return its transcript as JSON, or None if Alpha Vantage does not have it.

    Only the symbol, the quarter and the turns are returned, because the rest of the reply may contain the API key.
    """
    key = require_key(settings)
    query = {"function": "EARNINGS_CALL_TRANSCRIPT", "symbol": ticker, "quarter": str(period), "apikey": key}
    time.sleep(1 / settings.alpha_vantage_rate)
    try:
        reply = client.get(f"{settings.alpha_vantage_url.rstrip('/')}/query", params=query)
    except httpx.HTTPError as fault:
        raise Interrupted(f"Alpha Vantage could not be reached ({type(fault).__name__})") from None
    if reply.status_code == 429:
        raise _LimitReached("Alpha Vantage's rate limit is reached: fetch again later, and what has arrived is kept")
    if reply.status_code != 200:
        raise (Interrupted if is_passing_status(reply.status_code) else Unavailable)(f"HTTP {reply.status_code}")
    try:
        content = reply.json()
        notice, error = content.get("Information") or content.get("Note"), content.get("Error Message")
        turns = None if notice or error else list(content["transcript"])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Interrupted("the reply is cut off, or is no transcript") from None
    message = re.sub(re.escape(key), "***", str(notice or error), flags=re.I)[:300]
    if notice or "apikey" in message.lower():
        kind = _LimitReached if re.search("rate limit|frequency|spreading", message) else FinsigError
        raise kind(f"Alpha Vantage refused, and what has arrived is kept. It says: {message}")
    if error:
        raise Unavailable(message)
    if turns and (as_ticker(str(content.get("symbol"))), content.get("quarter")) != (ticker, str(period)):
        raise Unavailable("the reply is another call's transcript")
    kept = {"symbol": ticker, "quarter": str(period), "transcript": turns}
    return json.dumps(kept).encode() if turns else None
