"""The commands that build no table."""

import json
import sys
from contextlib import nullcontext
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
    from finsig.config.settings import load
    from finsig.filings.highlight import highlighter
    from finsig.filings.highlight.loading import load_highlighter
    from finsig.filings.highlight.pair_files import read_records
    from finsig.lake.lake import Lake
    from finsig.lake.registry import Registry

    settings = load(config, model=model, lake=lake)
    loaded = load_highlighter(Registry(Lake.at(settings.storage), "highlighter").find(settings.filings.model))
    records = list(read_records(pairs))
    for record, scores in zip(records, highlighter.highlight(loaded, [record.pair for record in records]), strict=True):
        print(json.dumps({"id": record.id, "scores": scores}))


def status(
    lake: options.Lake = None,
    model: options.Model = None,
    rouge_threshold: options.RougeThreshold = None,
    cosine_threshold: options.CosineThreshold = None,
    tone_lexicon: options.Tone = None,
    terms: options.Terms = None,
    recipe: options.ClaimRecipe = None,
    planner: options.Planner = None,
    config: options.Config = None,
) -> None:
    """Show what each table holds by year, what is behind, and the settings that the lake remembers."""
    from finsig import pipeline
    from finsig.cli import summaries
    from finsig.config.settings import load
    from finsig.lake.lake import Lake
    from finsig.lake.remembered import recall_all

    settings = load(
        config,
        lake=lake,
        model=model,
        rouge_threshold=rouge_threshold,
        cosine_threshold=cosine_threshold,
        tone_lexicon=tone_lexicon,
        terms=terms,
        claim_recipe=recipe,
        planner=planner,
    )
    tables, warnings = pipeline.status(settings)
    summaries.show_status(tables, recall_all(Lake.open(settings.storage.lake)))
    summaries.show_warnings(warnings)


def checks(lake: options.Lake = None, config: options.Config = None) -> None:
    """Publish the kept results of the checks as Data Docs, in the lake."""
    from finsig.checks.data_docs import publish
    from finsig.config import settings
    from finsig.lake.lake import Lake

    print(f"The Data Docs are at {publish(Lake.open(settings.load(config, lake=lake).storage.lake))}")


def query(
    sql: Annotated[str, Argument(help="DuckDB's SQL, in which every table is a view.")],
    format: Annotated[
        str | None, Option(metavar="table|csv|json|parquet", help="Default: by --out, else table.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A file to write, in place of stdout.", callback=options.output_path)
    ] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Query the lake."""
    from finsig.cli import terminal
    from finsig.config import settings
    from finsig.lake.lake import Lake
    from finsig.report import export
    from finsig.tables import database

    kind = export.format_for(format, out)
    if kind == "parquet" and not out and sys.stdout.isatty():
        raise FinsigError("parquet is not for a terminal: give --out FILE")
    tables = database(Lake.open(settings.load(config, lake=lake).storage.lake))
    if kind == "table":
        with export.reading(tables, sql) as rows:
            terminal.show_rows(rows)
    else:
        with export.replacing(out) if out else nullcontext(sys.stdout.buffer) as file:
            export.export(tables, sql, kind, file)


def report(
    companies: Annotated[list[str] | None, Argument(help="Names, tickers or CIKs. With none, the index.")] = None,
    everyone: Annotated[bool, Option("--all", help="The index, and a page for every company.")] = False,
    years: Annotated[str | None, Option(metavar="2024", help="Filing years. Default: all.")] = None,
    out: Annotated[
        Path, Option(help="A folder or, for one page, a file that ends in .html.", callback=options.output_path)
    ] = Path("report"),
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Write self-contained HTML pages, and print where they are."""
    from finsig.config import settings
    from finsig.report.pages import write_report

    print(*write_report(settings.load(config, lake=lake, years=years), companies or [], everyone, out), sep="\n")
