"""From what a call says to one row for each figure that it guides, and for the guidance that it withdraws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from finsig.calls.guidance import naming, revising, values
from finsig.calls.guidance.answers import REVISIONS
from finsig.calls.guidance.chooser import Chooser, Choosers
from finsig.calls.guidance.dating import Target
from finsig.calls.guidance.guided import Guided
from finsig.calls.guidance.history import by_numbers
from finsig.calls.guidance.metrics import shape
from finsig.calls.guidance.revising import Statement
from finsig.calls.guidance.settling import settled
from finsig.calls.guidance.speech import Said, Sentence, Speech
from finsig.calls.guidance.tagging import Models, Tag, best, blend, tag
from finsig.calls.guidance.withdrawals import Withdrawal, withdrawals
from finsig.calls.vocabulary import Revision

_OPPOSITES: dict[Revision | None, Revision] = {"raised": "lowered", "lowered": "raised"}
_OLD_FIGURE_REACH, _OLD_FIGURE_RATIO = 2, 3
"""The old figure stands at most so many sentences from the new one, and is at most so many times as large or small."""


def read_guidance(speech: Speech, models: Models) -> list[Guided]:
    withdrawn, stated = list(withdrawals(speech)), list(revising.statements(speech))
    spans = {one.sentence: one.span for one in withdrawn}
    tags = [one for one in tag(speech, models) if one.figure.what.start not in spans.get(one.figure.sentence, ())]
    figures = [one for one in tags if one.role != "old"]
    replaced = _replaced(figures, [one for one in tags if one.role == "old"])
    rows = settled([_row(speech, one, replaced.get(at), stated, models.choosers) for at, one in enumerate(figures)])
    return sorted([*rows, *_withdrawn(withdrawn, rows)], key=lambda row: (row.paragraph_id, row.start))


def _quote(target: Target | None, *sentences: Sentence) -> Guided:
    """Start a row for a period with the words of some sentences, which are of one paragraph."""
    paragraph, (year, quarter) = sentences[0].paragraph, target or (None, None)
    start, end = min(one.start for one in sentences), max(one.end for one in sentences)
    return Guided(paragraph["paragraph_id"], start, end, paragraph["text"][start:end], year, quarter)


def _row(speech: Speech, one: Tag, old: Tag | None, stated: Sequence[Said[Statement]], choosers: Choosers) -> Guided:
    figure, meaning = one.figure, one.meaning
    now = values.bounds(figure, meaning)
    before = values.bounds(old.figure, meaning, like=figure) if old else (None, None)
    revision, revision_certainty = by_numbers(now, before), 1.0
    if revision is None:
        revision, revision_certainty = _said_revision(speech, one, stated, choosers["revision"])
        is_of_loss = meaning.measure == "level" and max(bound for bound in now if bound is not None) < 0
        if is_of_loss and revising.SIZE_WORDS.search(figure.sentence.plain, 0, figure.what.start):
            revision = _OPPOSITES.get(revision, revision)
    scopes = naming.scope_options(speech, figure, meaning.name)
    return replace(
        _quote(one.target, figure.sentence, (old or one).figure.sentence),
        metric=meaning.metric,
        metric_text=meaning.name and naming.metric_words(speech, meaning.name),
        measure=meaning.measure,
        basis=values.basis(figure, meaning),
        scope=best(scopes, choosers["scope"]) if one.role == "part" else None,
        low=now[0],
        high=now[1],
        unit=figure.what.unit,
        certainty=round(one.certainty, 3),
        revision=revision,
        revision_certainty=round(revision_certainty, 3),
        prior_low=before[0],
        prior_high=before[1],
    )


def _said_revision(
    speech: Speech, one: Tag, stated: Sequence[Said[Statement]], choose: Chooser
) -> tuple[Revision | None, float]:
    if outright := revising.said_outright(speech, one.figure):
        return outright, 1
    by_features = choose([revising.revision_features(speech, one.figure, one.meaning, one.target, stated)])
    chances = blend(by_features, one.revisions, "revision")[1:]
    revision = REVISIONS[1 + chances.argmax()]
    return revision, min(float(chances.max()), revising.support(speech, one.figure, revision, stated))


def _replaced(figures: Sequence[Tag], olds: Sequence[Tag]) -> dict[int, Tag]:
    """Give each old figure to the new one that it is most like. The keys are indices of `figures`."""
    replaced: dict[int, Tag] = {}
    for old in olds:
        gaps = {
            index: gap for index, new in enumerate(figures) if (gap := _unlikeness(new, old)) and index not in replaced
        }
        if gaps:
            replaced[min(gaps, key=gaps.__getitem__)] = old
    return replaced


def _unlikeness(new: Tag, old: Tag) -> tuple[object, ...] | None:
    here, there = new.figure, old.figure
    sentences = abs(here.sentence.number - there.sentence.number)
    small, large = sorted(abs(figure.what.first + figure.what.last) for figure in (here, there))
    is_near = here.sentence.paragraph is there.sentence.paragraph and sentences <= _OLD_FIGURE_REACH
    is_alike = shape(here.what) == shape(there.what) and (
        large <= _OLD_FIGURE_RATIO * small or (here.what.unit == "percent" and large - small <= 20)
    )
    is_same_metric = new.meaning[1:] == old.meaning[1:]
    if not (is_near and is_alike and (is_same_metric or not sentences or old.meaning.metric is None)):
        return None
    return not is_same_metric, sentences, here.what.form != there.what.form, abs(here.first - there.first)


def _withdrawn(withdrawn: Sequence[Withdrawal], guided: Sequence[Guided]) -> Iterator[Guided]:
    rows: dict[tuple[object, ...], Guided] = {}
    for sentence, target, metric, words, _ in withdrawn:
        row = replace(
            _quote(target, sentence), metric=metric, metric_text=words, revision="withdrawn", revision_certainty=1
        )
        rows.setdefault(row.subject, row)
    is_dated = any(row.target_year for row in rows.values())
    given = {row.subject for row in guided}
    return (row for row in rows.values() if (row.target_year or not is_dated) and row.subject not in given)
