"""The commands that write to a lake."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from finsig.cli import fetching, options
from finsig.errors import FinsigError


def run(
    filings: options.Filings = None,
    calls: options.Calls = None,
    lake: options.Lake = None,
    years: options.Years = None,
    forms: options.Forms = None,
    items: options.Items = None,
    until: Annotated[str | None, Option(metavar="TABLE", help="Stop after this table.")] = None,
    model: options.Model = None,
    ranker: options.Ranker = None,
    rouge_threshold: options.RougeThreshold = None,
    cosine_threshold: options.CosineThreshold = None,
    tone_lexicon: options.Tone = None,
    terms: options.Terms = None,
    recipe: options.ClaimRecipe = None,
    planner: options.Planner = None,
    master: options.Master = None,
    reset: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Make the lake go back to a setting's default, or `all`.")
    ] = None,
    retry: Annotated[bool, Option("--retry", help="Try again what failed or was set aside.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be done, and write nothing.")] = False,
    config: options.Config = None,
) -> None:
    """Read filings and calls, and build whatever is missing or stale in the lake."""
    from finsig import pipeline
    from finsig.cli import summaries, terminal
    from finsig.config.settings import load
    from finsig.config.values import split_commas

    settings = load(
        config,
        filings=filings,
        calls=calls,
        lake=lake,
        years=years,
        forms=forms,
        items=items,
        model=model,
        ranker=ranker,
        rouge_threshold=rouge_threshold,
        cosine_threshold=cosine_threshold,
        tone_lexicon=tone_lexicon,
        terms=terms,
        claim_recipe=recipe,
        planner=planner,
        master=master,
    )
    stages = pipeline.until(until, settings)
    prepared, opened = pipeline.prepare(settings, stages, terminal.progress, split_commas(reset or []), retry)
    if dry_run:
        summaries.show_plan(prepared.preview(opened))
    else:
        summaries.finish(prepared.execute(opened))


def step(
    name: Annotated[str, Argument(help="A task of the DAGs, such as fetch, extract or parse.")],
    filings: options.Filings = None,
    calls: options.Calls = None,
    lake: options.Lake = None,
    years: options.Years = None,
    shard: Annotated[str | None, Option(metavar="K/N", help="Do the K-th of N shares, on its own GPU.")] = None,
    check: Annotated[bool, Option("--check", help="Exit with status 5 if there is work, and do none.")] = False,
    config: options.Config = None,
) -> None:
    """Run one step of the pipeline, as a task of the DAG does."""
    from finsig import pipeline
    from finsig.cli import summaries, terminal
    from finsig.config.settings import load
    from finsig.fetch import fetcher
    from finsig.report import announcing

    settings = load(config, filings=filings, calls=calls, lake=lake, years=years or None, shard=shard)
    if check and name not in pipeline.STEPS:
        raise FinsigError(f"only a step that builds tables can be checked: choose from {', '.join(pipeline.STEPS)}")
    if name in fetcher.STEPS:
        downloader = fetcher.Fetcher(settings, terminal.progress)
        fetching.finish(downloader, fetcher.STEPS[name](downloader), settings.limits.tolerated_failures)
    elif name in pipeline.STEPS:
        prepared, opened = pipeline.prepare(settings, pipeline.STEPS[name], terminal.progress)
        summaries.finish(replace(prepared, is_probe=check).execute(opened))
    elif name in announcing.STEPS:
        print(*announcing.STEPS[name](settings) or ["No digest was written."], sep="\n")
    else:
        names = [*fetcher.STEPS, *pipeline.STEPS, *announcing.STEPS]
        raise FinsigError(f"there is no step named {name!r}: choose from {', '.join(names)}")


def forget(
    sources: Annotated[
        list[str] | None, Argument(metavar="[SRC]...", help="A file, folder or zip that the lake has read.")
    ] = None,
    accession: Annotated[list[str] | None, Option(metavar="NUMBER", help="A filing. May be repeated.")] = None,
    cik: Annotated[list[int] | None, Option(metavar="NUMBER", help="All filings of a company.")] = None,
    call: Annotated[list[str] | None, Option(metavar="AAPL-2024Q1", help="An earnings call.")] = None,
    ticker: Annotated[list[str] | None, Option(metavar="AAPL", help="All earnings calls of a company.")] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Remove sources, filings, companies or calls from the lake, with everything that was built from them."""
    from finsig import pipeline
    from finsig.cli import summaries, terminal
    from finsig.config.settings import load

    units: list[Mapping[str, object]] = [
        *({"accession": number.strip()} for number in accession or ()),
        *({"cik": number} for number in cik or ()),
        *({"call_id": name if name.startswith("x-") else name.upper()} for name in call or ()),
        *({"ticker": name.upper()} for name in ticker or ()),
    ]
    if not (sources or units):
        raise FinsigError("say what to forget: a source, --accession, --cik, --call or --ticker")
    settings = load(config, lake=lake, filings=sources or [], calls=[])
    forgotten, summary = pipeline.forget(settings, settings.scope.filings, units, terminal.progress)
    print(f"Forgot what {len(forgotten.files):,} files gave.")
    if others := sorted(forgotten.other_copies):
        print(f"Some of it stays, because {len(others):,} other files gave it too. Forget those as well: {others[0]}")
    summaries.finish(summary)


def airflow(
    where: Annotated[
        bool, Option("--dags", help="Only print the folder of the DAGs, for an Airflow of your own.")
    ] = False,
) -> None:
    """Start Airflow on this machine, with finsig's DAGs."""
    from importlib.util import find_spec

    from finsig.orchestration.places import DAGS

    if where:
        print(DAGS)
    elif not find_spec("airflow"):
        raise FinsigError("Airflow is not installed: `pip install 'finsig[airflow]'` brings it")
    else:
        from finsig.orchestration.local import serve

        serve(DAGS)


def demo(lake: Annotated[str, Option(help="Where to build the demo's lake.")] = "demo-lake") -> None:
    """Run the pipeline on a sample of invented companies, and show their briefs."""
    import shlex

    from finsig import pipeline
    from finsig.cli import summaries, terminal
    from finsig.demo import demo_settings, report_folder
    from finsig.report.brief import brief
    from finsig.report.companies import Directory
    from finsig.report.pages import write_report

    settings = demo_settings(lake)
    summaries.finish(pipeline.run(settings, progress=terminal.progress))
    directory = Directory(settings)
    print()
    terminal.show_sheets([brief(directory, company) for company in reversed(directory.companies)])
    print("\nSee more with")
    for command in ("digest --since 2023-07-01", "search recall", "query 'SELECT company, kind, text FROM stories'"):
        print(f"  finsig {command} --lake {shlex.quote(lake)}")
    pages = write_report(settings, [], everyone=True, out=report_folder(settings))
    print(f"or open the report,\n  {pages[0].absolute()}")
