"""The models, lexicons and thresholds that the stages of filings use, as the settings and the lake choose them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from finsig.config.places import Place
from finsig.config.rows import FilingSettings
from finsig.engine.subject import EVERYONE, Request
from finsig.filings.compare.tone import Tone
from finsig.filings.forms import chosen_forms, chosen_items
from finsig.lake.copies import on_disk
from finsig.lake.filers import Filers, read_tickers
from finsig.lake.lake import Lake
from finsig.lake.registry import BUILT_IN, Registry, Timeline
from finsig.lake.remembered import Attachment, Choices, Pin, attaching, recall
from finsig.neural import hub

if TYPE_CHECKING:
    from finsig.filings.compare.align import Alignment
    from finsig.filings.rank.ranker import Ranker
    from finsig.filings.segmenter.merging import Segmenter

DEFAULT_ENCODER: str = FilingSettings.model_fields["encoder"].default


class FilingResources:
    """Everything loads on first use, so a report, which needs only the tickers, imports no model."""

    def __init__(self, choices: Choices) -> None:
        self._choices, self._lake = choices, choices.lake

    @property
    def request(self) -> Request:
        return Request(self._choices["items"], self._choices["forms"])

    @cached_property
    def _segmenter_place(self) -> Place | None:
        name = self._choices["segmenter"]
        return name and Registry(self._lake, "segmenter").find(name)

    @property
    def segmenter(self) -> "Segmenter | None":
        from finsig.filings.segmenter.merging import load_segmenter

        return load_segmenter(self._segmenter_place) if self._segmenter_place else None

    @cached_property
    def alignment_identity(self) -> "Alignment":
        """The settings of the alignment, in which an encoder's folder is known by a hash of its files."""
        from finsig.filings.compare.align import Alignment

        encoder, others = self._choices["encoder"], ("rouge_threshold", "cosine_threshold", "max_references")
        name = encoder.digest if isinstance(encoder, Attachment) else encoder
        return Alignment(name, *(self._choices[setting] for setting in others))

    @property
    def alignment(self) -> "Alignment":
        """The settings of the alignment, with an encoder that this machine can load."""
        encoder = self._choices["encoder"]
        name = str(on_disk(encoder.place)) if isinstance(encoder, Attachment) else encoder
        return replace(self.alignment_identity, encoder=name)

    @cached_property
    def highlighters(self) -> Timeline:
        return Registry(self._lake, "highlighter").timeline(self._choices["model"])

    @cached_property
    def highlighter_names(self) -> dict[Place | None, str]:
        from finsig.filings.highlight.loading import load_highlighter

        return {place: load_highlighter(place).name for place in self.highlighters.places}

    @cached_property
    def _ranker_place(self) -> Place | None:
        registry = Registry(self._lake, "ranker")
        return registry.find(self._choices["ranker"] or registry.promoted())

    @property
    def ranker(self) -> "Ranker":
        from finsig.filings.rank.loading import load_ranker

        return load_ranker(self._ranker_place)

    def facts(self, settings: Collection[str]) -> dict[str, str]:
        """The tickers and the names of the models, as far as they follow from these settings."""
        models: dict[str, Callable[[], object]] = {
            "segmenter": lambda: self.segmenter and self.segmenter.name,
            "ranker": lambda: self.ranker.name,
            "model": lambda: (self.highlighters.days, list(self.highlighter_names.values())),
        }
        tickers = {str(cik): ticker for cik, ticker in self.ticker_of.items()} if "tickers" in settings else {}
        return tickers | {EVERYONE: str([name() for setting, name in models.items() if setting in settings])}

    @cached_property
    def tone(self) -> Tone | None:
        lexicon = self._choices["tone_lexicon"]
        return lexicon and Tone.read(on_disk(lexicon.place))

    @cached_property
    def filers(self) -> Filers:
        return Filers(self._lake, self._choices["tickers"])

    @cached_property
    def ticker_of(self) -> dict[int | None, str]:
        return {filer.cik: ticker for ticker, filer in reversed(self.filers.listings.items())}


def _pin_forms(given: Sequence[str], _: Lake) -> tuple[str, ...]:
    return chosen_forms(given)


def _pin_items(given: Sequence[str], _: Lake) -> tuple[str, ...]:
    return chosen_items(given)


def _pin_encoder(name: str, lake: Lake) -> str | Attachment:
    """A name on the hub gets the revision that it has when the lake first uses it, and keeps that revision."""
    remembered = recall(lake, "encoder", DEFAULT_ENCODER)
    if Path(name).is_dir():
        return Attachment.of(Path(hub.download(name)))
    if name == DEFAULT_ENCODER:
        return name  # finsig itself pins its revision.
    return remembered if name in (remembered, str(remembered).partition("@")[0]) else hub.with_revision(name)


def _pin_segmenter(name: Place, lake: Lake) -> str | Attachment | None:
    from finsig.filings.segmenter.merging import load_segmenter

    pinned = Registry(lake, "segmenter").pin(name, load_segmenter)
    return None if pinned == BUILT_IN else pinned


def _pin_highlighter(name: Place, lake: Lake) -> str | Attachment | None:
    from finsig.filings.highlight.loading import load_highlighter

    return Registry(lake, "highlighter").pin(name, load_highlighter)


def _pin_ranker(name: Place, lake: Lake) -> str | Attachment | None:
    from finsig.filings.rank.loading import load_ranker

    return Registry(lake, "ranker").pin(name, load_ranker)


PINS: dict[str, Pin] = {
    "forms": _pin_forms,
    "items": _pin_items,
    "encoder": _pin_encoder,
    "segmenter": _pin_segmenter,
    "model": _pin_highlighter,
    "ranker": _pin_ranker,
    "tone_lexicon": attaching(Tone.read),
    "tickers": attaching(read_tickers),
}
