"""Invented sentences in bulk, for tests that train."""

import json
import random

from finsig.neural.judging import is_held_out
from tests.factory import Filing

REGIONS = ["Europe", "Asia", "Africa", "Canada", "Mexico", "Brazil"]
PRODUCTS = ["lanterns", "wicks", "candles", "stoves", "ropes", "tents"]
CAUSES = ["storms", "tariffs", "lawsuits", "discounts", "shortages", "floods", "strikes", "elections"]
CIKS = [
    *[cik for cik in range(9100001, 9100100) if is_held_out(cik)][:2],
    *[cik for cik in range(9100001, 9100100) if not is_held_out(cik)][:4],
]
ALIGNMENT = {"max_references": 1, "cosine_threshold": 0.999}
"""The sentences are so alike that only these settings pair each with its own counterpart alone, as revised."""


def sentence(product, region, cause, week):
    return f"Sales of {product} in {region} were changed by {cause} in week {week}"


def filings(ciks=CIKS, first_year=2022):
    """Two years of six companies. Each paragraph opens with a sentence whose cause changes."""
    for cik in ciks:
        rng = random.Random(cik)
        subjects = [(product, region, rng.sample(CAUSES, 2)) for product in PRODUCTS for region in REGIONS[:4]]
        for year in (0, 1):
            mdna = [
                f"{sentence(product, region, causes[year], week)}. We sell through {cik % 100} agents of {product}."
                for week, (product, region, causes) in enumerate(subjects)
            ]
            yield Filing(first_year + year, mdna, cik=cik).sraf()


def labelled_lines(marked="cause", count=150):
    """Pairs in FINAL's format, whose readers marked the cause that changed or the region that did not."""
    rng = random.Random(0)
    lines = []
    for number in range(count):
        product, region, (old, new) = rng.choice(PRODUCTS), rng.choice(REGIONS), rng.sample(CAUSES, 2)
        before, now = (sentence(product, region, cause, number).split() for cause in (old, new))
        keyword = new if marked == "cause" else region
        probs = [-1, *[0] * len(before), -1, *(float(word == keyword) for word in now), -1]
        line = {"id": f"{number // 2}_{number}", "type": 1 + number % 2, "wordsA": before, "wordsB": now}
        lines.append(line | {"keywordsB": [keyword], "probs": probs})
    return lines


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
