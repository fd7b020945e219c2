"""The real data that the benchmarks run on, and larger or smaller panels made from it."""

import csv
import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from random import Random

from finsig import read_filing
from finsig.filings.compare.texts import split

_NUMBER = re.compile(r"(?<![\d,.])(?!(?:19|20)\d\d\b)\d+")
_OPENER = re.compile(r"(?<=\. )(?=[A-Z][a-z])|^(?=[A-Z][a-z]+ [a-z])", re.M)


@dataclass(frozen=True)
class Corpus:
    data: Path
    scratch: Path
    companies: int
    """How many of the panel's 40. The filings are cut in proportion."""

    @cached_property
    def filings(self) -> list[Path]:
        with (self.data / "filings.tsv").open() as listing:
            annual = [row["file"] for row in csv.DictReader(listing, delimiter="\t") if row["form"].startswith("10-K")]
        return [self.data / "filings" / name for name in _spread(annual, len(annual) * self.companies // 40)]

    @cached_property
    def histories(self) -> list[list[Path]]:
        files = sorted((self.data / "mdna-panel").glob("*.json"))
        return _spread([list(own) for _, own in groupby(files, lambda file: file.name.split("_")[0])], self.companies)

    @cached_property
    def panel(self) -> Path:
        (folder := self.scratch / "panel").mkdir(exist_ok=True)
        for history in self.histories:
            for file in history:
                shutil.copy(file, folder)
        return folder

    @cached_property
    def pairs(self) -> list[tuple[list[str], list[str]]]:
        """The sentences of each report of the panel, and of the one before."""
        years = [[sentences(file) for file in history] for history in self.histories]
        return [(now, before) for history in years for before, now in pairwise(history) if now and before]


def sentences(file: Path) -> list[str]:
    return [one["text"] for one in split(read_filing(file).findings["7"].text or "")]


def _spread(items: Sequence, count: int) -> list:
    return [items[(2 * at + 1) * len(items) // (2 * count)] for at in range(count)]


def write_variant(files: Sequence[Path], number: int, folder: Path) -> Path:
    """The filings as another company's, with other amounts and a word of its own before most sentences.

    Each year is changed alike, so the variant has as many changes as the original, but shares few sentences with it.
    """
    folder.mkdir(exist_ok=True)
    word = "".join(Random(number).choices("bcdfglmnprst", k=2)).capitalize().replace("", "a")[1:]
    for file in files:
        record = json.loads(file.read_bytes())
        text = _NUMBER.sub(lambda found: found[0][:-1] + str((int(found[0][-1]) + number) % 10), record["item_7"][20:])
        cik = int(record["cik"]) + 10_000_000 * number
        name = f"{cik}_10K_{file.name.split('_')[2]}_{cik:010}{file.stem[-10:]}"
        text = record["item_7"][:20] + _OPENER.sub(f"{word}, ", text)
        (folder / f"{name}.json").write_text(json.dumps(record | {"cik": str(cik), "filename": name, "item_7": text}))
    return folder
