"""`highlights`: the score of each word of the changed, new and removed segments."""

from collections.abc import Iterator
from datetime import date

from finsig.config.places import Place
from finsig.engine.inputs import Inputs
from finsig.engine.stage import Stage, Value
from finsig.filings import tables
from finsig.filings.compare.signals import passage
from finsig.filings.highlight.highlighter import WordPair, highlight
from finsig.filings.highlight.loading import load_highlighter
from finsig.filings.highlight.spans import highlight_both_years
from finsig.filings.history import Section
from finsig.filings.resources import FilingResources
from finsig.filings.stages.changes import SIGNAL_CHANGES, one_for_each_signal, signal_changes
from finsig.filings.stages.pairs import is_compared
from finsig.filings.stages.segments import both_years
from finsig.filings.subject import FILINGS
from finsig.lake.schema import Row


def _place(section: Section, resources: FilingResources) -> Place | None:
    """A report without a date counts as filed at the start of its year."""
    return resources.highlighters.on(section.identity.filed or date(max(1, section.year), 1, 1))


def _build(section: Section, inputs: Inputs[FilingResources]) -> Iterator[Row]:
    changes, highlighter = signal_changes(section, inputs), load_highlighter(_place(section, inputs.resources))
    passages = [passage(change, *both_years(section, inputs)) for change in changes]
    scored = highlight_both_years(
        [one["text"] for one in passages], [one["prior_text"] for one in passages], highlighter
    )
    for change, (words, prior_words) in zip(changes, scored, strict=True):
        ids = {"segment_id": change.segment_id, "prior_segment_id": change.prior_segment_id}
        yield {**ids, "words": words, "prior_words": prior_words, "model": highlighter.name}


def _scores_in_range(row: Row, *_: object) -> bool:
    return all(0 <= word["score"] <= 1 for side in ("words", "prior_words") for word in row[side] or ())


HIGHLIGHTS = Stage(
    FILINGS,
    tables.HIGHLIGHTS,
    step="highlight",
    version=1,
    inputs={
        "the changes": SIGNAL_CHANGES,
        "the highlighter": Value(
            lambda section, resources: resources.highlighter_names[_place(section, resources)], ("model",)
        ),
    },
    covers=is_compared,
    build=_build,
    row_count=one_for_each_signal,
    rules={"scores are between 0 and 1": _scores_in_range},
    load=lambda resources: highlight(load_highlighter(resources.highlighters.places[-1]), [WordPair([], ["loaded"])]),
    runs_own_model=lambda resources: any(resources.highlighters.places),
    in_worker=True,
)
