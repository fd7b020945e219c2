"""Stage 0 of Ju et al., second half: a cross-segment BERT joins sentences into segments on one subject.

It reads the words on either side of a gap between sentences, and says whether a segment ends there
(Lukasik et al. 2020).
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
from finsig.lake.models import read_card
from finsig.text.sentences import Segment

if TYPE_CHECKING:
    from finsig.neural.scorer import ScorerInput, TokenScorer

_CONTEXT = 32
"""Words read on each side of a gap."""
_MOST_SENTENCES = 3


def around_gap(sentences: Sequence[str], after: int) -> WordPair:
    """The words on either side of the gap after a sentence."""
    before = " ".join(sentences[max(0, after - 2) : after + 1]).split()
    return WordPair(before[-_CONTEXT:], " ".join(sentences[after + 1 : after + 4]).split()[:_CONTEXT])


def share_paragraph(end: int, next_start: int) -> bool:
    """Within a paragraph, one space stands between two sentences."""
    return next_start == end + 1


def to_input(scorer: "TokenScorer", gap: WordPair) -> "ScorerInput":
    from finsig.neural.scorer import ScorerInput

    tokens = scorer.tokenize(*gap)
    return ScorerInput(tokens, np.zeros_like(tokens.ids))


def boundary_logits(scorer: "TokenScorer", gaps: Sequence[WordPair]) -> np.ndarray:
    """The verdict on a gap is read from its first piece, `[CLS]`."""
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
        """Segments of one to three sentences. None runs over the end of a paragraph."""
        texts = [text[one.start : one.end] for one in sentences]
        open_gaps = [
            at for at in range(len(sentences) - 1) if share_paragraph(sentences[at].end, sentences[at + 1].start)
        ]
        logits = boundary_logits(self._scorer, [around_gap(texts, at) for at in open_gaps])
        joined = {at for at, logit in zip(open_gaps, logits, strict=True) if logit < self._threshold}
        segments: list[Segment] = []
        size = 0
        for at, sentence in enumerate(sentences):
            if at - 1 in joined and size < _MOST_SENTENCES:
                segments[-1], size = replace(segments[-1], end=sentence.end), size + 1
            else:
                segments.append(sentence)
                size = 1
        return segments


@cache
def load_segmenter(folder: Place) -> Segmenter:
    return Segmenter(on_disk(folder))
