"""Who filed a document, when, and for which period, from whatever the file offers."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from functools import lru_cache

from dateutil import parser

from finsig.errors import Unreadable
from finsig.filings.forms import ANNUAL, declared_form, form_name, form_of, is_amendment
from finsig.lake.filers import plain_name
from finsig.text.days import NEW_YORK
from finsig.text.shapes import is_title_case

ACCESSION = re.compile(r"(?<!\d)(\d{10})-?(\d{2})-?(\d{6})(?!\d)")
DERIVED_PREFIX = "x-"
_SRAF_NAME = re.compile(r"(\d{8})_(.+)_edgar_data_(\d+)_", re.I)
_CRAWLER_NAME = re.compile(r"(\d{1,10})_(\w+?)_\d{4}_\d{10}-")
_CIK_FOLDER = re.compile(r"\d{10}|(?!(?:19|20)\d\d$)[1-9]\d{3,6}")
_DATED_NAME = re.compile(r"(\d{8})_(?:(.+)\.\w+$)?")
_MONTH_FOLDER = re.compile(r"(?:199|20[0-4])\d(?:0[1-9]|1[0-2]|[1-4])|(?:0[1-9]|1[0-2])(?:199|20[0-4])\d")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"""{_MONTH}\s*\d\d?(?:st|nd|rd|th)?\s*,?\s*\d{{4}}|\d\d?\s+{_MONTH},?\s+\d{{4}}|\d\d?/\d\d?/(?:\d\d){{1,2}}\b"""
)
_COVER_FORM = re.compile(
    r"^\W*(?:annual\s+report\s+on\s+)?form\s+(\d+\s?[-–—‑]?\s?[a-z]\w*(?: ?/ ?a\b)?)(\W*amendment)?", re.I | re.M
)
# The caption may stand beside that of the file number, with both values in the next line, or under its date.
_ENDED = r"(?:year|period|quarter|weeks|months)\s+end(?:ed|ing)?"
_COVER_PERIOD = re.compile(
    rf"""{_ENDED}[\s:_.-]*(?:on\s+|commission\s+file\s+n\w+[\s\d:.-]{{0,60}}?)?({_DATE})
       | quarterly\s+period\s+(?:from\s+)?(?:{_DATE})\s+(?:to|through)\s+({_DATE})
       | ({_DATE})[\s_-]{{1,100}}\(?for\s+(?:the\s+)?\w*\s*{_ENDED}\)""",
    re.I | re.X,
)
_REPORTING_DAY = re.compile(rf"\b(?:ended|as\s+of|at)\s+({_DATE})", re.I)
_COVER_TRANSITION = re.compile(rf"transition\s+period\s+from\s+(?:{_DATE})\s+(?:to|through)\s+({_DATE})", re.I)
_COVER_NAME = re.compile(
    r"(?:^\W*|\()(?:exact\s+)?name\s+of\s+(?:the\s+|each\s+)?(?:registrant|small\s+business|issuer|company)",
    re.I | re.M,
)
_LEGAL_NAME = re.compile(
    r"""^[ \t]*((?-i:[A-Z\d])[\w&.,'’ -]{1,70}?[ ,]
        (?:inc|incorporated|corp|corporation|co|company|ltd|limited|plc|l\.?l\.?c|l\.?p|n\.v|s\.a
          |trust|bancorp)\.?)[ ]*$""",
    re.I | re.M | re.X,
)
_NO_NAME = re.compile(r"^\W*\(.*\)\W*$|file n|^\W*(?:debtor|formerly|and subsidiaries|an? \w+ \w+$)", re.I)
_NOT_THE_FILER = re.compile(r"^an? |exchange|nasdaq|nyse|reporting company|growth company|shell company", re.I)
_COVER_LENGTH = 12_000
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
        form = form_of(identity.form)
        content = f"{identity.cik} {identity.period_end} {'' if form is ANNUAL else form.name}"
    letters = re.sub(r"[^A-Za-z0-9]+", "", unicodedata.normalize("NFD", content))
    return replace(identity, accession=derived_accession(letters))


def derived_accession(basis: str) -> str:
    return DERIVED_PREFIX + hashlib.blake2b(basis.encode(), digest_size=9).hexdigest()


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
    dated = _DATED_NAME.match(name)
    filed = _date(dated[1]) if dated else None
    ciks = (_number(folder) for folder in reversed(company_folders) if _is_cik(folder, accession, filed))
    form = form_name(dated[2]) if dated and declared_form(dated[2] or "") else None
    return Identity(next(filter(None, ciks), None), accession, form=form, filed=filed)


def _is_cik(folder: str, accession: str | None, filed: date | None) -> bool:
    """A folder named 01, 2024, 202403 or 20240301 is a date, unless the file's name shows otherwise."""
    if not _MONTH_FOLDER.fullmatch(folder):
        return _CIK_FOLDER.fullmatch(folder) is not None
    if accession and int(accession[:10]) == int(folder):
        return True
    year = Identity(accession=accession, filed=filed).filing_year
    return bool(year) and not any(str(near) in folder for near in (year - 1, year))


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
    return Identity(
        company=_cover_name(cover),
        form=_cover_form(form) if form else None,
        period_end=_date(period[period.lastindex or 0]) if period else None,
    )


def _cover_name(cover: str) -> str | None:
    """The name above its caption or, without a caption, the first line that is a company's name and no more."""
    if caption := _COVER_NAME.search(cover):
        lines = re.findall(r"^.*[A-Za-z]{2}.*$", cover[: caption.start()], re.M)[-3:]
        names = [
            re.sub(r"[ ,]*\(?debtors?.in.possession.*", "", line, flags=re.I)
            for line in lines
            if not _NO_NAME.search(line)
        ]
        if names and len(names[-1].strip()) < 100 and not _COVER_PERIOD.search(names[-1]):
            is_second_line = len(names) > 1 and not plain_name(names[-1]).replace("partnership", "").strip()
            return " ".join(" ".join(names[-1 - is_second_line :]).split())
    names = [name for name in _LEGAL_NAME.findall(cover[: _COVER_LENGTH // 3]) if not _NOT_THE_FILER.search(name)]
    return next((" ".join(name.split()) for name in names if is_title_case(name)), None)


def _cover_form(match: re.Match[str]) -> str:
    form = form_name(match[1])
    return f"{form}/A" if match[2] and not is_amendment(form) else form


def reporting_days(text: str) -> Iterator[date]:
    """The days that a text names as the end of a period or as the day of a balance."""
    return filter(None, map(_date, _REPORTING_DAY.findall(text)))


def signature_year(lines: str) -> int:
    """The year in which the report was signed, or 0. It stands in for an unknown year of filing."""
    pledge = re.search(r"duly\s+caused\s+this", lines, re.I)
    signed = pledge and re.search(_DATE, lines[pledge.end() : pledge.end() + 2000], re.I)
    day = _date(signed[0]) if signed else None
    return day.year if day else 0


def from_record(record: Mapping[str, object]) -> Identity:
    """Read the keys of edgar-crawler and of EDGAR-CORPUS."""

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


@lru_cache(maxsize=1000)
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
