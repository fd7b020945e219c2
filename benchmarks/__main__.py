"""Run the benchmarks, and print a table."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import answers, full_size, parts, runs
from benchmarks.corpus import Corpus
from benchmarks.results import HEAD, Figure


def main(
    data: Annotated[Path, typer.Option(envvar="FINSIG_TEST_DATA", exists=True, help="The folder of real data.")],
    only: Annotated[list[str] | None, typer.Argument(help="The benchmarks to run. Default: all.")] = None,
    companies: Annotated[int, typer.Option(min=1, max=40, help="Use so many of the panel's 40.")] = 40,
    model: Annotated[Path | None, typer.Option(exists=True, help="A trained highlighter. Default: train one.")] = None,
    lake: Annotated[Path | None, typer.Option(exists=True, help="The lake for `answers`. Default: build it.")] = None,
) -> None:
    """CPU seconds and peak memory of finsig and of what it is measured against, side by side."""
    # One thread on every side: threads that wait for each other would count as work.
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "FINSIG_CONFIG": os.devnull}
    with TemporaryDirectory() as scratch:
        corpus = Corpus(data, Path(scratch), companies)
        trained = cache(lambda: model.absolute() if model else _train(corpus))
        benchmarks: dict[str, Callable[[], Iterator[Figure]]] = {
            "extraction": lambda: parts.extraction(corpus),
            "rouge": lambda: parts.rouge(corpus),
            "highlighting": lambda: parts.highlighting(corpus, trained()),
            "whole-run": lambda: runs.whole_run(corpus, trained()),
            "guidance": lambda: runs.guidance(corpus),
            "spark": lambda: runs.spark(corpus),
            "small-job": lambda: runs.small_job(corpus),
            "long-section": lambda: runs.long_section(corpus),
            "corpus": lambda: runs.against_release(corpus),
            "full-size": lambda: full_size.full_size(corpus),
            "answers": lambda: answers.answers(corpus, lake),
            "long-history": lambda: answers.long_history(corpus),
        }
        if set(only or ()) - benchmarks.keys():
            raise typer.BadParameter(f"choose from {', '.join(benchmarks)}")
        print(HEAD)
        for name in only or benchmarks:
            for figure in benchmarks[name]():
                print(figure, flush=True)


def _train(corpus: Corpus) -> Path:
    lake, model = corpus.scratch / "training", corpus.scratch / "model"
    esnli = corpus.data / "highlights/esnli.dev.contradiction.jsonl"
    runs.command("run", "--lake", lake, "--filings", corpus.panel, "--until", "changes")
    runs.command("train", "highlighter", "--lake", lake, "--esnli", esnli, "--out", model)
    return model


if __name__ == "__main__":
    typer.run(main)
