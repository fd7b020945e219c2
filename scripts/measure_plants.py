"""Plant one material change at a time in real filings, and count how many rank in their filing's top 20.

    python scripts/measure_plants.py PANEL [--half tuning] [--each 20]

The rules were written against the companies and wordings of the `tuning` half, and the events were fitted on those
wordings too.
"""

import argparse
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from finsig import read_filing
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.texts import signal_changes, split
from finsig.filings.rank.loading import load_ranker
from finsig.text.words import tokens

TOP = 20
Segments = list[dict[str, Any]]
Swaps = dict[str, Callable[[re.Match[str]], str] | str]


@dataclass(frozen=True)
class Pair:
    now: Segments
    before: Segments
    periods: Periods


@dataclass(frozen=True)
class Planted:
    pair: Pair
    segment_id: int | None
    prior_segment_id: int | None = None


def _times(factor: float, match: re.Match[str]) -> str:
    return f"${float(match[1].replace(',', '')) * factor:,.1f}{match[2]}"


_SUM = r"\$(\d[\d,]*\.?\d*)( [mb]illion)"
REVERSALS: Swaps = {
    "increase": "decrease",
    "increased": "declined",
    "higher": "lower",
    "grow": "shrink",
    "favorable": "unfavorable",
    "improved": "deteriorated",
    "decreased": "rose",
    "strong": "weak",
}
NEGATIONS: Swaps = {
    "will(?= be| have| continue)": "will not",
    "[Ww]e (?=expect|believe|intend|plan)": "we no longer ",
    "were(?= in compliance)": "were not",
    "(?<=are )able": "unable",
    "(?<=be )sufficient": "insufficient",
}
DENIALS: Swaps = {
    "do not (?=expect|believe|have|anticipate)": "",
    "(?<=will )not ": "",
    "(?<=There were )no ": "",
    "(?<=have )no ": "",
}
HEDGES: Swaps = {"will(?= be sufficient| continue| be able)": "may", "(?<=e )expect(?= to)": "hope"}


def edit(pair: Pair, rng: random.Random, swaps: Swaps, standing: bool) -> Planted | None:
    """Alter a sentence that stood word for word last year or, if not `standing`, one whose figures were updated."""

    def form(text: str) -> str:
        return " ".join(word for word in tokens(text) if standing or word.isalpha())

    earlier, texts = {form(one["text"]) for one in pair.before}, {one["text"] for one in pair.before}
    options = [
        (at, changed)
        for at, one in enumerate(pair.now)
        if form(one["text"]) in earlier and (standing or one["text"] not in texts)
        for old, new in swaps.items()
        if (changed := re.sub(rf"(?<!\w){old}(?:(?<= )|\b)", new, one["text"], count=1)) != one["text"]
    ]
    if not options:
        return None
    at, text = rng.choice(options)
    return Planted(
        Pair([*pair.now[:at], pair.now[at] | {"text": text}, *pair.now[at + 1 :]], pair.before, pair.periods), at
    )


def insert(pair: Pair, rng: random.Random, wordings: list[str], last_year: bool = False) -> Planted:
    """A sentence at any place of this year's report or, for a topic that vanishes, of last year's."""
    segments, year = pair.before if last_year else pair.now, (pair.periods.end or date.min).year - last_year
    at, text = rng.randrange(1, len(segments)), rng.choice(wordings).format(year=year, last=year - 1, next=year + 1)
    grown = [*segments[:at], segments[at - 1] | {"text": text}, *segments[at:]]
    return (
        Planted(Pair(pair.now, grown, pair.periods), None, at)
        if last_year
        else Planted(Pair(grown, pair.before, pair.periods), at)
    )


def drop_assurance(pair: Pair, rng: random.Random) -> Planted | None:
    earlier = {" ".join(filter(str.isalpha, tokens(one["text"]))): at for at, one in enumerate(pair.before)}
    options = [
        (at, earlier[words])
        for at, one in enumerate(pair.now)
        if re.search(r"in compliance with.*covenant|will be (sufficient|adequate) to", one["text"])
        and (words := " ".join(filter(str.isalpha, tokens(one["text"])))) in earlier
    ]
    if not options:
        return None
    at, prior = rng.choice(options)
    return Planted(Pair(pair.now[:at] + pair.now[at + 1 :], pair.before, pair.periods), None, prior)


