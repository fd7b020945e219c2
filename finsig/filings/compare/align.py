"""Stage 1 of Ju et al.: each segment's references in last year's report, and its relation to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from finsig.filings.compare import rouge
from finsig.filings.compare.encoder import cosines
from finsig.filings.vocabulary import Relation


@dataclass(frozen=True)
class Alignment:
    """The settings that decide a segment's references and relations."""

    encoder: str
    rouge_threshold: float
    cosine_threshold: float
    max_references: int


@dataclass(frozen=True)
class Pair:
    segment_id: int
    prior_segment_id: int
    rank: int
    rouge2: float
    cosine: float | None
    relation: Relation


def relation(rouge2: float, cosine: float | None, settings: Alignment) -> Relation:
    """Classify a pair as in section 3.2. Below the ROUGE-2 threshold the cosine decides nothing, and may be None."""
    if cosine is None or rouge2 <= settings.rouge_threshold:
        return "mismatched"
    return "insignificant" if cosine > settings.cosine_threshold else "revised"


def references(texts: Sequence[str], prior_texts: Sequence[str], most: int) -> Iterator[list[tuple[int, float]]]:
    """For each text, yield the index and ROUGE-2 of its references above the cutoff, the best first."""
    first_row = 0
    for scores in rouge.rouge2(texts, prior_texts):
        rows, kept = np.divmod(np.flatnonzero(rouge.above_largest_gap(scores)), scores.shape[1])
        # Among references that tie, the likeliest counterpart is at the same relative position in its report.
        distance = np.abs(kept - (first_row + rows) * len(prior_texts) / len(texts))
        kept = kept[np.lexsort((distance, -scores[rows, kept], rows))]
        ranked = list(zip(kept.tolist(), scores[rows, kept].tolist(), strict=True))
        for start, end in pairwise(np.searchsorted(rows, range(len(scores) + 1)).tolist()):
            yield ranked[start : min(end, start + most)]
        first_row += len(scores)


def align(
    texts: Sequence[str],
    prior_texts: Sequence[str],
    settings: Alignment,
    known: Mapping[tuple[int, int, float], float | None] | None = None,
) -> Iterator[Pair]:
    """`known` has cosines that need not be computed, by the pair's two indices and its ROUGE-2."""
    kept = [
        (rank, (target, *reference))
        for target, ranked in enumerate(references(texts, prior_texts, settings.max_references))
        for rank, reference in enumerate(ranked, start=1)
    ]
    cosine_of = {pair: (known or {}).get(pair) for _, pair in kept if pair[2] > settings.rouge_threshold}
    unknown = [pair for pair, cosine in cosine_of.items() if cosine is None]
    computed = cosines(settings.encoder, [(texts[target], prior_texts[reference]) for target, reference, _ in unknown])
    cosine_of.update(zip(unknown, computed, strict=True))
    for rank, pair in kept:
        (target, reference, rouge2), cosine = pair, cosine_of.get(pair)
        yield Pair(target, reference, rank, rouge2, cosine, relation(rouge2, cosine, settings))
