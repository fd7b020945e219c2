"""Who filed a document, when, and for which period, from whatever the file offers."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from dateutil import parser

from finsig.errors import Unreadable

ACCESSION = re.compile(r"(?<!\d)(\d{10})-?(\d{2})-?(\d{6})(?!\d)")
DERIVED_PREFIX = "x-"
_ANNUAL_FORM = re.compile(r"10[-_ ]?K[-_ ]?(SB40|SB|T405|405|T)?(?:[-_/ ]*(A))?(?:\d*)", re.I)
_SRAF_NAME = re.compile(r"(\d{8})_(.+)_edgar_data_(\d+)_", re.I)
_CRAWLER_NAME = re.compile(r"(\d{1,10})_(\w+?)_\d{4}_\d{10}-")
_CIK_FOLDER = re.compile(r"\d{10}|(?!(?:19|20)\d\d$)[1-9]\d{3,6}")
_DATED_NAME = re.compile(r"(\d{8})_")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"{_MONTH}\s*\d\d?\s*,?\s*\d{{4}}|\d\d?\s+{_MONTH},?\s+\d{{4}}|\d\d?/\d\d?/\d{{4}}"
_COVER_FORM = re.compile(
    r"^\W*(?:annual\s+report\s+on\s+)?form\s+(\d+\s?[-–—‑]?\s?[a-z]\w*(?: ?/ ?a\b)?)(\W*amendment)?", re.I | re.M
)
_COVER_PERIOD = re.compile(rf"(?:year|period)\s+end(?:ed|ing)[\s:_]*(?:on\s+)?({_DATE})", re.I)
_COVER_TRANSITION = re.compile(rf"transition\s+period\s+from\s+(?:{_DATE})\s+(?:to|through)\s+({_DATE})", re.I)
_COVER_NAME = re.compile(r"^\W*\(?\s*(?:exact\s+)?name\s+of\s+(?:the\s+)?(?:registrant|small\s+business)", re.I | re.M)
_COVER_LENGTH = 12_000
NEW_YORK = ZoneInfo("America/New_York")
_EDGAR_YEARS = range(1980, 2100)


@dataclass(frozen=True)
class Identity:
    cik: int | None = None
    accession: str | None = None
    company: str | None = None
    form: str | None = None
    sic: int | None = None
    filed: date | None = None
    accepted_at: datetime | None = None
    period_end: date | None = None

    @property
    def filing_year(self) -> int:
        """The year of filing, from the date or else from the accession number. It is 0 if unknown."""
        if self.filed:
            return self.filed.year
        if match := ACCESSION.fullmatch(self.accession or ""):
            return int(match[2]) + (1900 if int(match[2]) >= 90 else 2000)
        return 0


def merge(identities: Iterable[Identity]) -> Identity:
    """Take each field from the first identity that has it."""
    sources = list(identities)
    facts = {
        field.name: next((fact for source in sources if (fact := getattr(source, field.name)) is not None), None)
        for field in fields(Identity)
    }
    return Identity(**facts)


def with_accession(identity: Identity, content: str) -> Identity:
    """Derive an accession number if the identity has none. It stays the same when the file is saved again."""
    if identity.accession:
        return identity
    if identity.cik and identity.period_end and not is_amendment(identity.form):
        content = f"{identity.cik} {identity.period_end}"
    letters = re.sub(r"[^A-Za-z0-9]+", "", unicodedata.normalize("NFD", content))
    return replace(identity, accession=derived_accession(letters))


def derived_accession(basis: str) -> str:
    return DERIVED_PREFIX + hashlib.blake2b(basis.encode(), digest_size=9).hexdigest()


def form_name(spelling: str) -> str:
    """Spell an annual form as EDGAR does today ("10k405-a" is "10-K405/A"), and any other form in upper case."""
    spelling = re.sub(r"\s*[–—‑-]\s*", "-", spelling.strip())
    match = _ANNUAL_FORM.fullmatch(spelling)
    return f"10-K{match[1] or ''}{'/A' if match[2] else ''}".upper() if match else spelling.upper()


def is_annual(form: str) -> bool:
    return _ANNUAL_FORM.fullmatch(form) is not None


def is_amendment(form: str | None) -> bool:
    return form is not None and form.endswith("/A")


def from_path(path: str) -> Identity:
    """Read the file and folder names that SRAF, edgar-crawler, sec-edgar-downloader and EDGAR use."""
    parts: list[str] = ["", *re.split(r"[/\\]", path)]
    folders, name = parts[:-1], parts[-1]
    in_accession_folder = ACCESSION.fullmatch(folders[-1])
    accession = _accession(name) or (_accession(folders[-1]) if in_accession_folder else None)
    if match := _SRAF_NAME.match(name):
        return Identity(_number(match[3]), accession, form=form_name(match[2]), filed=_date(match[1]))
    if match := _CRAWLER_NAME.match(name):
        return Identity(_number(match[1]), accession, form=form_name(match[2]))
    company_folders = folders[-3:-1] if in_accession_folder else folders[-1:]
    # A folder named 01, 2024 or 20240301 is a date. The few CIKs that look like a date are in the header too.
    ciks = (_number(folder) for folder in reversed(company_folders) if _CIK_FOLDER.fullmatch(folder))
    dated = _DATED_NAME.match(name)
    return Identity(next(filter(None, ciks), None), accession, filed=_date(dated[1]) if dated else None)


def from_header(header: str, named_cik: int | None) -> Identity:
    """Read an SEC header. Of several filers, take the one that the file is named for, else the first."""
    filers = re.split(r"^\s*COMPANY DATA:", header, flags=re.M | re.I)[1:] or [header]
    filer = next((block for block in filers if _number(_field(block, "CENTRAL INDEX KEY")) == named_cik), filers[0])
    sic = re.search(r"\d{3,4}(?=\]?$)", _field(filer, "STANDARD INDUSTRIAL CLASSIFICATION"))
    form = _field(header, "CONFORMED SUBMISSION TYPE")
    identity = Identity(
        cik=_number(_field(filer, "CENTRAL INDEX KEY")),
        accession=_accession(_field(header, "ACCESSION NUMBER")),
        company=_field(filer, "COMPANY CONFORMED NAME") or None,
        form=form_name(form) if form else None,
        sic=_number(sic[0]) if sic else None,
        filed=_date(_field(header, "FILED AS OF DATE")),
        accepted_at=_accepted_at(header),
        period_end=_date(_field(header, "CONFORMED PERIOD OF REPORT")),
    )
    # Some filers give the day of filing as the period. Dropping it lets the cover page supply the period.
    if identity.filed and identity.period_end and identity.period_end >= identity.filed:
        return replace(identity, period_end=None)
    return identity


def from_inline_xbrl(document: str) -> Identity:
    form = _fact(document, "DocumentType")
    period = re.search(rf"{_DATE}|\d{{4}}-\d\d-\d\d", _fact(document, "DocumentPeriodEndDate", 2), re.I)
    return Identity(
        cik=_number(_fact(document, "EntityCentralIndexKey")),
        company=_fact(document, "EntityRegistrantName") or None,
        form=form_name(form) if form else None,
        period_end=_date(period[0]) if period else None,
    )


def from_cover(lines: str) -> Identity:
    cover = lines[:_COVER_LENGTH]
    form = _COVER_FORM.search(cover)
    period = _COVER_TRANSITION.search(cover) or _COVER_PERIOD.search(cover)
    caption = _COVER_NAME.search(cover)
    names = re.findall(r"^.*[A-Za-z]{2}.*$", cover[: caption.start()], re.M) if caption else []
    has_name = names and len(names[-1].strip()) < 100 and "file n" not in names[-1].lower()
    return Identity(
        company=" ".join(names[-1].split()) if has_name else None,
        form=_cover_form(form) if form else None,
        period_end=_date(period[1]) if period else None,
    )


def _cover_form(match: re.Match[str]) -> str:
    form = form_name(match[1])
    return f"{form}/A" if match[2] and not is_amendment(form) else form


def signature_year(lines: str) -> int:
    """The year in which the report was signed, or 0. It stands in for an unknown year of filing."""
    pledge = re.search(r"duly\s+caused\s+this", lines, re.I)
    signed = pledge and re.search(_DATE, lines[pledge.end() : pledge.end() + 2000], re.I)
    day = _date(signed[0]) if signed else None
    return day.year if day else 0


def from_record(record: Mapping[str, object]) -> Identity:
    """Read the JSON of edgar-crawler."""

    def text(key: str) -> str:
        return str(record.get(key) or "").strip()

    def day(key: str) -> date | None:
        parts = re.fullmatch(r"(\d\d?)[./-](\d\d?)[./-]\d+", text(key))
        if parts and int(parts[1]) != int(parts[2]) and max(map(int, parts.groups())) <= 12:
            raise Unreadable(f"{key} {text(key)!r} can be read day first or month first: write it as YYYY-MM-DD")
        if text(key) and not _date(text(key)):
            raise Unreadable(f"{key} {text(key)!r} is not a date: write it as YYYY-MM-DD")
        return _date(text(key))

    return Identity(
        cik=_number(text("cik")),
        accession=_accession(text("filename")) or _accession(text("complete_text_filing_link")),
        company=text("company") or None,
        form=form_name(text("filing_type")) if text("filing_type") else None,
        sic=_number(text("sic")),
        filed=day("filing_date"),
        period_end=day("period_of_report"),
    )


def _field(header: str, name: str) -> str:
    match = re.search(rf"^[ \t]*{name}:[ \t]*(.*)", header, re.M | re.I)
    return match[1].strip() if match else ""


def _fact(document: str, name: str, closings: int = 1) -> str:
    """Return the text of an inline XBRL fact, up to its `closings`-th closing tag, because facts may nest."""
    start = document.find(f':{name}"')
    if start < 0:
        return ""
    content = document[start : start + 3000].partition(">")[2]
    content = "".join(re.split(r"</ix:nonnumeric>", content, flags=re.I)[:closings])
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", content)).split())


def _number(text: str) -> int | None:
    return int(text) or None if text.isascii() and text.isdigit() and len(text) <= 10 else None


def _accession(text: str) -> str | None:
    match = ACCESSION.search(text)
    return "-".join(match.groups()) if match else None


def _date(text: str) -> date | None:
    try:
        day = parser.parse(re.sub(r"\s*,\s*", ", ", text), default=datetime(1, 1, 1, tzinfo=UTC), ignoretz=True).date()
    except (ValueError, OverflowError):
        return None
    return day if day.year in _EDGAR_YEARS else None


def _accepted_at(header: str) -> datetime | None:
    match = re.search(r"<ACCEPTANCE-DATETIME>(\d{14})", header, re.I)
    try:
        return datetime.strptime(match[1], "%Y%m%d%H%M%S").replace(tzinfo=NEW_YORK).astimezone(UTC) if match else None
    except ValueError:
        return None