def kinds(wordings: dict[str, list[str]]) -> dict[str, Callable[[Pair, random.Random], Planted | None]]:
    def amount(pair: Pair, rng: random.Random, standing: bool) -> Planted | None:
        return edit(pair, rng, {_SUM: partial(_times, rng.choice([10, 25, 100, 0.05]))}, standing)

    grave = [text for name in ("covenant", "going concern", "restatement", "investigation") for text in wordings[name]]
    return {
        "direction, standing sentence": partial(edit, swaps=REVERSALS, standing=True),
        "direction, updated sentence": partial(edit, swaps=REVERSALS, standing=False),
        "negation added": partial(edit, swaps=NEGATIONS, standing=True),
        "negation dropped": partial(edit, swaps=DENIALS, standing=True),
        "less certain": partial(edit, swaps=HEDGES, standing=True),
        "amount, standing sentence": partial(amount, standing=True),
        "amount, updated sentence": partial(amount, standing=False),
        **{name: partial(insert, wordings=own) for name, own in wordings.items()},
        "vanished topic": partial(insert, wordings=grave, last_year=True),
        "assurance dropped": drop_assurance,
    }


def pairs_of(panel: Path, half: str) -> Iterator[Callable[[], Pair]]:
    def read(earlier: Path, later: Path) -> Pair:
        now, before = read_filing(later), read_filing(earlier)
        periods = Periods(now.identity.period_end, before.identity.period_end)
        return Pair(split(now.findings["7"].text or ""), split(before.findings["7"].text or ""), periods)

    by_company = defaultdict(list)
    for path in sorted(panel.rglob("*.json")):
        filing = json.loads(path.read_bytes())
        by_company[str(filing["cik"])].append((filing["period_of_report"], path))
    for cik, own in by_company.items():
        if zlib.crc32(cik.encode()) % 2 == (half != "tuning"):
            yield from (partial(read, earlier, later) for (_, earlier), (_, later) in pairwise(sorted(own)))


def place(planted: Planted) -> int | None:
    """From 1, with ties counted against it. None if the plant gave no signal."""
    pair = planted.pair
    changes = signal_changes(pair.now, pair.before, pair.periods)
    scores = [one.importance for one in load_ranker().rank(changes, pair.now, pair.before, pair.periods)]
    for change, score in zip(changes, scores, strict=True):
        if change.segment_id == planted.segment_id and planted.prior_segment_id in (None, change.prior_segment_id):
            return sum(other >= score for other in scores)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panel", type=Path, help="A folder of edgar-crawler's JSON.")
    parser.add_argument("--half", choices=["tuning", "held out"], default="held out")
    parser.add_argument(
        "--each", type=int, default=20, help="Pairs of filings, each of which gets a plant of each kind."
    )
    arguments = parser.parse_args()
    planters = kinds(json.loads(Path(__file__).with_name("plants.json").read_text())[arguments.half])
    rng, planted, found = random.Random(0), Counter[str](), Counter[str]()
    for read in rng.sample(list(pairs_of(arguments.panel, arguments.half)), arguments.each):
        pair = read()
        for kind, plant in planters.items():
            if one := plant(pair, rng):
                at = place(one)
                planted[kind] += 1
                found[kind] += at is not None and at <= TOP
                if arguments.half == "tuning" and (at or TOP + 1) > TOP:
                    side, index = (
                        (one.pair.before, one.prior_segment_id)
                        if one.segment_id is None
                        else (one.pair.now, one.segment_id)
                    )
                    print(f"missed, at {at}: {kind}: {side[index or 0]['text'][:200]}")
    for kind in planted:
        print(f"{kind}: {found[kind]} of {planted[kind]}")
    print(f"all: {found.total()} of {planted.total()}, {found.total() / planted.total():.1%}")


if __name__ == "__main__":
    main()
