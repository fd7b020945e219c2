"""The paper's recipe, written plainly: what finsig's speed is measured against."""

from collections.abc import Callable, Sequence

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.training.recipes import RECIPES
from finsig.neural import hub


def references(target: str, prior_texts: Sequence[str]) -> dict[int, float]:
    """Those above the largest gap, with their ROUGE-2."""
    scorer = RougeScorer(["rouge2"])
    scores = [scorer.score(reference, target)["rouge2"].fmeasure for reference in prior_texts]
    ranked = sorted(scores, reverse=True)
    lowest = ranked[np.argmin(np.diff(ranked).round(12))]
    return {at: score for at, score in enumerate(scores) if score >= lowest and score > 0}


def bert_base() -> Callable[[Sequence[WordPair]], None]:
    """In fp32, in the authors' batches of 24, taken as they come. Its head is untrained, which costs the same."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    hub.quiet()
    recipe = RECIPES["paper"]
    folder = hub.download(recipe.encoder)
    model, tokenizer = AutoModelForTokenClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)

    @torch.inference_mode()
    def highlight(pairs: Sequence[WordPair]) -> None:
        for first in range(0, len(pairs), recipe.batch_size):
            sides = zip(*(map(" ".join, pair) for pair in pairs[first : first + recipe.batch_size]), strict=True)
            model(**tokenizer(*map(list, sides), padding=True, truncation=True, return_tensors="pt"))

    return highlight
