"""What a run, a query and a page cost in a lake of 225,000 filings."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.answers import seconds
from benchmarks.corpus import Corpus
from benchmarks.large_lake import A_DAY, FULL_BUCKET, STAGES, YEARS, LargeLake, write_filing
from benchmarks.meter import Cost, isolated
from benchmarks.results import Figure
from benchmarks.runs import command
from finsig import pipeline
from finsig.config.settings import load
from finsig.engine import ingest
from finsig.engine.batch import batches
from finsig.engine.plan import Work
from finsig.engine.survey import Surveyor
from finsig.filings.subject import FILINGS
from finsig.lake import arrivals
from finsig.lake.disk import DiskStore
from finsig.lake.lake import Lake, Partition

_COMPANIES, _REAL_COMPANIES, _PAGES, _KEYS_IN_A_REPLY = 7500, 24, 40, 1000


def full_size(corpus: Corpus) -> Iterator[Figure]:
    sound = [own for own in corpus.histories if all(file.stat().st_size > 20_000 for file in own[:3])]
    large = LargeLake(corpus.scratch / "full", sound[:_REAL_COMPANIES], _COMPANIES * corpus.companies // 40)
    large.write_files()
    rewrites = isolated(_catalogue_rewrites, large.path)
    isolated(large.fill)
    yield from _measure(large, rewrites)


def _measure(large: LargeLake, rewrites: float) -> Iterator[Figure]:
    lake, at = Lake.open(large.path), ("--lake", large.path)
    yield _timed("The first run on the lake, which looks through all of it", isolated(command, "run", *at))
    yield _timed("A run with nothing to do", isolated(command, "run", *at))
    yield Figure("Its requests, if the lake were on S3", f"{isolated(_requests, large.path):,}")
    yield from _a_day(large)

    sizes = [(large.path / Partition(YEARS[-1], 0).path(table)).stat().st_size for table in large.tables]
    ratio = (rewrites * sizes[0] + sum(sizes[1:])) / sum(sizes)
    yield Figure("Bytes written by a backfill from EDGAR, over the tables' size", f"{ratio:.2f}, simulated")
    ledgers = {
        Partition(YEARS[-1], bucket): lake.read(STAGES[0].table, Partition(YEARS[-1], bucket), []).ledger
        for bucket in range(lake.buckets)
    }
    work = [Work(partition, list(keys), owners=dict.fromkeys(keys, "")) for partition, keys in ledgers.items()]
    tasks = (f"{len(list(batches(work, slots)))} a step on {slots} cores" for slots in (2, 100))
    yield Figure("Tasks for one year's backfill", ", and ".join(tasks))

    ciks = [cik for cik in range(large.companies // 2, large.companies) if lake.bucket(cik) == FULL_BUCKET][:_PAGES]
    cik = ciks[0]
    yield Figure("A company's brief", f"{seconds('brief', cik, *at):.2f} s on the clock")
    yield Figure("Its page, with 30 years", f"{seconds('report', cik, *at, '--out', large.folder / 'page.html'):.2f} s")
    yield Figure("A brief by name", f"{seconds('brief', f'Company {cik}', *at):.2f} s on the clock")
    yield _timed(f"{len(ciks)} such pages", isolated(command, "report", *ciks, *at, "--out", large.folder / "pages"))
    sql = f"FROM signals WHERE filing_year = {YEARS[-1]}"
    yield _timed(
        "A year's signals, exported", isolated(command, "query", sql, *at, "--out", large.folder / "all.parquet")
    )


def _timed(what: str, cost: Cost) -> Figure:
    return Figure(what, f"{cost.wall:.1f} s on the clock", (cost,))


def _a_day(large: LargeLake) -> Iterator[Figure]:
    """The other lake holds nothing but the priors, without which there would be nothing to compare."""
    small, ciks = large.folder / "small", range(1, A_DAY + 1)
    for cik in ciks:
        write_filing(large.folder / "priors", cik, YEARS[-2], large.source(cik, YEARS[-2]))
    command("run", "--lake", small, "--filings", large.folder / "priors")
    costs = []
    for path in (large.path, small):
        with arrivals.announced(Lake.open(path).store, [f"{arrivals.FOLDER}/{cik}" for cik in ciks]):
            for cik in ciks:
                write_filing(path / arrivals.FOLDER, cik, YEARS[-1], large.source(cik, YEARS[-1], is_fresh=True))
        os.sync()
        costs.append(isolated(command, "run", "--lake", path))
    ours, theirs = costs
    result = f"{ours.cpu / theirs.cpu:.2f} times the CPU; {ours.wall:.1f} s on the clock against {theirs.wall:.1f} s"
    yield Figure(f"A day's {A_DAY} new filings, against the same in a lake of their priors", result, (ours, theirs))


def _catalogue_rewrites(path: Path) -> float:
    """How often a filing's row is written, if the files are read in a run's order and each wave rewrites its files."""
    settings, lake = load(lake=path), Lake.open(path)
    request = FILINGS.resources(FILINGS.choices(lake, {})).request
    unread = iter(Surveyor(lake, None, settings.limits, None).survey(FILINGS, [], request).unread)
    held, written = Counter[tuple[str, int]](), 0
    while wave := list(islice(unread, ingest.WAVE)):
        places = [(task.source.name[:4], lake.bucket(task.source.address.split("/")[-2])) for task in wave]
        held.update(places)
        written += sum(held[place] for place in set(places))
    return written / held.total()


def _requests(path: Path) -> int:
    """Each look at the store is one request, except that S3 lists a thousand keys at a time."""
    count = 0

    def counted(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(store: DiskStore, *arguments: Any, **named: Any) -> Any:
            nonlocal count
            result = method(store, *arguments, **named)
            count += max(1, math.ceil(len(result) / _KEYS_IN_A_REPLY)) if isinstance(result, dict) else 1
            return result

        return call

    with ExitStack() as stack:
        for name in ("versions", "exists", "open", "replace", "delete", "tidy"):
            stack.enter_context(patch.object(DiskStore, name, counted(getattr(DiskStore, name))))
        pipeline.run(load(lake=path))
    return count
