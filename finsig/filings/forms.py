"""The forms that finsig reads: how each is spelt, which items it has, and what each item is compared with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from finsig.errors import FinsigError
from finsig.filings.items import ITEMS, MDNA, RISK_FACTORS, Item


@dataclass(frozen=True)
class PriorRule:
    """The prior is the latest original report on `form` whose period ended at least `least` earlier."""

    wanted: str
    """What a message calls the prior."""
    form: str
    least: timedelta
    most_months: int
    """If that report's period ended earlier than this, a report is missing, and nothing is compared."""
    is_update: bool = False
    """The item only adds to the prior's, so what it leaves out has not been removed."""


@dataclass(frozen=True)
class Slot:
    """An item's place in a form."""

    item: Item
    place: str
    """The item's number in the form, after its part if the form has a number twice, as in "II-1"."""
    also_under: tuple[str, ...] = ()
    """The other numbers that its heading has had, in older or simpler variants of the form or by mistake."""
    followed_by: tuple[str, ...] = ()
    """The items that normally come next. If another does, a heading was missed, and the text may end before it."""
    is_universal: bool = False
    """Every report has the item, if only to say that it is omitted. Not to find it is a failure."""
    may_be_left_out: bool = False
    """A filer with nothing to report need not even give its heading."""
    prior: PriorRule | None = None
    """The item's own rule, if it does not follow the form's."""
    hints: Mapping[str, str] = field(default_factory=dict, compare=False)
    """A pattern for some of its numbers. Under such a number, any title with a match counts, even a misspelt one."""
    in_variants: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Its place in those variants of the form that number it otherwise."""

    def place_in(self, form: str | None) -> str:
        return next((place for name, place in self.in_variants.items() if (form or "").startswith(name)), self.place)

    @property
    def numbers(self) -> tuple[str, ...]:
        return self.place.rpartition("-")[2], *self.also_under


@dataclass(frozen=True, eq=False)
class Form:
    name: str
    variants: str
    """A pattern for the endings that name a variant of the form, such as the 405 of a 10-K405."""
    months: int
    """The length of the period that it reports on."""
    prior: PriorRule
    slots: Sequence[Slot]
    divider: str | None = None
    """A pattern for a line that ends an item as the next item's heading does."""

    @cached_property
    def slot_of(self) -> dict[str, Slot]:
        return {slot.item.number: slot for slot in self.slots}

    @cached_property
    def spelling(self) -> re.Pattern[str]:
        stem = "[-_ ]?".join(self.name.split("-"))
        return re.compile(rf"{stem}[-_ ]?({self.variants})?(?:[-_/ ]*(A))?\d*", re.I)

    @property
    def prior_rules(self) -> set[PriorRule]:
        return {slot.prior or self.prior for slot in self.slots}


