"""What the engine needs to know about a kind of document, such as filings or calls."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from finsig.checks.drift import Measure
from finsig.config.group import Group
from finsig.engine.opening import Reader
from finsig.engine.sources import Source
from finsig.errors import Unwanted
from finsig.lake.lake import Lake
from finsig.lake.remembered import Choices, Pin
from finsig.lake.schema import Row, Table


class Copy(Protocol):
    """One file's account of a unit. Several files may hold the same filing or call."""

    @property
    def address(self) -> str: ...

    @property
    def document(self) -> int: ...

    @property
    def source_name(self) -> str: ...


class Unit(Hashable, Protocol):
    """What is built, checked and replaced as one: a section of a filing, or a call."""

    @property
    def key(self) -> str: ...

    @property
    def year(self) -> int: ...

    @property
    def owner(self) -> object:
        """The company, which decides the bucket."""

    @property
    def columns(self) -> Row:
        """The values that identify the unit in each of its rows."""

    @property
    def priors(self) -> Sequence["Unit"]:
        """The company's earlier units that this one is built from."""

    @property
    def copy(self) -> Copy:
        """The copy that its text comes from."""

    @property
    def copies(self) -> Sequence[Copy]: ...

    @property
    def failure(self) -> str | None:
        """Why the unit could not be read."""


Owners = Collection[str] | None
"""Some owners, each as text, or None for all."""
EVERYONE = "*"
U = TypeVar("U", bound=Unit)
R = TypeVar("R")
"""A subject's resources: the models, lexicons and thresholds that its stages use."""


@dataclass(frozen=True)
class Request:
    """What a run wants of the files."""

    items: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    """The kinds of document, such as forms, if the subject has several."""


@dataclass(frozen=True)
class Cataloguer:
    """How files become the rows of a catalogue."""

    table: Table
    version: int
    """Raise it when the same file gives other rows. Every file that is still within reach is then read again."""
    skip_reason: Callable[[Source, Request, range | None], str | None]
    """Why a file need not be opened, going by its name."""
    read: Callable[[Source, Request, Reader], Iterable[Sequence[Row] | Unwanted]]
    """For each document in a file, a row for each item, with its `year` and `owner`, or why it is skipped."""
    unread: Callable[[Source, Sequence[str], str], Sequence[Row]]
    """The rows for a file that could not be read, given the reason."""
    without_text: Row
    """The values that take the text out of a row."""
    identity: tuple[str, ...]
    """The columns by which a document is known again when its file has changed. The first is its owner."""
    content: str
    """The column with the text."""
    has_failed: Callable[[str, str], bool]
    """Whether an item with this status counts towards the failure rate."""
    recognise: Callable[..., tuple[object, ...]] = lambda *values: values
    """Takes the values of `identity`, and gives those of them that count for this document."""
    is_cut_short: Callable[[Row, Row], bool] | None = None
    """Whether a row holds only the start of an earlier row. Needed where a file does not show that it is cut off."""
    likely_place: Callable[[Source], tuple[int, object]] = lambda _: (0, None)
    """The year and the owner that a file's name suggests. Files are read in the order of their partitions."""
    kind_column: str | None = None
    kind_of: Callable[[str | None], str | None] = lambda _: None
    """Gives the kind of a document, as a request names it, from its value in `kind_column`."""
    is_wanted_now: Callable[[str, Request], bool] = lambda *_: False
    """Whether a document that was skipped for this reason is one that the request asks for."""


@dataclass(frozen=True, eq=False)
class Subject(Generic[U, R]):
    name: str
    step: str
    """The step of the pipeline that reads the files."""
    raw: tuple[str, ...]
    """The folders of the lake that files are fetched into."""
    cataloguer: Cataloguer
    units: Callable[[Lake, int, Owners], Sequence[U]]
    """The units that one bucket of the catalogue amounts to, or those of some owners in it."""
    settings: type[Group]
    pins: Mapping[str, Pin]
    resources: Callable[[Choices], R]
    request: Callable[[R], Request]
    measures: Sequence[Measure] = ()
    """What is watched for drift from year to year."""
    owner_in_key: Callable[[str], str] | None = None
    """If a unit's key names its owner, a change is planned for that owner alone, and not for the whole bucket."""
    outside_facts: Callable[[R, Collection[str]], Mapping[str, str]] = lambda *_: {}
    """What stages with these settings read besides the catalogue and the settings' values, such as a model's name.

    Each fact is under the owner that it concerns, or under `EVERYONE`.
    """

    def choices(self, lake: Lake, given: Mapping[str, Any], reset: Sequence[str] = ()) -> Choices:
        return Choices(lake, self.settings, self.pins, given, reset)

    def resources_for(self, lake: Lake, settings: Group) -> R:
        """The resources under the given settings and the lake's, for a command that builds no table."""
        return self.resources(self.choices(lake, settings.given()))
