"""The command that scores guidance."""

from pathlib import Path
from typing import Annotated

from typer import Option

from finsig.cli import options
from finsig.errors import FinsigError


def evaluate_guidance(
    labels: Annotated[Path, Option(metavar="FOLDER", help="It holds reuters.jsonl, whole-calls.jsonl or both.")],
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Score the lake's guidance on labelled calls: headlines found, precision, recall, and revisions."""
    from finsig import tables
    from finsig.calls.guidance import scoring
    from finsig.cli.terminal import print_table
    from finsig.config.settings import load
    from finsig.lake.lake import Lake

    labelled, database = scoring.Labels.read(labels), tables.database(Lake.open(load(config, lake=lake).storage.lake))
    calls, rows = database.queries(["SELECT call_id FROM calls", "SELECT * EXCLUDE text FROM guidance"])
    absent = labelled.call_ids - set(calls["call_id"].to_pylist())
    if absent == labelled.call_ids:
        raise FinsigError("the lake has none of the labelled calls: `finsig run --calls` reads them")
    scores = scoring.scores(labelled, rows.to_pylist())
    print_table(
        ["measure", "score", "right", "of"],
        [(name, round(right / of, 3), right, of) for name, right, of in scores if of],
    )
    if absent:
        print(f"{len(absent):,} labelled calls are not in the lake, and their figures count as missed.")
