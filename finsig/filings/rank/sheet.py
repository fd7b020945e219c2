"""A sheet holds all that is known of a filing's signals before a model looks at them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from finsig.filings.compare.change import Change
from finsig.filings.compare.dates import Periods
from finsig.filings.compare.wording import Segments
from finsig.filings.rank import terms
from finsig.filings.rank.events import Candidates
from finsig.filings.rank.evidence import Evidence, Examiner
from finsig.filings.rank.features import Describer
from finsig.filings.rank.report import Report

Columns = dict[str, np.ndarray]
"""Features by name, each with a value for every signal, or for every pair of signals."""
SUBJECT_WIDTH = 2**14
_OPENING = 8


@dataclass(frozen=True)
class Sheet:
    """Every list and matrix has a row for each signal. A removed signal is described by last year's sentence."""

    changes: Sequence[Change]
    texts: list[str]
    places: np.ndarray
    """The place of each sentence in its own year's section."""
    is_removed: np.ndarray
    evidence: list[Evidence]
    features: Columns
    terms: sparse.csr_array
    subjects: sparse.csr_array
    openings: sparse.csr_array
    """The first words of each sentence, which often name a line of the accounts."""
    headings: sparse.csr_array
    figures: sparse.csr_array
    candidates: Candidates
    prior_candidates: Candidates
    """The events that any sentence of each year may state, changed or not."""

    @classmethod
    def of(cls, changes: Sequence[Change], segments: Segments, prior_segments: Segments, periods: Periods) -> "Sheet":
        now, before = Report(segments), Report(prior_segments)
        examiner = Examiner(changes, now, before, periods)
        describers = {
            now: Describer(now, before, examiner.fiscal_year),
            before: Describer(before, now, examiner.fiscal_year),
        }
        located = [
            (before, one.prior_segment_id or 0) if one.segment_id is None else (now, one.segment_id) for one in changes
        ]
        evidence = list(map(examiner.examine, changes))
        rows = list(zip(located, changes, evidence, strict=True))
        features = [describers[report].features(at, change, found) for (report, at), change, found in rows]
        return cls(
            changes=changes,
            texts=[report.readings[at].text for report, at in located],
            places=np.array([at for _, at in located]),
            is_removed=np.array([report is before for report, _ in located]),
            evidence=evidence,
            features={name: np.array([row[name] for row in features], np.float32) for name in features[0]},
            terms=terms.matrix([describers[report].terms(at, change, found) for (report, at), change, found in rows]),
            subjects=terms.matrix([report.subjects[at] for report, at in located], SUBJECT_WIDTH),
            openings=terms.matrix([report.readings[at].outline[:_OPENING] for report, at in located], SUBJECT_WIDTH),
            headings=terms.matrix([report.heading_readings[at].outline for report, at in located], SUBJECT_WIDTH),
            figures=terms.matrix([report.readings[at].figures for report, at in located], SUBJECT_WIDTH),
            candidates=now.candidates,
            prior_candidates=before.candidates,
        )

    def __len__(self) -> int:
        return len(self.changes)
