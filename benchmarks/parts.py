"""Extraction, ROUGE-2 and highlighting, each beside its rival. Every side runs in a process of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from benchmarks import plain
from benchmarks.corpus import Corpus
from benchmarks.meter import Cost, isolated, metered
from benchmarks.results import Figure, compared
from finsig import read_filing
from finsig.filings.compare.align import references
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.texts import signal_changes
from finsig.filings.highlight import metrics
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.highlight.labels import read_labels
from finsig.filings.highlight.trained import StoredHighlighter

_REPEATS = 20
"""finsig's ROUGE-2 is too quick for the clock's hundredths."""
_BATCH, _BATCHES = 24, 6


def extraction(corpus: Corpus) -> Iterator[Figure]:
    megabytes = sum(file.stat().st_size for file in corpus.filings) / 1e6
    theirs = isolated(_itemize, corpus.filings)
    for name, items in (("Item 7", ["7"]), ("All items", ["all"])):
        work = f"{name} of {len(corpus.filings)} filings ({megabytes:.0f} MB), against edgar-itemize"
        yield compared(work, isolated(_extract, corpus.filings, items), theirs)


def _extract(files: Sequence[Path], items: Sequence[str]) -> Cost:
    with metered() as cost:
        for file in files:
            read_filing(file, items)
    return cost


def _itemize(files: Sequence[Path]) -> Cost:
    from edgar_itemize import pipeline, select, sgml

    with metered() as cost:
        for file in files:
            submission = sgml.load_submission(file)
            if (document := select.select_primary(submission.documents, "10-K")) is None:
                submission = sgml.load_text_submission(file, doc_type="10-K")
                document = replace(submission.documents[0], is_html=sgml.sniff_is_html(submission.text))
            submission = replace(submission, path=Path("0000000000-00-000000.txt"))  # It takes no other kind of name.
            pipeline.parse_document(submission, document, 0, headings=False)
    return cost


def rouge(corpus: Corpus) -> Iterator[Figure]:
    now, before = sorted(corpus.pairs, key=lambda pair: len(pair[0]) * len(pair[1]))[len(corpus.pairs) // 2]
    (ours, found), (theirs, expected) = isolated(_align, now, before), isolated(_align_plainly, now, before)
    for own, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(sorted(own), sorted(other.items()), atol=1e-12)
    yield compared(f"ROUGE-2 of the median pair ({len(now)} × {len(before)}), against rouge-score", ours, theirs)


def _align(now: list[str], before: list[str]) -> tuple[Cost, list[list[tuple[int, float]]]]:
    found = list(references(now, before, len(before)))
    with metered() as cost:
        for _ in range(_REPEATS):
            list(references(now, before, len(before)))
    return replace(cost, cpu=cost.cpu / _REPEATS), found


def _align_plainly(now: list[str], before: list[str]) -> tuple[Cost, list[dict[int, float]]]:
    with metered() as cost:
        found = [plain.references(text, before) for text in now]
    return cost, found


def changed_pairs(now: list[str], before: list[str]) -> list[WordPair]:
    """This year's changed sentences, each with its reference."""
    segments, prior_segments = ([{"text": text, "heading": None} for text in year] for year in (now, before))
    changes = signal_changes(segments, prior_segments, Periods())
    return [
        WordPair([] if one.prior_segment_id is None else before[one.prior_segment_id].split(), now[at].split())
        for one in changes
        if (at := one.segment_id) is not None
    ]


def sample_batches(pairs: Sequence[WordPair]) -> list[WordPair]:
    """Runs of neighbours, as plain batches would hold them."""
    starts = Random(0).sample(range(0, len(pairs) - _BATCH, _BATCH), _BATCHES)
    return [pair for start in starts for pair in pairs[start : start + _BATCH]]


def highlighting(corpus: Corpus, model: Path) -> Iterator[Figure]:
    pairs = sample_batches([pair for years in corpus.pairs for pair in changed_pairs(*years)])
    ours, theirs = isolated(_highlight, model, pairs), isolated(highlight_plainly, pairs)
    yield compared(f"Highlighting {len(pairs)} changed pairs, against BERT-base", ours, theirs)
    yield Figure("R-precision on FINAL that int8 loses", f"{isolated(_loss_to_int8, model, corpus.data):.4f}")


def _highlight(model: Path, pairs: Sequence[WordPair]) -> Cost:
    highlighter = StoredHighlighter(model)
    highlight(highlighter, [WordPair([], ["loaded"])])
    with metered() as cost:
        highlight(highlighter, pairs)
    return cost


def highlight_plainly(pairs: Sequence[WordPair]) -> Cost:
    bert = plain.bert_base()
    bert([WordPair([], ["loaded"])])
    with metered() as cost:
        bert(pairs)
    return cost


def _loss_to_int8(model: Path, data: Path) -> float:
    labelled = read_labels(data / "highlights/final.jsonl")
    pairs = [one.pair for one in labelled]
    with patch("finsig.neural.scorer.can_compile", return_value=False):
        in_fp32 = highlight(StoredHighlighter(model), pairs)
    return metrics.evaluate(labelled, in_fp32, less=highlight(StoredHighlighter(model), pairs))["all"].r_precision.mean