_MDNA_HINTS = {"6": r"discus|plans?\s+of\s+op", "7": r"discus|analys|of\s+operation|financial\s+(?:condition|review)"}
_RISK_HINTS = {"1A": r"risk|factors"}
ANNUAL = Form(
    "10-K",
    variants="SB40|SB|T405|405|T",
    months=12,
    prior=PriorRule("earlier report", "10-K", least=timedelta(days=1), most_months=15),
    slots=[
        Slot(ITEMS["1"], "1"),
        Slot(RISK_FACTORS, "1A", also_under=("1", "1B"), followed_by=("1B", "1C", "2"), hints=_RISK_HINTS),
        Slot(ITEMS["1B"], "1B", also_under=("1A",)),
        Slot(ITEMS["1C"], "1C", also_under=("1B",)),
        Slot(ITEMS["2"], "2"),
        Slot(ITEMS["3"], "3", followed_by=("4",)),
        Slot(ITEMS["4"], "4", followed_by=("5",)),
        Slot(ITEMS["5"], "5"),
        Slot(ITEMS["6"], "6"),
        Slot(
            MDNA,
            "7",
            also_under=("6", "8"),
            followed_by=("7A", "8"),
            is_universal=True,
            hints=_MDNA_HINTS,
            in_variants={"10-KSB": "6"},
        ),
        Slot(ITEMS["7A"], "7A", also_under=("7", "8"), followed_by=("8",)),
        Slot(ITEMS["8"], "8", also_under=("7",)),
        Slot(ITEMS["9"], "9", also_under=("8",)),
        Slot(ITEMS["9A"], "9A", also_under=("8A", "9", "14", "15")),
        Slot(ITEMS["9B"], "9B", also_under=("8B", "9")),
        Slot(ITEMS["9C"], "9C"),
        Slot(ITEMS["10"], "10", also_under=("9",)),
        Slot(ITEMS["11"], "11", also_under=("10",)),
        Slot(ITEMS["12"], "12", also_under=("11",)),
        Slot(ITEMS["13"], "13", also_under=("12",)),
        Slot(ITEMS["14"], "14", also_under=("15", "16")),
        Slot(ITEMS["15"], "15", also_under=("13", "14", "16")),
        Slot(ITEMS["16"], "16"),
    ],
)
# The same quarter of last year, give or take a 53rd week or a year end that moved by a month.
_SAME_QUARTER = PriorRule("10-Q from an earlier year", "10-Q", least=timedelta(days=320), most_months=13)
QUARTERLY = Form(
    "10-Q",
    variants="SB|T",
    months=3,
    prior=_SAME_QUARTER,
    slots=[
        Slot(
            MDNA,
            "I-2",
            also_under=("1", "3", "6", "7"),
            followed_by=("7A", "9A"),
            is_universal=True,
            hints=_MDNA_HINTS | {"2": r"discus|(?:plans?|results)\s+of\s+op"},
        ),
        Slot(
            replace(RISK_FACTORS, vocabulary=None),
            "II-1A",
            also_under=("1", "2"),
            hints=_RISK_HINTS,
            may_be_left_out=True,
            prior=replace(ANNUAL.prior, wanted="earlier annual report", is_update=True),
        ),
        Slot(ITEMS["8"], "I-1"),
        Slot(ITEMS["7A"], "I-3", also_under=("2", "4", "7A")),
        Slot(ITEMS["9A"], "I-4", also_under=("3", "4T", "5")),
        Slot(ITEMS["3"], "II-1", also_under=("3",), may_be_left_out=True, prior=replace(_SAME_QUARTER, is_update=True)),
        Slot(ITEMS["5"], "II-2", may_be_left_out=True),
        Slot(ITEMS["II-3"], "II-3", may_be_left_out=True),
        Slot(ITEMS["4"], "II-4", may_be_left_out=True),
        Slot(ITEMS["9B"], "II-5", also_under=("3", "4"), may_be_left_out=True),
        Slot(ITEMS["15"], "II-6", also_under=("4", "5")),
    ],
    divider=r"part\s+(?:ii|2)\b[\s.:,–—-]{0,20}other\s+information|items\s+\d(?:,|\s+(?:and|through))\s[^\n]{0,80}(?:applicable|omitted)[^\n]*",
)
FORMS = {form.name: form for form in (ANNUAL, QUARTERLY)}
UNIVERSAL_ITEMS = {slot.item.number for form in FORMS.values() for slot in form.slots if slot.is_universal}
ANNUAL_MDNA = f"item = '{MDNA.number}' AND coalesce(form, '{ANNUAL.name}') LIKE '{ANNUAL.name}%'"
"""The condition in SQL for the rows of an annual report's MD&A."""
ANY_NAME = f"(?:{'|'.join(FORMS)})"
"""A pattern for the name of any form."""
ALL = "all"


def form_name(spelling: str) -> str:
    """Spell a declared form as EDGAR does today ("10k405-a" is "10-K405/A"), and any other form in upper case."""
    spelling = re.sub(r"\s*[–—‑-]\s*", "-", spelling.strip())
    for form in FORMS.values():
        if match := form.spelling.fullmatch(spelling):
            return f"{form.name}{match[1] or ''}{'/A' if match[2] else ''}".upper()
    return spelling.upper()


def declared_form(name: str) -> Form | None:
    """The form of which `name` is a spelling, a variant or an amendment."""
    return next((form for form in FORMS.values() if form.spelling.fullmatch(name)), None)


def form_of(name: str | None) -> Form:
    """The form of a report that was read. A report that names none is taken to be an annual report."""
    return declared_form(name or "") or ANNUAL


def is_among(name: str, forms: Sequence[str]) -> bool:
    form = declared_form(name)
    return form is not None and form.name in forms


def is_amendment(name: str | None) -> bool:
    return name is not None and name.endswith("/A")


def chosen_forms(given: Sequence[str]) -> tuple[str, ...]:
    names = {name for one in given for name in (FORMS if one.lower() == ALL else [form_name(one)])}
    if not names or not names <= FORMS.keys():
        raise FinsigError(f"forms cannot be {','.join(given)!r}: give one or more of {', '.join(FORMS)}")
    return tuple(sorted(names))


def chosen_items(given: Sequence[str]) -> tuple[str, ...]:
    """The items that a user names by their numbers in a 10-K, by their places in another form, or as `all`."""
    places = {slot.place: slot.item.number for form in FORMS.values() for slot in form.slots}
    known = places | {number: number for number in ITEMS}
    names = {name for one in given for name in (ITEMS if one.lower() == ALL else [one.upper()])}
    if not names or not names <= known.keys():
        raise FinsigError(f"items cannot be {','.join(given)!r}: give `all`, or one or more of {', '.join(ITEMS)}")
    return tuple(sorted({known[name] for name in names}))
