"""Whole runs: against the paper's recipe, against the same work without Spark, and at ten times the size."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import pyarrow as pa

from benchmarks import parts, plain
from benchmarks.corpus import Corpus, sentences, write_variant
from benchmarks.meter import Cost, isolated, metered
from benchmarks.results import Figure, compared
from finsig import pipeline
from finsig.config.settings import Settings, load
from finsig.engine import catalogue
from finsig.engine.ingest import survey
from finsig.engine.sources import Reader
from finsig.engine.stage import Stage
from finsig.filings.subject import FILINGS
from finsig.lake.lake import Lake, Partition

_SAMPLED = 200
_STARTERS = 30
"""Filings enough for each of two executors to load its libraries and its model."""
_ON_SPARK = [stage for stage in pipeline.STAGES if stage.subject is FILINGS and not stage.in_worker]


def command(*arguments: object) -> Cost:
    with metered() as cost:
        subprocess.run([sys.executable, "-m", "finsig", *map(str, arguments)], check=True, stdout=sys.stderr)
    return cost


def _run(lake: Path, filings: Path, *more: object) -> Cost:
    return isolated(command, "run", "--lake", lake, "--filings", filings, *more)


def whole_run(corpus: Corpus, model: Path) -> Iterator[Figure]:
    ours = _run(corpus.scratch / "whole", corpus.panel, "--model", model)
    segments = [(text, before) for now, before in corpus.pairs for text in now]
    changed = [pair for years in corpus.pairs for pair in parts.changed_pairs(*years)]
    sample = parts.sample_batches(changed)
    aligning, bert = (
        isolated(_align_plainly, Random(0).sample(segments, _SAMPLED)),
        isolated(parts.highlight_plainly, sample),
    )
    theirs = Cost(aligning.cpu * len(segments) / _SAMPLED + bert.cpu * len(changed) / len(sample))
    yield compared(f"The whole run ({len(segments):,} compared segments), against the paper's (sampled)", ours, theirs)


def _align_plainly(segments: Sequence[tuple[str, list[str]]]) -> Cost:
    from sentence_transformers import SentenceTransformer

    from finsig.neural import hub

    encoder = SentenceTransformer(hub.download(load().encoder))
    with metered() as cost:
        for segment in segments:
            plain.references(*segment)
        encoder.encode([text for text, _ in segments])
    return cost


def spark(corpus: Corpus) -> Iterator[Figure]:
    few = write_variant(sorted(corpus.panel.iterdir())[:_STARTERS], 1, corpus.scratch / "few")
    on_spark, alone = (
        isolated(_after_start_up, load(lake=corpus.scratch / name, filings=[corpus.panel]), few, name == "spark")
        for name in ("spark", "alone")
    )
    yield Figure(
        "The Spark stages, against one process", f"{on_spark.cpu / alone.cpu:.2f} times the CPU", (on_spark, alone)
    )


def _after_start_up(settings: Settings, few: Path, on_spark: bool) -> Cost:
    work = (lambda chosen: pipeline.run(chosen, _ON_SPARK)) if on_spark else _in_one_process
    work(load(lake=f"{settings.lake}-start-up", filings=[few]))
    with metered() as cost:
        work(settings)
    return cost


def _in_one_process(settings: Settings) -> None:
    lake, rows = Lake.at(settings.lake, settings.buckets).create(), defaultdict(list)
    with Reader(settings.max_megabytes, None) as reader:
        for source, items in survey(FILINGS, lake, settings).unread:
            for (row,) in catalogue.read(FILINGS, source, items, reader, lake, settings):
                rows[Partition(row["year"], row["bucket"])].append(row)
    for partition, own in rows.items():
        catalogue.publish(lake, FILINGS.catalogue, partition, pa.Table.from_pylist(own, FILINGS.catalogue.schema))
    stages: list[Stage] = [replace(stage, in_worker=True) for stage in _ON_SPARK]
    pipeline.run(settings, stages)


def scale(corpus: Corpus) -> Iterator[Figure]:
    files, folder = sorted(corpus.panel.iterdir()), corpus.scratch / "variants"
    once = _run(corpus.scratch / "once", write_variant(files, 0, folder))
    for number in range(1, 10):
        write_variant(files, number, folder)
    tenfold = _run(lake := corpus.scratch / "tenfold", folder)
    growth = ", ".join(f"{size / once.peaks[role]:.2f} ({role})" for role, size in tenfold.peaks.items())
    result = f"{tenfold.cpu / once.cpu:.1f} times the CPU; memory times {growth}"
    yield Figure(f"{10 * len(files):,} filings, against {len(files)}", result, (tenfold, once))
    size = sum(file.stat().st_size for file in lake.rglob("*.parquet"))
    yield Figure("Storage a filing", f"{size / len(files) / 10_000:.0f} kB")

    write_variant(files[:10], 10, folder)
    added = _run(lake, folder)
    yield Figure("Adding 10 filings to those", f"{added.cpu / tenfold.cpu:.1%} of building them", (added,))
    yield Figure("A run with nothing to do on those", f"{_run(lake, folder).wall:.2f} s on the clock")
    yield Figure("`finsig --help`", f"{command('--help').wall:.2f} s on the clock")


def long_section(corpus: Corpus) -> Iterator[Figure]:
    """Two years of an MD&A of 10,000 sentences: the panel's own, strung together."""
    (folder := corpus.scratch / "long").mkdir()
    whole = replace(corpus, companies=40).histories
    for year in (0, 1):
        texts: list[str] = []
        for history in whole:
            texts += sentences(history[year]) if len(texts) < 10_000 else []
        record = json.loads(whole[0][year].read_bytes()) | {"item_7": "\n\n".join(texts[:10_000])}
        (folder / whole[0][year].name).write_text(json.dumps(record))
    cost = _run(corpus.scratch / "long-lake", folder)
    yield Figure("An MD&A of 10,000 sentences", f"{max(cost.peaks.values()):,.0f} MB in the largest process", (cost,))
