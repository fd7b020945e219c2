"""A company's reports in order: one copy of each, and the prior that each is compared with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import get_args

from dateutil.relativedelta import relativedelta

from finsig.filings.forms import Form, PriorRule, Slot, form_of, is_amendment
from finsig.filings.reading.identity import DERIVED_PREFIX, Identity, derived_accession, merge
from finsig.filings.vocabulary import Layout, Method, Pairing, Status
from finsig.lake.filers import plain_name

_LONGEST_COMPARED = 5_000_000
"""Aligning two texts takes quadratic time. The largest banks write a seventh of this many characters."""
_LENGTH_JUMP = 2
_LAYOUTS = [*get_args(Layout), None]


@dataclass(frozen=True, slots=True)
class FilingCopy:
    """What one file gave for one item, without the text."""

    identity: Identity
    item: str
    filing_year: int
    address: str
    source_name: str
    layout: Layout | None
    status: Status
    reason: str | None
    method: Method | None
    location: str | None
    length: int | None
    digest: str | None
    doubt: str | None
    document: int = 0
    reader_version: int = 1
    modified: int | None = None
    lost_prose: int | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    identity: Identity
    filing_year: int
    copy: FilingCopy
    """The best of the copies."""
    copies: Sequence[FilingCopy]
    pairing: Pairing = "no_prior"
    reason: str | None = None
    """Why it is not paired."""
    prior: "Section | None" = None
    since_prior: "Sequence[Section]" = ()
    """The company's reports between the prior and this one that have the item's text, the earliest first."""

    @property
    def key(self) -> str:
        return f"{self.identity.cik}/{self.identity.accession}/{self.copy.item}"

    @property
    def year(self) -> int:
        return self.filing_year

    @property
    def owner(self) -> int | None:
        return self.identity.cik

    @property
    def columns(self) -> dict[str, object]:
        who, prior = self.identity, self.prior and self.prior.identity.accession
        return {"cik": who.cik, "accession": who.accession, "item": self.copy.item, "prior_accession": prior}

    @property
    def priors(self) -> "list[Section]":
        return [self.prior, *self.since_prior] if self.prior else []

    @property
    def form(self) -> Form:
        return form_of(self.identity.form)

    @property
    def slot(self) -> Slot | None:
        """None for an item that the form lacks. Only a file that could not be read has such a section."""
        return self.form.slot_of.get(self.copy.item)

    @property
    def prior_rule(self) -> PriorRule:
        return (self.slot and self.slot.prior) or self.form.prior

    @property
    def is_empty(self) -> bool:
        """Whether the filer has nothing to report in the item, as when it says "None". That can be compared."""
        return self.copy.status == "absent" and self.slot is not None and not self.slot.is_universal

    @property
    def failure(self) -> str | None:
        return self.copy.reason if self.copy.status == "error" else None

    @property
    def found(self) -> bool:
        return self.copy.status == "found"

    @property
    def compared_with(self) -> "Section | None":
        return self.prior if self.pairing == "paired" else None

    @property
    def suspect_reason(self) -> str | None:
        """Why the text may be wrongly cut."""
        if self.copy.doubt:
            return self.copy.doubt
        prior = self.compared_with
        is_long = self.slot and not self.slot.item.is_brief  # A brief item doubles with a single lawsuit.
        if prior and is_long and self.copy.length and prior.copy.length:
            ratio = self.copy.length / prior.copy.length
            if max(ratio, 1 / ratio) > _LENGTH_JUMP:
                return f"it is {ratio:.2g} times as long as last year's"
        return None

    @property
    def comparison_is_suspect(self) -> bool:
        prior = self.compared_with
        return bool(self.suspect_reason or (prior and prior.copy.doubt))


def arrange(copies: Iterable[FilingCopy]) -> list[Section]:
    """The sections that these copies amount to, whatever their order."""
    by_company = defaultdict(list)
    for copy in sorted(copies, key=_preference):
        by_company[copy.identity.cik].append(copy)
    sections = []
    for of_company in by_company.values():
        by_item = defaultdict(list)
        for section in _distinct(of_company):
            by_item[section.copy.item].append(section)
        for history in by_item.values():
            # In order of period, so that each prior already has its own prior.
            originals: list[Section] = []
            for section in sorted(history, key=lambda section: section.identity.period_end or date.max):
                sections.append(_with_prior(section, originals))
                if section.identity.cik and not is_amendment(section.identity.form):
                    originals.append(sections[-1])
    return sections


def _preference(copy: FilingCopy) -> tuple[object, ...]:
    """Copies rank by their layout, but a copy with text passes a copy that lacks the exhibits or that failed.

    Of two files with one name, the later is taken for a correction of the earlier.
    """
    conclusive = copy.status == "found" or (copy.layout == "submission" and copy.status in ("elsewhere", "absent"))
    rank = (not conclusive, copy.status == "error", _LAYOUTS.index(copy.layout), -copy.reader_version)
    return *rank, _is_derived(copy.identity), copy.source_name, -(copy.modified or 0), copy.digest or "", copy.address


def _is_derived(identity: Identity) -> bool:
    return (identity.accession or "").startswith(DERIVED_PREFIX)


def _are_two_companies(one: Identity, other: Identity) -> bool:
    """A bare document takes its CIK from its folder's name, which may be any number. The covers then tell."""
    if not (_is_derived(one) and _is_derived(other) and one.company and other.company):
        return False
    return set(plain_name(one.company).split()).isdisjoint(plain_name(other.company).split())


