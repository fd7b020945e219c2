"""Train, evaluate and promote a ranker on a team's labels of the filings in a lake."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import save_file

from finsig.errors import FinsigError
from finsig.filings import tables
from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.forms import form_of
from finsig.filings.rank.loading import WEIGHTS, load_ranker
from finsig.filings.rank.ranker import Ranker
from finsig.filings.rank.sheet import Sheet
from finsig.filings.rank.training import judging
from finsig.filings.rank.training.examples import NO_STORY, Example
from finsig.filings.rank.training.labels import LabelledFiling, read_labels
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.lake.destination import Destination
from finsig.lake.lake import Lake
from finsig.lake.query import Database
from finsig.neural.judging import is_held_out, wins
from finsig.text.hashing import fingerprint

_COMPARED = """
SELECT form, accession, prior_accession, period_end, prior_period_end FROM filing_changes
WHERE cik = $cik AND period_end = $period_end AND item = $item AND pairing = 'paired' ORDER BY filed, accession LIMIT 1
"""
_OF_FILING = "SELECT * FROM {} WHERE cik = $cik AND accession = $accession AND item = $item ORDER BY segment_id, {}"
_DECIDING = ("useful@10", "must@10")


@dataclass(frozen=True)
class Labels:
    examples: list[Example]
    missing: list[str]
    """The labelled filings that the lake has not compared, or in which it finds none of the labelled sentences."""

    @classmethod
    def read(cls, path: Path, lake: Lake) -> "Labels":
        database = Database(lake, tables.TABLES)
        found = {label.key: _example(label, database) for label in read_labels(path)}
        labels = cls([one for one in found.values() if one], [key for key, one in found.items() if not one])
        if not labels.examples:
            raise FinsigError(
                f"the lake has the labelled sentences of none of the filings in {path}, such as {labels.missing[0]}: "
                "`finsig run` on those filings and their priors adds them"
            )
        return labels


def _example(label: LabelledFiling, database: Database) -> Example | None:
    def rows(sql: str, **parameters: object) -> list[dict]:
        given = {"cik": label.cik, "item": label.item, **parameters}
        return database.query(sql, database.lake.bucket(label.cik), given).to_pylist()

    for filing in rows(_COMPARED, period_end=label.period_end):
        compared = rows(_OF_FILING.format("changes", "prior_segment_id"), accession=filing["accession"])
        changes = [Change.of(row) for row in compared if row["change"] in SIGNAL_KINDS]
        now, before = (
            rows(_OF_FILING.format("segments", "start"), accession=filing[name])
            for name in ("accession", "prior_accession")
        )
        if changes:
            example = Example.of(
                label,
                Sheet.of(
                    changes,
                    now,
                    before,
                    Periods(filing["period_end"], filing["prior_period_end"], form_of(filing["form"]).months),
                ),
            )
            return example if not label.stories or (example.tells != NO_STORY).any() else None
    return None


def train(labels: Labels, destination: Destination, name: str | None) -> tuple[str, int]:
    """Fit the built-in ranker to the labels, but for the held-out companies. Gives the version and the filings used."""
    from finsig.filings.rank.training.fitting import with_preferences  # scikit-learn takes a second to import.

    base, examples = load_ranker(), [one for one in labels.examples if not is_held_out(one.label.cik)]
    if not examples:
        raise FinsigError(
            "all the labelled companies are in the fifth that is held out for evaluation: label others too"
        )
    data = fingerprint(base.name, [one.label.model_dump_json() for one in examples])
    registry, version = destination.registry, name or f"ranker-{data[:8]}"
    registry.folder(version)
    if version not in registry.versions():
        parameters = with_preferences(base.model, examples).parameters()
        last = max(one.label.period_end for one in examples)
        card = {"base": base.name, "data": data, "filings": len(examples), "trained_through": last}
        destination.save(version, lambda folder: save_file(parameters, folder / WEIGHTS), card)
    elif registry.card(version)["data"] != data:
        raise FinsigError(f"the lake already has a ranker named {version}, from other labels: give another --name")
    return version, len(examples)


@dataclass(frozen=True)
class Evaluation:
    filings: int
    left_out: int
    """The filings that one of the rankers was fitted on."""
    figures: list[dict[str, float | None]]
    """For each ranker, in the order given."""
    baseline: dict[str, float | None]

    @classmethod
    def of(cls, rankers: Sequence[Ranker], labels: Labels) -> "Evaluation":
        seen = {key for ranker in rankers for key in ranker.model.fitted_on}
        examples = [one for one in labels.examples if one.label.key not in seen]
        if not any(one.label.stories for one in examples):
            raise FinsigError("a ranker was fitted on every labelled filing, so none is left to judge by: label others")
        figures = [
            judging.figures([judging.count(one, ranker.rank_sheet(one.sheet)) for one in examples])
            for ranker in rankers
        ]
        baseline = judging.figures(list(map(judging.count_baseline, examples)))
        return cls(len(examples), len(labels.examples) - len(examples), figures, baseline)

    @property
    def first_wins(self) -> bool:
        first, second = self.figures
        return wins([(first[name] or 0) - (second[name] or 0) for name in _DECIDING])
