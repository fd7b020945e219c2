"""Write the pages into a folder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from finsig.config.settings import Settings
from finsig.errors import FinsigError
from finsig.report import export, html, plots
from finsig.report.brief import brief
from finsig.report.calls import calls_of
from finsig.report.companies import Company, Directory
from finsig.report.comparisons import History, histories
from finsig.report.links import linked
from finsig.report.overview import overview
from finsig.report.timeline import timeline

_INDEX = "index.html"
_READ_TOGETHER = 8
"""So many companies of a bucket are read at once. More would take more memory, and fewer would read it more often."""


def write_report(settings: Settings, asked: Sequence[str], everyone: bool, out: Path) -> list[Path]:
    """Write the pages of the companies asked for, or else the index. Return the pages that the user should open."""
    directory, years = Directory(settings), settings.scope.years
    directory.require_documents()
    shown = directory.companies if everyone else [directory.find(name) for name in asked]
    is_file, with_index = out.suffix.lower() in (".html", ".htm"), everyone or not asked
    if is_file and len(shown) + with_index > 1:
        raise FinsigError("several pages need a folder: give --out without .html")
    names = [company.page for company in shown] + [_INDEX] * with_index
    paths = {name: out if is_file else out / name for name in names}
    if foreign := [path for path in paths.values() if path.exists() and not _is_ours(path)]:
        raise FinsigError(f"{foreign[0]} is not a report of finsig's, and is not overwritten: give another --out")
    earlier = {path.name: path for path in out.glob("*.html") if path.name not in paths and _is_ours(path)}
    neighbours = set() if is_file else {*earlier, *paths}
    for name, page in _pages(directory, shown, with_index, years):
        _write(paths[name], linked(page, neighbours))
    for path in (path for name, path in earlier.items() if with_index or name == _INDEX):
        if (relinked := linked(page := path.read_text("utf-8"), neighbours)) != page:
            _write(path, relinked)
    return [paths[_INDEX]] if with_index else list(paths.values())


def _pages(
    directory: Directory, companies: Sequence[Company], with_index: bool, years: range | None
) -> Iterator[tuple[str, str]]:
    by_bucket = defaultdict(list)
    for company in companies:
        by_bucket[company.cik and directory.lake.bucket(company.cik)].append(company)
    for some in (
        every[at : at + _READ_TOGETHER] for every in by_bucket.values() for at in range(0, len(every), _READ_TOGETHER)
    ):
        ciks = [company.cik for company in some if company.cik]
        read = histories(directory.database, ciks, years) if ciks else {}
        for company in some:
            yield company.page, _company_page(directory, company, read.pop(company.cik or 0, History()))
    if with_index:
        yield _INDEX, html.render("index.html", companies=directory.companies, **overview(directory, years))


def _company_page(directory: Directory, company: Company, history: History) -> str:
    calls, whole = calls_of(directory.database, company), [one for one in history.comparisons if one.is_whole]
    return html.render(
        "company.html",
        company=company,
        brief=brief(directory, company),
        comparisons=whole,
        pending=[one.facts for one in history.comparisons if not one.is_whole],
        texts={name: text for one in whole for name, text in one.texts.items()},
        calls=calls,
        timeline=timeline(history, calls),
        years=plots.annual_changes(history.sections),
        plots=plots.range_plots(calls.guided),
        left=plots.LEFT,
        right=plots.RIGHT,
    )


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return html.STAMP.encode() in file.read(500)


def _write(path: Path, page: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with export.replacing(path) as file:
        file.write(page.encode())
