"""Whole runs: against the paper's recipe, the same work without Spark, and the first release."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

from benchmarks import parts, plain
from benchmarks.corpus import Corpus, sentences, write_variant
from benchmarks.meter import Cost, isolated, metered
from benchmarks.results import Figure, compared
from finsig import open_lake, pipeline
from finsig.config.settings import load
from finsig.engine import runners
from finsig.filings.subject import FILINGS

_CHECKOUT, _FIRST_RELEASE = Path(__file__).parents[1], "4860520"
_TURNS = 5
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


def guidance(corpus: Corpus) -> Iterator[Figure]:
    """Each step runs on the 811 Motley Fool calls, with its start-up and its checks."""
    lake = corpus.scratch / "guidance"
    command("run", "--lake", lake, "--calls", corpus.data / "guidance/calls", "--until", "paragraphs")
    calls = len(open_lake(lake).arrow("calls"))
    for step in ("find_guidance", "find_claims"):
        cost = isolated(command, "step", step, "--lake", lake)
        yield Figure(f"`{step}` on {calls:,} calls", f"{cost.cpu / calls:.3f} CPU seconds a call", (cost,))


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

    encoder = SentenceTransformer(hub.download(load().filings.encoder))
    with metered() as cost:
        for segment in segments:
            plain.references(*segment)
        encoder.encode([text for text, _ in segments])
    return cost


def spark(corpus: Corpus) -> Iterator[Figure]:
    few = write_variant(sorted(corpus.panel.iterdir())[:_STARTERS], 1, corpus.scratch / "few")
    on_spark, alone = (
        isolated(_after_start_up, corpus.scratch / name, corpus.panel, few, master)
        for name, master in (("spark", "local[*]"), ("alone", None))
    )
    yield Figure(
        "The Spark stages, against one process", f"{on_spark.cpu / alone.cpu:.2f} times the CPU", (on_spark, alone)
    )


def _after_start_up(lake: Path, filings: Path, few: Path, master: str | None) -> Cost:
    with patch.object(runners, "SMALL_JOB", sys.maxsize):
        pipeline.run(load(lake=f"{lake}-start-up", filings=[few], master=master), _ON_SPARK)
        with metered() as cost:
            pipeline.run(load(lake=lake, filings=[filings], master=master), _ON_SPARK)
    return cost


def _both_releases(corpus: Corpus) -> dict[str, Path]:
    archive = subprocess.check_output(["git", "archive", _FIRST_RELEASE, "finsig"], cwd=_CHECKOUT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(corpus.scratch / "released", filter="data")
    return {"now": _CHECKOUT, "released": corpus.scratch / "released"}


def against_release(corpus: Corpus) -> Iterator[Figure]:
    """A default run on the corpus, beside the first release. Each side may use all the threads that it would."""
    costs = []
    for name, folder in _both_releases(corpus).items():
        with chdir(folder), patch.dict(os.environ, PYTHONPATH=str(folder)):
            del os.environ["OMP_NUM_THREADS"], os.environ["TOKENIZERS_PARALLELISM"]
            costs.append(
                command("run", "--filings", corpus.data / "corpus", "--lake", corpus.scratch / f"corpus-{name}")
            )
    now, then = costs
    result = f"{now.wall:.0f} s on the clock against {then.wall:.0f} s ({now.wall / then.wall:.2f})"
    yield Figure(
        f"The corpus, against commit {_FIRST_RELEASE}", f"{result}; {now.cpu / then.cpu:.2f} of the CPU", (now, then)
    )


def small_job(corpus: Corpus) -> Iterator[Figure]:
    """Two years of one company, beside the first release. The sides take turns, and the medians count."""
    (folder := corpus.scratch / "two").mkdir()
    for file in corpus.histories[len(corpus.histories) // 2][-2:]:
        shutil.copy(file, folder)
    code = _both_releases(corpus)
    seconds = defaultdict(list)
    for turn, name in product(range(_TURNS), code):
        with chdir(code[name]), patch.dict(os.environ, PYTHONPATH=str(code[name])):
            seconds[name].append(command("run", "--filings", folder, "--lake", f"{folder}-{name}-{turn}").wall)
    now, released = (median(seconds[name]) for name in code)
    result = f"{now:.1f} s on the clock against {released:.1f} s, or {now / released:.2f} of the time"
    yield Figure(f"Two MD&As, against commit {_FIRST_RELEASE}", result)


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
