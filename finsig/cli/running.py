"""The commands that write to a lake."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from finsig.cli import fetching, options
from finsig.errors import FinsigError


def run(
    filings: options.Filings = None,
    calls: options.Calls = None,
    lake: options.Lake = None,
    years: options.Years = None,
    items: options.Items = None,
    until: Annotated[str | None, Option(metavar="TABLE", help="Stop after this table.")] = None,
    model: options.Model = None,
    rouge_threshold: options.RougeThreshold = None,
    cosine_threshold: options.CosineThreshold = None,
    tone_lexicon: options.Tone = None,
    terms: options.Terms = None,
    recipe: options.Recipe = None,
    planner: options.Planner = None,
    master: options.Master = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be done, and write nothing.")] = False,
    config: options.Config = None,
) -> None:
    """Read filings and calls, and build whatever is missing or stale in the lake."""
    from finsig import pipeline
    from finsig.cli import terminal
    from finsig.config import settings

    chosen = settings.load(
        config,
        filings=filings,
        calls=calls,
        lake=lake,
        years=years,
        items=items,
        model=model,
        rouge_threshold=rouge_threshold,
        cosine_threshold=cosine_threshold,
        tone_lexicon=tone_lexicon,
        terms=terms,
        recipe=recipe,
        planner=planner,
        master=master,
    )
    summary = pipeline.run(chosen, pipeline.until(until, chosen), terminal.progress, dry_run)
    (terminal.show_plan if dry_run else terminal.show_summary)(summary)


def step(
    name: Annotated[str, Argument(help="A task of the DAGs, such as fetch, extract or parse.")],
    filings: options.Filings = None,
    calls: options.Calls = None,
    lake: options.Lake = None,
    years: options.Years = None,
    shard: Annotated[str | None, Option(metavar="K/N", help="Do the K-th of N shares, on its own GPU.")] = None,
    config: options.Config = None,
) -> None:
    """Run one step of the pipeline, as a task of the DAG does."""
    from finsig import pipeline
    from finsig.cli import terminal
    from finsig.config import settings

    chosen = settings.load(config, filings=filings, calls=calls, lake=lake, years=years, shard=shard)
    if name in fetching.STEPS:
        fetching.step(name, chosen)
    elif name in pipeline.STEPS:
        terminal.show_summary(pipeline.run(chosen, pipeline.STEPS[name], terminal.progress))
    else:
        raise FinsigError(
            f"there is no step named {name!r}: choose from {', '.join([*fetching.STEPS, *pipeline.STEPS])}"
        )


def demo(lake: Annotated[str, Option(help="Where to build the demo's lake.")] = "demo-lake") -> None:
    """Run the pipeline on a sample of invented companies, and show the best signals."""
    import shlex

    from finsig import pipeline
    from finsig.cli import terminal
    from finsig.demo import best_signals, demo_settings, latest_claims
    from finsig.report.pages import write_report

    chosen = demo_settings(lake)
    terminal.show_summary(pipeline.run(chosen, progress=terminal.progress))
    terminal.show_signals(best_signals(chosen))
    terminal.show_claims(latest_claims(chosen))
    sql = "SELECT company, change, text FROM signals ORDER BY importance DESC LIMIT 20"
    print(f"\nSee more with\n  finsig query --lake {shlex.quote(lake)} '{sql}'")
    folder = (chosen.lake if isinstance(chosen.lake, Path) else Path()) / "_report"
    print(f"or open the report,\n  {write_report(chosen, [], everyone=True, out=folder)[0].absolute()}")
