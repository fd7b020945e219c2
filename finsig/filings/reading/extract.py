"""Read one report: whose it is, and the text of the items asked for."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from finsig.errors import NotAnnual, Unreadable
from finsig.filings import forms as declared
from finsig.filings.forms import ANNUAL, FORMS, Form, Slot
from finsig.filings.items import MDNA
from finsig.filings.reading import identity, records
from finsig.filings.reading.containers import Container, unpack
from finsig.filings.reading.document import MAIN, Document
from finsig.filings.reading.finding import Finding
from finsig.filings.reading.identity import Identity
from finsig.filings.reading.locate import Locator
from finsig.filings.vocabulary import Layout
from finsig.text.decoding import decode

NO_FILING = "not a filing"
_ASSET_BACKED_SIC = 6189
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_SIGNING = timedelta(days=30)
"""A report is signed at most so long before it is filed."""


@dataclass(frozen=True)
class Report:
    identity: Identity
    filing_year: int
    layout: Layout | None
    findings: dict[str, Finding]
    """For each item that was asked for and that the report's form has."""


def read_filing(
    path: str | Path, items: Sequence[str] = (MDNA.number,), forms: Sequence[str] = (ANNUAL.name,)
) -> Report:
    """Extract the items of one file on disk, if it is on one of the forms."""
    chosen = declared.chosen_items(items), declared.chosen_forms(forms)
    return extract(str(Path(path).absolute()), Path(path).read_bytes(), *chosen)


def extract(
    path: str, data: bytes, items: Sequence[str] = (MDNA.number,), forms: Sequence[str] = (ANNUAL.name,)
) -> Report:
    """Extract the items from a file's bytes. Raises `NotAnnual` for a file to skip, `Unreadable` for a damaged one."""
    text = text_of(data)
    if not is_json(path, text):
        return from_filing(path, text, items, forms)
    parsed = parse_json(text)
    listed = parsed if isinstance(parsed, list) else [parsed]
    if len(listed) > 1 and records.as_record(listed[0]):
        raise Unreadable(f"the file holds {len(listed):,} reports, not one: `finsig run` reads them all")
    return from_record(next(iter(listed), None), identity.from_path(path), items, forms)


def text_of(data: bytes) -> str:
    text = decode(data)
    if not text.strip():
        raise Unreadable("the file is empty")
    if len(_CONTROL.findall(text, 0, 4096)) > min(len(text), 4096) / 50:
        raise Unreadable("the file is binary, not text")
    return text


def is_json(path: str, text: str) -> bool:
    return path.lower().endswith(".json") or re.match(r'\s*(?:\[\s*)?\{\s*"', text) is not None


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the JSON is damaged or cut off: {error}") from error


def failed(path: str, reason: str, items: Sequence[str]) -> Report:
    """Make the report for a file that could not be read. Its identity comes from the path alone."""
    # Downloaders give every file the same name and a separate folder, so the folder tells files apart.
    name = "/".join(Path(path).parts[-2:])
    filing = identity.merge([identity.from_path(path), Identity(accession=identity.derived_accession(name))])
    numbers = [slot.item.number for slot in _slots(declared.form_of(filing.form), items)] or items
    return Report(filing, filing.filing_year, None, dict.fromkeys(numbers, Finding("error", reason)))


def from_filing(path: str, text: str, items: Sequence[str], forms: Sequence[str]) -> Report:
    container, named = unpack(text), identity.from_path(path)
    stated = identity.merge(
        [
            identity.from_header(container.header, named.cik),
            Identity(form=declared.form_name(container.main_type) if container.main_type else None),
            identity.from_inline_xbrl(container.main),
        ]
    )
    _require_form(stated.form, forms)
    lines = container.read(container.main)
    cover = identity.from_cover(lines)
    filing = _reconcile(stated, named, cover)
    _require_form(filing.form, forms)
    if filing.form is None and (form := _form_by_its_items(container, lines)) is not ANNUAL:
        filing = replace(filing, form=form.name)
    _require_form(filing.form or ANNUAL.name, forms)

    form = declared.form_of(filing.form)
    locator = _locator(container, lines, form, filing.company)
    findings = _find_each(locator.locate, filing, items)
    if not container.header and cover.form is None and stated.form is None and named.form:
        findings = _mark_damaged(findings, f"the file is named as a {form.name}, but does not hold one")
    if container.cut_off:
        findings = _mark_damaged(findings, "the file is cut off")
    year = filing.filing_year or identity.signature_year(lines)
    return Report(identity.with_accession(filing, text), year, container.layout, findings)


