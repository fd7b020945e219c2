"""What the commands print about models."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from finsig.cli.terminal import print_table
from finsig.lake.lake import Lake
from finsig.lake.registry import BUILT_IN, Registry
from finsig.lake.remembered import Attachment

if TYPE_CHECKING:
    from finsig.calls.planning.training.judging import ClaimResult
    from finsig.filings.highlight.metrics import Estimate, HighlightResult
    from finsig.filings.highlight.training.judging import Evaluation


def _estimate(estimate: "Estimate", is_lead: bool) -> str:
    if is_lead:
        return f"{estimate.mean:+.4f} [{estimate.low:+.3f}, {estimate.high:+.3f}] p={estimate.p:.3f}"
    return f"{estimate.mean:.4f} [{estimate.low:.3f}, {estimate.high:.3f}]"


def show_results(results: Mapping[str, "HighlightResult"], is_lead: bool = False) -> None:
    rows = [
        (relation, result.pairs, _estimate(result.r_precision, is_lead), _estimate(result.pcc, is_lead))
        for relation, result in results.items()
    ]
    print_table(["relation", "pairs", "R-precision", "PCC"], rows)


def show_evaluation(evaluation: "Evaluation", name: str, rival: str | None) -> None:
    print(name)
    if evaluation.left_out:
        print(f"{evaluation.left_out:,} pairs are left out: a model was fitted on their companies.")
    show_results(evaluation.results)
    marked, agreement = evaluation.calibration
    print(f"{marked:.0%} of words score 0.5 or more. Those near 0.5 were marked by {agreement:.0%} of readers.")
    if evaluation.lead:
        print(f"\nIts lead over {rival}, pair by pair")
        show_results(evaluation.lead, is_lead=True)


def show_boundaries(card: Mapping[str, Any]) -> None:
    print(f"Paragraph breaks found among {card['data']['test_gaps']:,} gaps of held-out companies:")
    scores = card["held_out_scores"]
    print_table(["method", *next(iter(scores.values()))], [(method, *row.values()) for method, row in scores.items()])


def show_claim_results(results: Sequence["ClaimResult"]) -> None:
    rows = [
        (result.given, result.method, name, split.claims, *(f"{score:.4f}" for score in split.scores.values()))
        for name in ("all", "term in premise", "term not in premise")
        for result in results
        if (split := result.splits.get(name))
    ]
    print_table(["given", "method", "held-out claims", "", *results[0].overall], rows)


def show_models(lake: Lake) -> None:
    rows = []
    for kind in ("ranker", "highlighter", "segmenter", "planner", "writer"):
        registry = Registry(lake, kind)
        current = registry.current()
        if kind in ("ranker", "highlighter", "planner"):
            rows.append((kind, BUILT_IN, "current" * (current == BUILT_IN), "", "", ""))
        if isinstance(current, Attachment):
            rows.append((kind, str(current), "current", "", "", ""))
        for version in registry.versions():
            card, state = registry.card(version), "current" * (version == current)
            encoder = card["recipe"]["encoder"] if "recipe" in card else ""
            rows.append((kind, version, state, encoder, card["trained_through"], card["trained_at"]))
    print_table(["kind", "version", "", "encoder", "trained through", "trained at"], rows)
