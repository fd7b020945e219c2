"""Write the pages into a folder."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from finsig import tables
from finsig.config.settings import Settings
from finsig.errors import FinsigError
from finsig.filings.subject import FILINGS
from finsig.lake.lake import Lake
from finsig.report import content
from finsig.report.companies import companies_in, find

_INDEX = "index.html"
_STAMP = '<meta name="generator" content="finsig">'
_ASSETS = Path(__file__).with_name("templates")


def _amount(value: float, unit: str | None) -> str:
    size, word = next(
        ((size, word) for size, word in ((1e9, " billion"), (1e6, " million")) if abs(value) >= size), (1, "")
    )
    number = f"{abs(value) / size:,.6g}{word}"
    return "−" * (value < 0) + {"percent": f"{number}%", "USD": f"${number}", None: number}.get(
        unit, f"{number} {unit}"
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("finsig.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script, style = ((_ASSETS / name).read_text("utf-8") for name in ("report.js", "report.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates.globals |= {
        "script": Markup(script),
        "script_hash": digest,
        "style": Markup(style),
        "stamp": Markup(_STAMP),
    }
    templates.filters |= {
        "amount": _amount,
        "share": lambda value: "–" if value is None else f"{value:.0%}",
        "ratio": lambda value: f"{float(f'{value:.3g}'):,.10g}",
    }
    return templates


def _write(path: Path, template: str, **values: object) -> Path:
    if path.exists():
        with path.open("rb") as file:
            if _STAMP.encode() not in file.read(500):
                raise FinsigError(f"{path} is not a report of finsig's, and is not overwritten: give another --out")
    page = _templates().get_template(template).render(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, "utf-8")
    return path


def write_report(settings: Settings, asked: Sequence[str], everyone: bool, out: Path) -> list[Path]:
    """Write the pages of the companies asked for, or else the index. Return the pages that the user should open."""
    lake, years = Lake.open(settings.storage.lake), settings.scope.years
    database, filers = tables.database(lake), FILINGS.resources_for(lake, settings.filings).filers
    companies = companies_in(database, filers)
    shown = companies if everyone else [find(name, companies, filers.listings) for name in asked]
    is_file, with_index = out.suffix.lower() in (".html", ".htm"), everyone or not asked
    if is_file and len(shown) + with_index > 1:
        raise FinsigError("several pages need a folder: give --out without .html")
    written = []
    for company in shown:
        filings, claims = content.filings_of(database, company, years), content.claims_of(database, company)
        has_index = not is_file and (with_index or (out / _INDEX).exists())
        path = out if is_file else out / company.page
        written.append(
            _write(path, "company.html", company=company, filings=filings, claims=claims, has_index=has_index)
        )
    if not with_index:
        return written
    # The index links only to the companies whose pages are in its folder.
    path = out if is_file else out / _INDEX
    pages = {file.name for file in path.parent.glob("*.html")}
    return [_write(path, "index.html", companies=companies, pages=pages, **content.overview(database, years))]
