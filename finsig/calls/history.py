"""A company's calls in order: one copy of each, and the earlier ones that its plans may draw on."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from finsig.calls.reading.facts import Facts
from finsig.calls.vocabulary import CallLayout
from finsig.text.hashing import fingerprint
from finsig.text.periods import Period

EARLIER_CALLS = 8
_PHRASE_WORDS, _SAMPLED = 5, 64
_TELLING_SKETCH = 30
"""A shorter sketch may be of the opening alone, which is alike in every quarter."""
_WHOLE = 0.7
"""A copy with less of the longest one's text is cut short."""
_LAYOUTS = [*get_args(CallLayout), None]


@dataclass(frozen=True, slots=True)
class CallCopy:
    """What one file gave for one call, without the text."""

    facts: Facts
    year: int
    """The year of its partition in the catalogue."""
    source_name: str
    document: int
    layout: CallLayout | None
    reason: str | None
    said_period: Period | None
    n_paragraphs: int
    length: int
    digest: str | None
    sketch: frozenset[int]
    address: str = ""
    modified: int | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    key: str
    facts: Facts
    copy: CallCopy
    """The best of the copies."""
    copies: Sequence[CallCopy]
    reason: str | None
    """Why it has no paragraphs."""
    priors: Sequence["Call"] = ()

    @property
    def year(self) -> int:
        return self.facts.period.year if self.facts.period else 0

    @property
    def owner(self) -> str | None:
        return self.facts.ticker

    @property
    def failure(self) -> str | None:
        return self.reason

    @property
    def columns(self) -> dict[str, object]:
        quarter = self.facts.period and self.facts.period.quarter
        return {"call_id": self.key, "ticker": self.owner, "held_on": self.facts.held_on, "fiscal_quarter": quarter}


def sketch(texts: Iterable[str]) -> list[int]:
    """A fixed sample of the hashes of a call's phrases. Two transcripts of one call share most of it."""
    words = re.findall(rb"[a-z0-9]+", " ".join(texts).lower().encode())
    hashes = (zlib.crc32(b" ".join(words[at : at + _PHRASE_WORDS])) for at in range(len(words)))
    return sorted({value // _SAMPLED for value in hashes if value % _SAMPLED == 0})


def arrange(copies: Iterable[CallCopy]) -> list[Call]:
    """The calls that these copies amount to, whatever their order."""
    by_ticker = defaultdict(list)
    for copy in sorted(copies, key=_preference):
        by_ticker[copy.facts.ticker].append(copy)
    return [call for of_company in by_ticker.values() for call in _with_priors(_distinct(of_company))]


def _preference(copy: CallCopy) -> tuple[object, ...]:
    """Copies rank by their layout, but a draft or a mislabelled copy comes after a sound copy."""
    rank = (
        copy.reason is not None,
        copy.facts.note is not None,
        _LAYOUTS.index(copy.layout),
        -copy.n_paragraphs,
    )
    later_first = -(copy.modified or 0)
    return *rank, copy.source_name, later_first, copy.document, copy.digest or "", str(copy.facts), copy.reason or ""


def _distinct(copies: Sequence[CallCopy]) -> list[Call]:
    """Merge one company's copies, which are in order of preference, by call. Any copy may add a missing fact."""
    groups: list[list[CallCopy]] = []
    for copy in copies:
        twins = (group for group in groups if copy.facts.ticker and _is_same_call(group[0], copy))
        if group := next(twins, None):
            group.append(copy)
        else:
            groups.append([copy])
    calls: dict[str, Call] = {}
    # Where two calls claim one period, it goes to the one whose opening words bear it out.
    for group in sorted(groups, key=lambda group: (bool(group[0].reason), _belies_its_period(group[0]))):
        longest = max(copy.length for copy in group)
        best = next(copy for copy in group if copy.length >= _WHOLE * longest)
        facts = best.facts
        for other in group:
            facts |= replace(other.facts, note=None)
        reason = best.reason
        if _id(facts) in calls and best.said_period:
            facts = replace(
                facts, period=best.said_period, note=f"the file says {facts.period}, as another call's does"
            )
        if (key := _id(facts)) in calls:
            key, reason = None, reason or f"another call is also given as {key}"
        key = key or f"x-{fingerprint(best.source_name, best.document, facts.ticker, reason, best.digest)}"
        namesakes = calls[key].copies if key in calls else ()
        calls[key] = Call(key, facts, best, [*group, *namesakes], reason)
    return list(calls.values())


def _id(facts: Facts) -> str | None:
    return f"{facts.ticker}-{facts.period}" if facts.ticker and facts.period else None


def _belies_its_period(copy: CallCopy) -> bool:
    return copy.said_period not in (None, copy.facts.period)


def _is_same_call(copy: CallCopy, other: CallCopy) -> bool:
    """Sources label one call with different periods, and different calls with one, so dates and words decide."""
    a, b = copy.facts, other.facts
    same_label = a.period is not None and a.period == b.period
    if copy.reason or other.reason:
        return same_label
    fewest = min(len(copy.sketch), len(other.sketch))
    shared = len(copy.sketch & other.sketch) / fewest if fewest >= _TELLING_SKETCH else None
    if a.held_on and b.held_on:
        days = abs((a.held_on - b.held_on).days)
        alike = shared is not None and shared > 0.4
        return (
            days <= 30 or alike
            if same_label
            else days <= 1 and (alike or (shared is None and copy.layout != other.layout))
        )
    if same_label:
        # Alpha Vantage rewords what was said.
        return shared is None or shared > 0.15 or "alpha_vantage" in (copy.layout, other.layout)
    return copy.layout != other.layout and shared is not None and shared > 0.4


def _with_priors(calls: Sequence[Call]) -> list[Call]:
    """A prior is of an earlier period, and is not known to have been held on the same day or later."""
    linked: list[Call] = []
    for call in sorted((call for call in calls if not call.reason), key=lambda call: call.key):
        day = call.facts.held_on
        earlier = [prior for prior in linked if not (day and prior.facts.held_on and prior.facts.held_on >= day)]
        linked.append(replace(call, priors=earlier[-EARLIER_CALLS:]))
    return linked + [call for call in calls if call.reason]
