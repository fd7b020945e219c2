"""The paper's thresholds, for a user's own pairs and encoder."""

from statistics import median

from finsig.filings.compare.encoder import cosines
from finsig.filings.compare.rouge import rouge2
from finsig.filings.samples import sample_pairs
from finsig.lake.lake import Lake


def median_scores(lake: Lake, encoder: str, count: int, seed: int, years: range | None) -> dict[str, float]:
    """Appendix C of Ju et al.: the medians over the pairs that survive the cutoff.

    They are scored afresh, since the lake has a cosine only where ROUGE-2 was high.
    """
    rows = sample_pairs(lake, "SELECT * FROM pairs", count, seed, years)
    pairs = [(row["text"], row["prior_text"]) for row in rows.to_pylist()]
    return {
        "rouge_threshold": round(float(median(next(rouge2([now], [before])).item() for now, before in pairs)), 4),
        "cosine_threshold": round(median(cosines(encoder, pairs)), 4),
    }
