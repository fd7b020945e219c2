"""Read one file: whose annual report it is, and the text of the items asked for."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from finsig.errors import NotAnnual, Unreadable
from finsig.filings.items import ITEMS
from finsig.filings.reading import identity
from finsig.filings.reading.containers import unpack
from finsig.filings.reading.identity import Identity
from finsig.filings.reading.locate import Finding, locate, trim
from finsig.filings.vocabulary import Layout
from finsig.text.decoding import decode
from finsig.text.markup import from_plain

# Some producers of edgar-crawler's layout append the notes that an item cites, under this ruled title.
_APPENDED_NOTES = re.compile(r"\n-{20}-*+\nCROSS-REFERENCES\n-{20}")
_ASSET_BACKED_SIC = 6189
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class Report:
    identity: Identity
    filing_year: int
    layout: Layout | None
    findings: dict[str, Finding]


def read_filing(path: str | Path, items: Sequence[str] = ("7",)) -> Report:
    """Extract the items of one file on disk."""
    return extract(str(Path(path).absolute()), Path(path).read_bytes(), items)


def extract(path: str, data: bytes, items: Sequence[str] = ("7",)) -> Report:
    """Extract the items from a file's bytes. Raises `NotAnnual` for a file to skip, `Unreadable` for a damaged one."""
    text = decode(data)
    if not text.strip():
        raise Unreadable("the file is empty")
    if len(_CONTROL.findall(text, 0, 4096)) > min(len(text), 4096) / 50:
        raise Unreadable("the file is binary, not text")
    path_identity = identity.from_path(path)
    if path.lower().endswith(".json") or text.lstrip().startswith('{"'):
        report = _from_json(text, path_identity, items)
    else:
        report = _from_filing(text, path_identity, items)
    return replace(report, identity=identity.with_accession(report.identity, text))


def failed(path: str, reason: str, items: Sequence[str]) -> Report:
    """Make the report for a file that could not be read. Its identity comes from the path alone."""
    # Downloaders give every file the same name and a separate folder, so the folder tells files apart.
    name = "/".join(Path(path).parts[-2:])
    filing = identity.merge([identity.from_path(path), Identity(accession=identity.derived_accession(name))])
    return Report(filing, filing.filing_year, None, dict.fromkeys(items, Finding("error", reason)))


def _from_filing(text: str, path_identity: Identity, items: Sequence[str]) -> Report:
    container = unpack(text)
    stated_identity = identity.merge(
        [
            identity.from_header(container.header, path_identity.cik),
            Identity(form=identity.form_name(container.main_type) if container.main_type else None),
            identity.from_inline_xbrl(container.main),
        ]
    )
    _require_annual(stated_identity.form)
    main = container.read(container.main)
    cover_identity = identity.from_cover(main)
    filing = _reconcile(stated_identity, path_identity, cover_identity)
    _require_annual(filing.form)

    findings = {}
    for item in items:
        exhibits = ((kind, container.read(content)) for kind, content in container.exhibits)
        findings[item] = locate(ITEMS[item], main, exhibits, filing.company)
    if filing.form is None and all(finding.status == "not_found" for finding in findings.values()):
        raise NotAnnual("not a filing")
    if not container.header and cover_identity.form is None and stated_identity.form is None and path_identity.form:
        findings = _mark_damaged(findings, "the file is named as an annual report, but does not hold one")
    if filing.sic == _ASSET_BACKED_SIC:
        omitted = Finding("absent", "an asset-backed issuer omits the item")
        findings = {item: omitted if finding.status == "not_found" else finding for item, finding in findings.items()}
    if container.cut_off:
        findings = _mark_damaged(findings, "the file is cut off")
    return Report(filing, filing.filing_year or identity.signature_year(main), container.layout, findings)


def _reconcile(stated: Identity, path_identity: Identity, cover: Identity) -> Identity:
    """Trust the header or inline XBRL most, then the path, then the cover page, and correct their known mistakes."""
    filing = identity.merge([stated, path_identity, cover])
    if stated.period_end and cover.period_end and stated.filed:
        # A header copied from last year's filing still has last year's period.
        if 350 < (cover.period_end - stated.period_end).days < 380 and cover.period_end < stated.filed:
            return replace(filing, period_end=cover.period_end)
    elif not stated.filed and filing.filed and filing.period_end and filing.filed <= filing.period_end:
        return replace(filing, filed=None)  # The date in the file's name is the period's, not the filing's.
    return filing


def _mark_damaged(findings: dict[str, Finding], damage: str) -> dict[str, Finding]:
    """Turn a damaged file's findings into errors, unless the item was read from heading to heading or is absent."""
    return {
        item: finding if finding.method == "item_heading" or finding.status == "absent" else Finding("error", damage)
        for item, finding in findings.items()
    }


def _from_json(text: str, path_identity: Identity, items: Sequence[str]) -> Report:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the JSON is damaged or cut off: {error}") from error
    record = {key.strip().lower(): value for key, value in parsed.items()} if isinstance(parsed, dict) else {}
    if "filing_type" not in record and not any(key.startswith("item_") for key in record):
        raise NotAnnual("not a filing")
    filing = identity.merge([identity.from_record(record), path_identity])
    _require_annual(filing.form)
    findings = {}
    for item in items:
        small_business = item == "7" and (filing.form or "").startswith("10-KSB")
        supplied = record.get("item_6" if small_business else f"item_{item.lower()}") or ""
        if not isinstance(supplied, str):
            raise Unreadable(f"item_{item} is not text")
        supplied = "\n".join(supplied.splitlines())
        findings[item] = trim(ITEMS[item], from_plain(_APPENDED_NOTES.split(supplied, maxsplit=1)[0]))
    return Report(filing, filing.filing_year, "json", findings)


def _require_annual(form: str | None) -> None:
    if form is not None and not identity.is_annual(form):
        raise NotAnnual(f"form {form[:20]}")
