"""The commands that build no table."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from finsig.cli import options


def highlight(
    pairs: Annotated[Path, Argument(help="JSON Lines with id, wordsA (last year) and wordsB (this year).")],
    model: options.Model = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Print the id of each pair, and a score for each word of its wordsB."""
    from finsig import settings
    from finsig.highlight import highlighter
    from finsig.highlight.models import load_highlighter
    from finsig.highlight.pair_files import read_records
    from finsig.models import find_model

    given = settings.load(config, model=model, lake=lake)
    chosen = load_highlighter(find_model("highlighter", given.model, given))
    records = list(read_records(pairs))
    for record, scores in zip(records, highlighter.highlight(chosen, [one.pair for one in records]), strict=True):
        print(json.dumps({"id": record.id, "scores": scores}))


def status(lake: options.Lake = None, model: options.Model = None, config: options.Config = None) -> None:
    """Show what each table holds by year, and what is behind under the present settings."""
    from finsig import settings
    from finsig.cli import terminal
    from finsig.lake import drift
    from finsig.lake.lake import Lake
    from finsig.status import status

    chosen = settings.load(config, lake=lake, model=model)
    terminal.show_status(status(chosen))
    terminal.show_warnings(drift.last_warnings(Lake.open(chosen.lake)))


def checks(lake: options.Lake = None, config: options.Config = None) -> None:
    """Publish the kept results of the checks as Data Docs, in the lake."""
    from finsig import settings
    from finsig.lake.data_docs import publish
    from finsig.lake.lake import Lake

    print(f"The Data Docs are at {publish(Lake.open(settings.load(config, lake=lake).lake))}")


def query(
    sql: Annotated[str, Argument(help="DuckDB's SQL, in which every table is a view.")],
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Query the lake."""
    from finsig import settings
    from finsig.cli import terminal
    from finsig.lake.lake import Lake
    from finsig.lake.query import query

    terminal.show_rows(query(Lake.open(settings.load(config, lake=lake).lake), sql))
