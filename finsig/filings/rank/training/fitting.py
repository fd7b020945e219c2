"""Fit a whole model to labelled filings, or add a team's preferences to a fitted one."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold

from finsig.filings.compare.wording import read
from finsig.filings.rank import context, terms
from finsig.filings.rank.context import GRAVE, Topics
from finsig.filings.rank.events import Candidates
from finsig.filings.rank.model import Linear, Model, gravity_terms, kind_terms
from finsig.filings.rank.training.boosting import fit_trees
from finsig.filings.rank.training.examples import NO_STORY, Example
from finsig.filings.rank.trees import Trees
from finsig.filings.vocabulary import EVENTS, STORY_KINDS, Event

_RIDGE = Ridge(solver="sparse_cg", tol=1e-3)
_FOLDS = 5
_SHRINKAGES = (1, 4, 16, 64)


@dataclass(frozen=True)
class EventExamples:
    """Candidates for events, with the truth of each and the company whose sentence it is."""

    terms: sparse.csr_array
    events: np.ndarray
    truth: np.ndarray
    companies: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[tuple[int, str, Sequence[Event]]]) -> "EventExamples":
        """Each sentence comes with its company's CIK, or 0 if it is of none, and the events that it states."""
        found = Candidates.of([read(text) for _, text, _ in sentences])
        truth = [EVENTS[event] in sentences[at][2] for at, event in zip(found.sentences, found.events, strict=True)]
        return cls(
            found.terms, found.events, np.array(truth), np.array([cik for cik, *_ in sentences])[found.sentences]
        )

    def without(self, companies: set[int]) -> "EventExamples":
        kept = ~np.isin(self.companies, list(companies))
        return EventExamples(*(part[kept] for part in vars(self).values()))


def fit_model(examples: Sequence[Example], sentences: EventExamples) -> Model:
    """The trees learn from linear scores of companies that those scores were not fitted on, as in use."""
    companies = {example.label.cik for example in examples}
    topics, features = {}, {}
    for fold in range(_FOLDS):
        left_out = {cik for cik in companies if zlib.adler32(str(cik).encode()) % _FOLDS == fold}
        linear = _fit_linear([one for one in examples if one.label.cik not in left_out], sentences.without(left_out))
        for index in (index for index, one in enumerate(examples) if one.label.cik in left_out):
            topics[index] = linear.topics(examples[index].sheet)
            features[index] = linear.features(topics[index])
    examples = [examples[index] for index in topics]
    worth = fit_trees(list(features.values()), [one.worth for one in examples], count=250)
    scored = list(zip(examples, topics.values(), map(worth.predict, features.values()), strict=True))
    rated = [(gravity_terms(about, scores), one.label.gravity) for one, about, scores in scored if one.label.gravity]
    gravity = _ridge([row for row, _ in rated], [np.array([rating]) for _, rating in rated], alpha=1)
    keys = sorted(one.label.key for one in examples)
    return Model(_fit_linear(examples, sentences), worth, _fit_same_story(scored), gravity, keys)


def _fit_linear(examples: Sequence[Example], sentences: EventExamples) -> Linear:
    sheets = [example.sheet for example in examples]
    term_rarity, subject_rarity = _rarity([one.terms for one in sheets]), _rarity([one.subjects for one in sheets])
    heads = [np.column_stack([one.worth, one.belongs != NO_STORY, one.worth == 1]) for one in examples]
    wording = _ridge([terms.weighted(one.terms, term_rarity) for one in sheets], heads, alpha=3)
    kinds = [
        np.array([*(story.kind for story in one.label.stories), None])[one.belongs, None] == STORY_KINDS
        for one in examples
    ]
    rows = [kind_terms(one, subject_rarity)[kind.any(axis=1)] for one, kind in zip(sheets, kinds, strict=True)]
    kind_weights = _ridge(rows, [kind[kind.any(axis=1)] for kind in kinds], alpha=2)
    return Linear(term_rarity, subject_rarity, wording, kind_weights, _fit_events(sentences))


def _fit_events(sentences: EventExamples) -> np.ndarray:
    """The grave events are rare, so their sentences count for more. So do the invented ones, which are clear cases."""
    weights = np.where(GRAVE[sentences.events], np.where(sentences.truth, 3, 2), 1)
    weights *= np.where(sentences.companies == 0, np.where(sentences.truth, 6, 3), 1)
    model = LogisticRegression(C=10, fit_intercept=False, solver="liblinear", dual=True, tol=0.1, random_state=0)
    return model.fit(sentences.terms, sentences.truth, sample_weight=weights).coef_[0]


def _fit_same_story(scored: Sequence[tuple[Example, Topics, np.ndarray]]) -> Trees:
    tables, targets = [], []
    for example, topics, worth in scored:
        best = context.shortlist(worth)
        one, other = (example.tells[best][side] for side in np.triu_indices(len(best), 1))
        both_tell = (one != NO_STORY) & (other != NO_STORY)
        tables.append({name: values[both_tell] for name, values in context.pair_features(topics, best, worth).items()})
        targets.append((one == other)[both_tell])
    return fit_trees(tables, targets, count=120)


def with_preferences(model: Model, examples: Sequence[Example]) -> Model:
    """Fit the words of each signal to what the labels say beyond the model. Few labels change little.

    With several companies, cross-validation chooses how far the labels are trusted.
    """
    rows = [terms.weighted(one.sheet.terms, model.linear.term_rarity) for one in examples]
    surprises = [one.worth - model.worth_of(model.linear.topics(one.sheet)) for one in examples]
    companies = np.repeat([one.label.cik for one in examples], [len(one.sheet) for one in examples])
    alpha = _SHRINKAGES[0]
    if (count := len(set(companies))) > 1:
        search = GridSearchCV(_RIDGE, {"alpha": _SHRINKAGES}, cv=GroupKFold(min(3, count)), refit=False)
        alpha = search.fit(sparse.vstack(rows, "csr"), np.concatenate(surprises), groups=companies).best_params_[
            "alpha"
        ]
    fitted_on = sorted({*model.fitted_on, *(one.label.key for one in examples)})
    return replace(model, preferences=_ridge(rows, surprises, alpha), fitted_on=fitted_on)


def _rarity(tables: Sequence[sparse.csr_array]) -> np.ndarray:
    counts = np.bincount(np.concatenate([table.indices for table in tables]), minlength=tables[0].shape[1])
    return np.log((sum(table.shape[0] for table in tables) + 1) / (counts + 1))


def _ridge(rows: Sequence[sparse.csr_array], targets: Sequence[np.ndarray], alpha: float) -> np.ndarray:
    model = (
        clone(_RIDGE)
        .set_params(alpha=alpha)
        .fit(sparse.vstack(rows, "csr"), np.concatenate(targets).astype(np.float32))
    )
    return np.concatenate([model.coef_.T, [model.intercept_]])