def from_record(parsed: object, named: Identity, items: Sequence[str], forms: Sequence[str]) -> Report:
    """`named` is what the file's path says about the record."""
    if (record := records.as_record(parsed)) is None:
        raise NotAnnual(NO_FILING)
    filing = identity.merge([identity.from_record(record), named])
    _require_form(filing.form or ANNUAL.name, forms)
    filing = replace(filing, period_end=filing.period_end or records.period_in_text(record))
    find = partial(records.find, form=declared.form_of(filing.form), record=record, variant=filing.form)
    findings = _find_each(find, filing, items)
    year = filing.filing_year or records.likely_filing_year(record, filing.period_end)
    content = json.dumps(record, ensure_ascii=False, default=str) if not filing.accession else ""
    return Report(identity.with_accession(filing, content), year, "json", findings)


def _find_each(find: Callable[[Slot], Finding], filing: Identity, items: Sequence[str]) -> dict[str, Finding]:
    """An item that cannot be read costs no other."""
    findings = {}
    for slot in _slots(declared.form_of(filing.form), items):
        try:
            findings[slot.item.number] = _explained(find(slot), filing)
        except Unreadable as error:
            findings[slot.item.number] = Finding("error", str(error))
    return findings


def _slots(form: Form, items: Sequence[str]) -> list[Slot]:
    return [form.slot_of[item] for item in items if item in form.slot_of]


def _locator(container: Container, lines: str, form: Form, company: str | None) -> Locator:
    exhibits = [Document(kind, form, partial(container.read, content)) for kind, content in container.exhibits]
    return Locator(Document(MAIN, form, lambda: lines), exhibits, company)


def _form_by_its_items(container: Container, lines: str) -> Form:
    """For a document that names no form, the first form that has its MD&A where the document has it."""
    for form in FORMS.values():
        headings = Document(MAIN, form, lambda: lines).headings
        if any(one.subject == MDNA.number and one.number == form.slot_of[MDNA.number].numbers[0] for one in headings):
            return form
    locator = _locator(container, lines, ANNUAL, None)
    if not any(one.subject for one in locator.main.headings) and not locator.locate(ANNUAL.slot_of[MDNA.number]).text:
        raise NotAnnual(NO_FILING)
    return ANNUAL


def _reconcile(stated: Identity, named: Identity, cover: Identity) -> Identity:
    """Trust the header or inline XBRL most, then the path, then the cover page, and correct their known mistakes."""
    filing = identity.merge([stated, named, cover])
    if stated.period_end and cover.period_end and stated.filed:
        lead = (cover.period_end - stated.period_end).days
        is_last_years = 350 < lead < 380 and cover.period_end < stated.filed  # The header was copied from last year's.
        is_day_of_signing = -350 < lead < -10 and stated.filed - stated.period_end < _SIGNING
        if is_last_years or (is_day_of_signing and stated.filed - cover.period_end < 6 * _SIGNING):
            return replace(filing, period_end=cover.period_end)
    elif not stated.filed and filing.filed and filing.period_end and filing.filed <= filing.period_end:
        return replace(filing, filed=None)  # The date in the file's name is the period's, not the filing's.
    return filing


def _explained(finding: Finding, filing: Identity) -> Finding:
    """Some kinds of report need not have an item."""
    if finding.status == "not_found" and filing.sic == _ASSET_BACKED_SIC:
        return Finding("absent", "an asset-backed issuer omits the item")
    if finding.status == "not_found" and declared.is_amendment(filing.form):
        return Finding("absent", "the amendment does not restate the item")
    return finding


def _mark_damaged(findings: dict[str, Finding], damage: str) -> dict[str, Finding]:
    """Turn a damaged file's findings into errors, unless they were read from heading to heading."""
    return {
        item: finding if finding.method == "item_heading" or finding.is_stated_stub else Finding("error", damage)
        for item, finding in findings.items()
    }


def skipped_form(name: str) -> str:
    return f"form {name[:20]}"


def _require_form(name: str | None, forms: Sequence[str]) -> None:
    if name is not None and not declared.is_among(name, forms):
        raise NotAnnual(skipped_form(name))