def _distinct(copies: Sequence[FilingCopy]) -> Iterator[Section]:
    """Merge one company's copies, which are in order of preference, by filing. Any copy may add a missing fact."""
    filings: dict[str | None, list[FilingCopy]] = {}
    by_period: dict[tuple[object, ...], Identity] = {}
    for copy in sorted(copies, key=lambda copy: _is_derived(copy.identity)):
        who = copy.identity
        accession = who.accession
        if who.cik and who.period_end:
            # A cover page says 10-K where the header says 10-K405. Two amendments differ in their dates.
            amendment = is_amendment(who.form)
            twin = by_period.setdefault((form_of(who.form), who.period_end, amendment, amendment and who.filed), who)
            if _is_derived(who):
                is_other = _are_two_companies(who, twin)
                accession = derived_accession(f"{accession} {who.company}") if is_other else twin.accession
        filings.setdefault(accession, []).append(copy)

    for accession, group in filings.items():
        witnesses = sorted(group, key=lambda copy: (copy.layout not in ("submission", "sraf"), *_preference(copy)))
        identity = replace(merge(copy.identity for copy in witnesses), accession=accession)
        year = identity.filing_year or max(copy.filing_year for copy in group)
        best = {copy.item: copy for copy in sorted(group, key=_preference, reverse=True)}
        yield from (Section(identity, year, copy, group) for copy in best.values())


def _with_prior(section: Section, originals: Sequence[Section]) -> Section:
    """Choose the prior by the form's rule, among the reports that were public first."""
    who, rule = section.identity, section.prior_rule
    if is_amendment(who.form):
        return replace(section, pairing="amendment", reason="an amendment is not compared")
    if who.cik is None or (end := who.period_end) is None:
        unknown = "CIK" if who.cik is None else "period end"
        return replace(section, pairing="unusable", reason=f"the filing's {unknown} is unknown")
    earlier = [
        report
        for report in originals
        if _recency(report)[0] < end
        and not (_became_public_after(report, section) or _are_two_companies(who, report.identity))
    ]
    candidates = [one for one in earlier if one.form.name == rule.form and _recency(one)[0] <= end - rule.least]
    if not candidates:
        return replace(section, pairing="no_prior", reason=f"the lake has no {rule.wanted} that was public by then")
    prior = max(candidates, key=_recency)
    if _end_of_month(_recency(prior)[0] + relativedelta(months=rule.most_months)) < end:
        reason = f"the latest {rule.wanted} is too old: its period ended {prior.identity.period_end}"
        return replace(section, pairing="gap", reason=reason)
    if obstacle := _why_not_compared(section, prior):
        return replace(section, pairing="unusable", reason=obstacle, prior=prior)
    since = [report for report in earlier if _recency(report)[0] > _recency(prior)[0] and _can_be_read(report)]
    return replace(section, pairing="paired", prior=prior, since_prior=sorted(since, key=_order_of_filing))


def _why_not_compared(section: Section, prior: Section) -> str | None:
    has_removed_all = section.is_empty and prior.found and not section.prior_rule.is_update
    if not (section.found or has_removed_all):
        return f"this report's status is {section.copy.status}"
    if not (prior.found or prior.is_empty):
        return f"the prior report's status is {prior.copy.status}"
    for whose, report in (("this", section), ("the prior", prior)):
        if report.found and not _can_be_read(report):
            return f"{whose} report's text is over the limit of {_LONGEST_COMPARED:,} characters"
    return None


def _can_be_read(section: Section) -> bool:
    return section.found and (section.copy.length or 0) <= _LONGEST_COMPARED


def _order_of_filing(section: Section) -> tuple[object, ...]:
    return section.identity.filed or section.identity.period_end, *_recency(section)


def _end_of_month(day: date) -> date:
    return day + relativedelta(day=31)


def _recency(section: Section) -> tuple[date, bool, date, str]:
    who = section.identity
    return who.period_end or date.max, section.found, who.filed or date.min, who.accession or ""


def _became_public_after(section: Section, other: Section) -> bool:
    """Whether the section is known to have become public after the other, by the finest dates that both have."""
    a, b = section.identity, other.identity
    if a.accepted_at and b.accepted_at:
        return a.accepted_at > b.accepted_at
    if a.filed and b.filed:
        return a.filed > b.filed
    return section.filing_year > other.filing_year > 0
