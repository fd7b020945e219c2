"""The commands that build no table."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finsig.cli import options
from finsig.errors import FinsigError


def highlight(
    pairs: Annotated[Path, Argument(help="JSON Lines with id, wordsA (last year) and wordsB (this year).")],
    model: options.Model = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Print the id of each pair, and a score for each word of its wordsB."""
    from finsig.config import settings
    from finsig.filings.highlight import highlighter
    from finsig.filings.highlight.loading import load_highlighter
    from finsig.filings.highlight.pair_files import read_records
    from finsig.models import find_model

    given = settings.load(config, model=model, lake=lake)
    chosen = load_highlighter(find_model("highlighter", given.model, given))
    records = list(read_records(pairs))
    for record, scores in zip(records, highlighter.highlight(chosen, [one.pair for one in records]), strict=True):
        print(json.dumps({"id": record.id, "scores": scores}))


def status(
    lake: options.Lake = None,
    model: options.Model = None,
    rouge_threshold: options.RougeThreshold = None,
    cosine_threshold: options.CosineThreshold = None,
    tone_lexicon: options.Tone = None,
    terms: options.Terms = None,
    recipe: options.Recipe = None,
    planner: options.Planner = None,
    config: options.Config = None,
) -> None:
    """Show what each table holds by year, and what is behind under the present settings."""
    from finsig.checks import drift
    from finsig.cli import terminal
    from finsig.config import settings
    from finsig.lake.lake import Lake
    from finsig.status import status

    chosen = settings.load(
        config,
        lake=lake,
        model=model,
        rouge_threshold=rouge_threshold,
        cosine_threshold=cosine_threshold,
        tone_lexicon=tone_lexicon,
        terms=terms,
        recipe=recipe,
        planner=planner,
    )
    terminal.show_status(status(chosen))
    terminal.show_warnings(drift.last_warnings(Lake.open(chosen.lake)))


def checks(lake: options.Lake = None, config: options.Config = None) -> None:
    """Publish the kept results of the checks as Data Docs, in the lake."""
    from finsig.checks.data_docs import publish
    from finsig.config import settings
    from finsig.lake.lake import Lake

    print(f"The Data Docs are at {publish(Lake.open(settings.load(config, lake=lake).lake))}")


def query(
    sql: Annotated[str, Argument(help="DuckDB's SQL, in which every table is a view.")],
    format: Annotated[
        str | None, Option(metavar="table|csv|json|parquet", help="Default: by --out, else table.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A file to write, in place of stdout.", callback=options.on_disk_only)
    ] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Query the lake."""
    from finsig.cli import export, terminal
    from finsig.config import settings
    from finsig.lake.lake import Lake
    from finsig.lake.query import query

    kind = (format or (out.suffix[1:] if out else "table")).lower()
    if kind not in export.WRITERS and (out or kind != "table"):
        raise FinsigError(
            f"--format cannot be {kind!r}: choose from {'' if out else 'table, '}{', '.join(export.WRITERS)}"
        )
    if kind == "parquet" and not out and sys.stdout.isatty():
        raise FinsigError("parquet is not for a terminal: give --out FILE")
    rows = query(Lake.open(settings.load(config, lake=lake).lake), sql)
    if kind == "table":
        terminal.show_rows(rows)
    elif out:
        export.export_to(rows, kind, out)
    else:
        export.export(rows, kind, sys.stdout.buffer)


def report(
    companies: Annotated[list[str] | None, Argument(help="Names, tickers or CIKs. With none, the index.")] = None,
    everyone: Annotated[bool, Option("--all", help="The index, and a page for every company.")] = False,
    years: Annotated[
        str | None, Option(metavar="2024", help="Filing years. Default: all; for the index, the last.")
    ] = None,
    out: Annotated[
        Path, Option(help="A folder or, for one page, a file that ends in .html.", callback=options.on_disk_only)
    ] = Path("report"),
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Write self-contained HTML pages, and print where they are."""
    from finsig.config import settings
    from finsig.report.pages import write_report

    print(*write_report(settings.load(config, lake=lake, years=years), companies or [], everyone, out), sep="\n")
