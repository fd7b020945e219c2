"""Read e-SNLI (Camburu et al. 2018) from the user's files, or download it from its authors' repository."""

from collections.abc import Sequence
from pathlib import Path

import httpx

from finsig.config.places import Place
from finsig.config.training import HighlighterSettings
from finsig.errors import FinsigError, NoLabels
from finsig.filings.highlight.labels import LabelledPair, read_labels
from finsig.lake.copies import on_disk
from finsig.lake.lake import Lake

_FILES = {"train": ("esnli_train_1.csv", "esnli_train_2.csv"), "test": ("esnli_test.csv",)}


def training_pairs(lake: Lake, settings: HighlighterSettings) -> list[LabelledPair]:
    """Return the contradictions in which at least one word is marked."""
    paths = settings.esnli or download("train", lake, settings)
    return [pair for path in paths for pair in read_labels(path) if pair.keywords]


def download(split: str, lake: Lake, settings: HighlighterSettings) -> Sequence[Path]:
    """Return the paths of a split's CSVs, which are downloaded once and then kept in the lake."""
    keys = [f"_finsig/esnli/{name}" for name in _FILES[split]]
    for key in keys:
        if not lake.store.exists(key):
            url = f"{settings.esnli_url}/{Path(key).name}"
            try:
                content = httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
                if b"gold_label" not in content.partition(b"\n")[0]:
                    raise ValueError("the reply is no CSV of e-SNLI")
            except (httpx.HTTPError, ValueError) as error:
                cause = (str(error) or type(error).__name__).splitlines()[0]
                raise FinsigError(
                    f"cannot download {url} ({cause}): give a copy with --esnli, or --warm-up-steps 0"
                ) from None
            lake.store.write(key, content)
    return [on_disk(lake.store.root / key) for key in keys]


def labelled_pairs(lake_place: Place, settings: HighlighterSettings) -> list[LabelledPair]:
    """Read the pairs that the setting `labels` names. The name `esnli` stands for e-SNLI's test set."""
    if settings.labels is None:
        raise NoLabels("give the labelled pairs with --labels")
    if str(settings.labels) == "esnli":
        return read_labels(download("test", Lake.open(lake_place).for_writing(), settings)[0])
    return read_labels(settings.labels)
