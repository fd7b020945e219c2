"""Join sentences on one subject into segments with a cross-segment BERT: the second half of stage 0 in Ju et al.

The model reads the words on either side of a gap between sentences, and predicts whether a segment ends there (Lukasik
et al. 2020).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from finsig.config.places import Place
from finsig.filings.highlight.highlighter import WordPair
from finsig.lake.copies import on_disk
from finsig.lake.registry import read_card
from finsig.text.sentences import Segment

if TYPE_CHECKING:
    from finsig.neural.scorer import ScorerInput, TokenScorer

_CONTEXT_WORDS = 32
"""The number of words that the model reads on each side of a gap."""
_MOST_SENTENCES = 3


def around_gap(sentences: Sequence[str], after: int) -> WordPair:
    """Return the words on either side of the gap that follows the sentence at index `after`."""
    before = " ".join(sentences[max(0, after - 2) : after + 1]).split()
    return WordPair(before[-_CONTEXT_WORDS:], " ".join(sentences[after + 1 : after + 4]).split()[:_CONTEXT_WORDS])


def share_paragraph(end: int, next_start: int) -> bool:
    """Say whether two consecutive sentences are in one paragraph, where exactly one space separates them."""
    return next_start == end + 1


def to_input(scorer: "TokenScorer", gap: WordPair) -> "ScorerInput":
    from finsig.neural.scorer import ScorerInput

    tokens = scorer.tokenize(*gap)
    return ScorerInput(tokens, np.zeros_like(tokens.ids))


def boundary_logits(scorer: "TokenScorer", gaps: Sequence[WordPair]) -> np.ndarray:
    """Return for each gap the logit that a segment ends there. It is the logit of the first token, `[CLS]`."""
    return np.array([logits[0] for logits in scorer.predict([to_input(scorer, gap) for gap in gaps])])


class Segmenter:
    def __init__(self, folder: Path) -> None:
        self._folder, card = folder, read_card(folder, "segmenter")
        self.name: str = card["name"]
        self._threshold: float = card["threshold"]

    @cached_property
    def _scorer(self) -> "TokenScorer":
        from finsig.neural.scorer import TokenScorer

        return TokenScorer.load(self._folder)

    def merge(self, text: str, sentences: Sequence[Segment]) -> list[Segment]:
        """Join the sentences into segments of one to three. No segment crosses the end of a paragraph."""
        texts = [text[sentence.start : sentence.end] for sentence in sentences]
        open_gaps = [
            index
            for index in range(len(sentences) - 1)
            if share_paragraph(sentences[index].end, sentences[index + 1].start)
        ]
        logits = boundary_logits(self._scorer, [around_gap(texts, index) for index in open_gaps])
        joined = {index for index, logit in zip(open_gaps, logits, strict=True) if logit < self._threshold}
        segments: list[Segment] = []
        size = 0
        for index, sentence in enumerate(sentences):
            if index - 1 in joined and size < _MOST_SENTENCES:
                segments[-1], size = replace(segments[-1], end=sentence.end), size + 1
            else:
                segments.append(sentence)
                size = 1
        return segments


@cache
def load_segmenter(folder: Place) -> Segmenter:
    return Segmenter(on_disk(folder))
