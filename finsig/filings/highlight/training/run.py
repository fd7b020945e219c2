"""Train a highlighter, from the lake's pairs to a version in the lake."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from finsig.config.training import HighlighterSettings
from finsig.errors import FinsigError
from finsig.filings import samples
from finsig.filings.highlight import metrics
from finsig.filings.highlight.builtin import word_idf
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.highlight.labels import LabelledPair, PairExample, read_labels
from finsig.filings.highlight.trained import PARTNER
from finsig.filings.highlight.training import esnli, pseudo, recipes, splits
from finsig.filings.highlight.training.edits import with_edits
from finsig.filings.samples import PairSample
from finsig.lake.destination import Destination
from finsig.lake.lake import Lake
from finsig.neural import hub
from finsig.neural.judging import is_held_out
from finsig.progress import Progress
from finsig.text.decoding import read_text
from finsig.text.hashing import fingerprint

if TYPE_CHECKING:
    from finsig.filings.highlight.training.phases import HighlighterTrainer

FEWEST_LABELS = 20
_EDITED_SHARE = 0.1


@dataclass(frozen=True)
class HighlighterTraining:
    """A training run whose inputs have all been read and validated. Nothing is trained until `run` is called."""

    version: str
    settings: HighlighterSettings
    recipe: recipes.HighlighterRecipe
    destination: Destination
    data: PairSample
    calibration: PairSample
    labelled: Sequence[LabelledPair]
    lexicon: pseudo.SentimentLexicon | None

    @classmethod
    def prepare(
        cls, destination: Destination, settings: HighlighterSettings, seed: int, years: range | None, name: str | None
    ) -> "HighlighterTraining":
        """Read and validate the inputs.

        A named run stores the sample that it first drew, so that one task can check the sample and another can train on
        it.
        """
        lake, recipe = destination.lake, recipes.chosen(settings, seed)
        labelled = read_labels(settings.labels) if settings.labels else []
        if labelled and len(used := _not_held_out(labelled)) < FEWEST_LABELS:
            raise FinsigError(
                f"{settings.labels} has {len(used)} pairs beside those of the companies that are held out, "
                f"and training needs {FEWEST_LABELS}"
            )
        lexicon = pseudo.SentimentLexicon.read(settings.lexicon) if settings.lexicon else None
        hub.download(recipe.encoder)
        if name:
            destination.registry.folder(name)
        data = _kept_sample(lake, name, recipe, years) if name else samples.build(lake, recipe, years)
        inputs = asdict(recipe), data.pairs, _digests([settings.labels, settings.lexicon, *settings.esnli])
        calibration = samples.for_calibration(lake, years)
        version = name or f"{settings.recipe}-{fingerprint(*inputs)[:8]}"
        training = cls(version, settings, recipe, destination, data, calibration, labelled, lexicon)
        training._refuse_name_clash()
        return training

    @property
    def is_done(self) -> bool:
        return self.version in self.destination.registry.versions()

    def run(self, progress: Progress, folds: int = 0) -> splits.Scores | None:
        """Train and save the model. With `folds`, also return each labelled pair's cross-validated scores."""
        if folds and not 2 <= folds <= len({pair.company for pair in self.labelled}):
            raise FinsigError("--folds needs --labels, and must be from 2 to the number of companies in them")
        if self.is_done and not folds:
            return None
        self.data.check()
        trainer, warm_up_pairs = self._train_without_labels(progress)

        def fit_and_score(train: Sequence[LabelledPair], test: Sequence[LabelledPair]) -> splits.Scores:
            forked = trainer.fork()
            forked.learn_labels(train)
            return highlight(forked.highlighter, [labelled.pair for labelled in test])

        scores = splits.cross_validate(self.labelled, folds, fit_and_score) if folds else None
        if not self.is_done:
            # Calibration puts scores on the scale of the rules, which imitate real labels. A model that has learnt from
            # real labels is on that scale already.
            if self.labelled:
                trainer.learn_labels(_not_held_out(self.labelled))
            else:
                trainer.calibrate(pseudo.by_rules(self.calibration.pairs, word_idf()))
            self._save(trainer, warm_up_pairs)
        trainer.discard_checkpoints()
        return scores

    def _train_without_labels(self, progress: Progress) -> tuple["HighlighterTrainer", int]:
        lake = self.destination.lake
        contradictions = esnli.training_pairs(lake, self.settings) if self.recipe.warm_up_steps else []

        from finsig.filings.highlight.training.phases import HighlighterTrainer  # torch takes seconds to import.

        trainer = HighlighterTrainer(self.recipe, word_idf(), lake.store, progress)
        if self.recipe.warm_up_steps:
            trainer.warm_up(contradictions)
        if self.recipe.steps:
            trainer.adapt(self._pseudo_labelled(self.data.pairs))
        return trainer, len(contradictions)

    def _pseudo_labelled(self, pairs: Sequence[WordPair]) -> list[PairExample]:
        if self.lexicon:
            return pseudo.by_lexicon(pairs, self.lexicon)
        if self.recipe.pseudo_labels == "rules":
            return with_edits(pseudo.by_rules(pairs, word_idf()), self.recipe.seed, _EDITED_SHARE)
        return pseudo.by_revision(pairs, self.recipe.seed)

    def _save(self, trainer: "HighlighterTrainer", warm_up_pairs: int) -> None:
        def write_files(folder: Path) -> None:
            trainer.scorer.save(folder)
            (folder / PARTNER).write_text(json.dumps(trainer.partner))
            (folder / "pairs.parquet").write_bytes(self.data.to_parquet())

        used = _not_held_out(self.labelled)
        held_out = splits.unseen(self.labelled, splits.fitted_on(used))
        results = metrics.evaluate(held_out, highlight(trainer.highlighter, [labelled.pair for labelled in held_out]))[
            "all"
        ]
        scores = {"pairs": results.pairs, "r_precision": results.r_precision.mean, "pcc": results.pcc.mean}
        seen = [self.data] if self.labelled else [self.data, self.calibration]
        card = {
            "trained_through": max(filter(None, (data.trained_through for data in seen)), default=None),
            "recipe": asdict(self.recipe),
            "data": {"lake_pairs": len(self.data.rows), "esnli_pairs": warm_up_pairs, "labelled_pairs": len(used)},
            "held_out_scores": scores if results.pairs else None,
            "scoring": asdict(trainer.scoring),
            "fitted_on": splits.fitted_on(used),
        }
        self.destination.save(self.version, write_files, card)

    def _refuse_name_clash(self) -> None:
        if self.is_done:
            card = self.destination.registry.card(self.version)
            if (card["recipe"], card["fitted_on"]) != (
                asdict(self.recipe),
                splits.fitted_on(_not_held_out(self.labelled)),
            ):
                raise FinsigError(f"the lake has another highlighter named {self.version}: choose a new name")


def _not_held_out(labelled: Sequence[LabelledPair]) -> list[LabelledPair]:
    return [pair for pair in labelled if not is_held_out(pair.company)]


def _digests(paths: Sequence[Path | None]) -> list[str]:
    return [fingerprint(read_text(path)) for path in paths if path]


def _kept_sample(lake: Lake, name: str, recipe: recipes.HighlighterRecipe, years: range | None) -> PairSample:
    key = f"_finsig/samples/{name}-{fingerprint(asdict(recipe), years)[:8]}.parquet"
    with lake.store.open(key) as (file, _):
        if file:
            return PairSample(pq.read_table(file))
    data = samples.build(lake, recipe, years)
    lake.store.write(key, data.to_parquet())
    return data
