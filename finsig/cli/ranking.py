"""The commands that train, evaluate and promote rankers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from finsig.cli import modelling, options
from finsig.errors import NoLabels

if TYPE_CHECKING:
    from finsig.config.places import Place
    from finsig.filings.rank.training.run import Evaluation, Labels
    from finsig.lake.lake import Lake

_LABELS = Option(metavar="FILE", help="Filings with their stories, as JSON Lines.")


def train_ranker(
    labels: Annotated[Path, _LABELS],
    lake: options.Lake = None,
    name: options.Name = None,
    out: options.Out = None,
    config: options.Config = None,
) -> None:
    """Fit the built-in ranker to your own judgement of filings that are in the lake."""
    from finsig.config.settings import load
    from finsig.filings.rank.training.run import train
    from finsig.lake.lake import Lake

    settings = load(config, lake=lake)
    labelled = _read(labels, Lake.open(settings.storage.lake))
    destination = modelling.destination(settings, "ranker", out)
    version, count = train(labelled, destination, name)
    print(f"{version}: fitted on {count:,} filings, with {len(labelled.examples) - count:,} held out.")
    print(f"The model is in {destination.deliver(version)}")
    print(f"`finsig promote ranker {version}` puts it to use.")


def evaluate_ranker(
    labels: Annotated[Path, _LABELS],
    model: Annotated[str | None, Option(help="A path, a version or `builtin`. Default: current.")] = None,
    against: Annotated[str | None, Option(help="Another, to compare with.")] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """How much of the labelled news the top ten tell, on the filings that no ranker in question was fitted on."""
    from finsig.config.settings import load
    from finsig.lake.lake import Lake

    settings = load(config, lake=lake, ranker=model)
    _compare([settings.filings.ranker, *filter(None, [against])], labels, Lake.open(settings.storage.lake))


def promote_ranker(
    version: options.Version,
    labels: Annotated[Path | None, _LABELS] = None,
    force: options.Force = False,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Promote a ranker if it beats the current one on labelled filings that neither was fitted on."""
    from finsig import promoting
    from finsig.config.settings import load
    from finsig.lake.lake import Lake

    opened = Lake.open(load(config, lake=lake).storage.lake)
    if not force:
        if labels is None:
            raise NoLabels("give --labels to compare it with the current ranker, or --force to promote it anyway")
        if not _compare([version, None], labels, opened).first_wins:
            print(f"{version} does not beat the current ranker, which stays.")
            return
    print(promoting.promote(opened, "ranker", version, is_scheduled=False))


def _read(path: Path, lake: "Lake") -> "Labels":
    from finsig.filings.rank.training.run import Labels

    labels = Labels.read(path, lake)
    if labels.missing:
        print(f"The lake lacks the sentences of {len(labels.missing):,} labelled filings, such as {labels.missing[0]}.")
    return labels


def _compare(names: "Sequence[Place | str | None]", path: Path, lake: "Lake") -> "Evaluation":
    from finsig.cli.terminal import print_table
    from finsig.filings.rank.loading import load_ranker
    from finsig.filings.rank.training.run import Evaluation
    from finsig.lake.registry import Registry

    rankers = [load_ranker(Registry(lake, "ranker").find(name)) for name in names]
    evaluation = Evaluation.of(rankers, _read(path, lake))
    print(f"{evaluation.filings:,} filings count. A ranker was fitted on {evaluation.left_out:,} others.")
    columns = [*evaluation.figures, evaluation.baseline]
    rows = [(name, *("" if one[name] is None else f"{one[name]:.3f}" for one in columns)) for name in columns[0]]
    print_table(["", *(ranker.name for ranker in rankers), "$ or %, in page order"], rows)
    return evaluation
