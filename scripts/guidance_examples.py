"""Turn labelled calls into examples for the choosers and for the encoder."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from guidance_networks import UNKNOWN, Example, Reading

from finsig.calls.guidance import naming, revising
from finsig.calls.guidance.answers import OUTPUTS, REVISIONS, ROLES
from finsig.calls.guidance.attaching import Meaning, metric_options
from finsig.calls.guidance.chooser import Chooser
from finsig.calls.guidance.dating import Earlier, Target, period_options, relation
from finsig.calls.guidance.encoder import passages
from finsig.calls.guidance.guided import UNNAMED
from finsig.calls.guidance.screening import candidates
from finsig.calls.guidance.speech import Said, Speech
from finsig.calls.guidance.tagging import screened
from finsig.text.ranges import Figure

Label = Mapping[str, Any]
_WORTH_LEARNING = 0.01
"""The screen has been fitted on these calls, so it lets fewer mistakes through than it will on others."""


class LabelledCall:
    def __init__(self, speech: Speech, labels: Sequence[Label]) -> None:
        self.speech = speech
        self.labelled = sorted(
            ((figure, label) for label in labels if (figure := self._figure_of(label))), key=lambda pair: pair[0].first
        )
        self._label_of = {id(figure): label for figure, label in self.labelled}

    def _figure_of(self, label: Label) -> Said[Figure] | None:
        """The figure that shares most with the labelled words, and has least beside them."""

        def fit(figure: Said[Figure]) -> tuple[int, int]:
            return _shared(figure, label["paragraph_id"], label["figure"]), figure.what.start - figure.what.end

        best = max(self.speech.figures, key=fit, default=None)
        return best if best and fit(best)[0] > 0 else None

    def examples(self) -> Iterator[tuple[str, Example]]:
        """Yield examples, each with the name of its chooser."""
        speech, guided = self.speech, list[Earlier]()
        for figure, features in candidates(speech):
            role = self._label_of.get(id(figure), {}).get("role", "none")
            yield "role", Example([features], [option == role for option in ROLES])
        stated = list(revising.statements(speech))
        for figure, label in self.labelled:
            meanings, described = zip(*metric_options(speech, figure), strict=True)
            right = _right_meanings(meanings, label)
            yield "metric", Example(described, right)
            if label["role"] == "old":
                continue
            meaning, target = meanings[right.index(True) if any(right) else 0], _target(label)
            periods = dict(period_options(speech, figure, meaning, guided))
            wanted = target if target in periods else None
            guided.append(Earlier(figure, meaning, target))
            yield "period", Example(list(periods.values()), [option == wanted for option in periods])
            said = revising.revision_features(speech, figure, meaning, target, stated)
            yield "revision", Example([said], [option == label["revision"] for option in REVISIONS])
            if label["role"] == "part":
                scopes = dict(naming.scope_options(speech, figure, meaning.name))
                yield "scope", Example(list(scopes.values()), _right_scopes(list(scopes), label["scope"]))

    def readings(self, screen: Chooser) -> Iterator[Reading]:
        worthy = {figure.sentence for figure, _ in (*screened(self.speech, screen, _WORTH_LEARNING), *self.labelled)}
        figures = [figure for figure, _ in candidates(self.speech) if figure.sentence in worthy]
        for ids, marks, spots in passages(self.speech, figures):
            yield Reading(ids, marks, list(spots.values()), [self._answers(figures[index]) for index in spots])

    def _answers(self, figure: Said[Figure]) -> list[int]:
        right: dict[str, object] = {"role": "none"}
        if label := self._label_of.get(id(figure)):
            right = {"role": label["role"], "meaning": (label["metric"], label["measure"])}
            if label["role"] != "old":
                right |= {"period": relation(self.speech, _target(label)), "revision": label["revision"]}
        return [
            options.index(right[name]) if right.get(name, UNKNOWN) in options else UNKNOWN
            for name, options in OUTPUTS.items()
        ]


def _shared(said: Said, paragraph_id: int, span: Sequence[int]) -> int:
    """How many characters something that is said shares with a span of a paragraph."""
    if said.sentence.paragraph["paragraph_id"] != paragraph_id:
        return 0
    return max(
        0, min(span[1], said.sentence.start + said.what.end) - max(span[0], said.sentence.start + said.what.start)
    )


def _target(label: Label) -> Target | None:
    return label["target_year"] and Target(label["target_year"], label["target_quarter"])


def _right_meanings(meanings: Sequence[Meaning], label: Label) -> list[bool]:
    """Prefer the name that the label points at, then any name of a listed metric, and then no name."""
    meant = [(one.metric, one.measure) == (label["metric"], label["measure"]) for one in meanings]
    pointed = [
        bool(is_meant and one.name and any(_shared(one.name, label["paragraph_id"], span) for span in label["names"]))
        for is_meant, one in zip(meant, meanings, strict=True)
    ]
    if any(pointed):
        return pointed
    if any(meant) and label["metric"] != "other":
        return meant
    return [one.name is None and one.measure == label["measure"] for one in meanings]


def _right_scopes(options: Sequence[str], scope: str) -> list[bool]:
    """The options that have the largest share of their words in common with the label."""
    wanted = set(scope.lower().split())
    shares = [len(wanted & words) / len(wanted | words) for words in ({*option.lower().split()} for option in options)]
    return [
        share == max(shares) if any(shares) else option == UNNAMED
        for share, option in zip(shares, options, strict=True)
    ]
