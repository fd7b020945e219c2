"""The words that name a metric, and which metrics they can stand for beside a given figure."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from finsig.calls.vocabulary import Measure, Metric
from finsig.text.ranges import Figure

_A_SHARE = r"(?:per|a)[- ](?:(?:fully|common|diluted|basic)[- ])*(?:share|unit)"
_NAMES = {
    "other": r"""(?:ebitda(?:re)?|cash[- ]flow|fcf|pre-?tax|net|interest|contribution|(?:in|de)cremental)\ margins?
        | (?:free\ )?cash\ (?:flow\ )?conversion | (?:net\ )?debt[- ]to[- ]\w+ | distributable\ cash\ flow
        | (?:net\ )?(?:interest|other|fee|investment|pension)\ income | net\ operating\ income
        | (?:comp(?:arable)?|identical|same[- ](?:store|restaurant))(?:[- ]store|\ restaurant)?\ sales
        | (?:weather[- ]normalized|closed|asset|property)\ sales
        | cost\ of\ (?:sales|revenues?|goods) | research\ and\ development(?:\ expenses?)?
        | (?:depreciation|depletion)(?:,?\ (?:and\ )?(?:depletion|amortization))*(?:\ expenses?)?
        | (?:selling,?\ )?(?:general\ )?and\ administrative(?:\ expenses?)?
        | return\ on\ (?:\w+\ ){0,3}(?:equity|capital|assets) | shares?\ (?:count|outstanding)
        | (?:interest|tax|pension|corporate|compensation|amortization|sg&a|g&a|r&d|o&m|restructuring)
          \ (?:expenses?|costs?)""",
    "ffo": r"a?ffo|funds\ from\ operations",
    "eps": rf"(?:a?d|no)?eps|(?:earnings|income|loss)[- ]{_A_SHARE}",
    "per share": _A_SHARE,
    "ebitda": r"ebitda(?:re|r|x)?|oibda",
    "gross_margin": r"gross\ (?:profit\ )?margins?(?:\ rate)?|gross\ profit",
    "operating_margin": r"(?:operating|op|ebita?|oi|aoi|segment)\ (?:income\ |profit\ )?margins?(?:\ rate)?",
    "operating_income": r"(?:operating|op|segment)\ (?:income|profits?|loss)|ebita?|(?:income|loss)\ from\ operations",
    "net_income": r"net\ (?:income|earnings|loss)",
    "operating_expenses": r"(?:operating|non-?interest)\ (?:expenses?|costs)|opex",
    "free_cash_flow": r"free[- ]cash(?:[- ]flows?)?|fcf",
    "operating_cash_flow": r"""operating\ cash(?:\ flows?)?
        | cash\ (?:flows?\ )?(?:from|(?:provided|generated)\ (?:by|from))
          \ (?:continuing\ )?operat(?:ions|ing\ activities)""",
    "capex": r"""cap[- ]?ex
        | cap(?:ital)?[- ](?:expenditures?|spend(?:ing)?|investments?|budget|plans?|programs?|outlays?|additions)""",
    "tax_rate": r"tax\ rates?|effective\ (?:income\ )?(?:rate|tax(?:\ rates?)?)|etr",
    "revenue": r"revenues?|sales|top[- ]line",
    "growth": r"growth|organic(?:ally)?",
    "earnings": r"earnings(?!\ (?:call|release|press))|bottom[- ]line|profit|loss",
    "margin": r"margins?",
    "rate": r"rates?",
    "expenses": r"expenses?|costs?",
    "cash flow": r"cash\ (?:flows?|generation)",
    "spending": r"capital|spend(?:ing)?|invest(?:ments?|ing)?|budget",
    "further": r"""sg&a|g&a|r&d|rd&e|o&m|dd?&a|a&p|noi|nim|nii|arr|c?rpo|roe|roic|revpar|casm|loe|dcf|comps?
        | amortization|interest|taxes|production|volumes?|shipments|deliveries|closings|capacity|occupancy|billings
        | bookings|backlog|orders|leverage|ratio|dividends?|distributions?|(?:re)?purchases?|buybacks?|shares
        | inflation|pricing|prices?|loans?|deposits|premiums?|debt|equity|inventory|compensation|charges?|payments
        | savings|stores|units|subscribers|yields?|income|cash|marketing|advertising""",
}
"""Of two names that begin at one place, the one listed first counts."""
_NAMED = re.compile(r"(?<![\w&])(?:" + "|".join(f"({pattern})" for pattern in _NAMES.values()) + r")(?![\w&])", re.X)
_KINDS = list(_NAMES)

_MEANINGS: dict[str, tuple[Metric, ...]] = {
    **{metric: (metric,) for metric in get_args(Metric)},
    "per share": ("eps", "ffo"),
    "net_income": ("net_income", "eps"),
    "operating_income": ("operating_income", "operating_margin", "eps"),
    "growth": ("revenue",),
    "earnings": ("eps", "net_income"),
    "margin": ("operating_margin", "gross_margin"),
    "rate": ("tax_rate",),
    "expenses": ("operating_expenses",),
    "cash flow": ("free_cash_flow", "operating_cash_flow"),
    "spending": ("capex",),
    "further": (),
    "other": (),
}
"""What a name may mean beside `other`."""
_RATES = ("gross_margin", "operating_margin", "tax_rate")
PER_SHARE = ("eps", "ffo")
_LARGEST_PER_SHARE = 1000


class MetricName(NamedTuple):
    start: int
    end: int
    kind: str


def names(plain: str) -> Iterator[MetricName]:
    """Find the names of metrics in a text in lower case."""
    return (MetricName(*match.span(), _KINDS[(match.lastindex or 0) - 1]) for match in _NAMED.finditer(plain))


def shape(figure: Figure) -> str:
    if figure.unit == "percent":
        return "percent"
    if figure.scale > 1 or abs(figure.last) >= _LARGEST_PER_SHARE:
        return "large"
    # A bare whole number is a count, or has lost its decimal point.
    return "small" if figure.unit or figure.last % 1 or figure.first % 1 else "count"


def meanings(kind: str, figure_shape: str) -> list[tuple[Metric, Measure]]:
    """What a figure of this shape can measure, if a name of this kind goes with it."""
    metrics = _MEANINGS[kind]
    if figure_shape == "percent":
        measured: list[tuple[Metric, Measure]] = [(one, "level" if one in _RATES else "growth") for one in metrics]
        return [*measured, ("other", "level"), ("other", "growth")]
    fitting = [
        one for one in metrics if one not in _RATES and figure_shape == ("small" if one in PER_SHARE else "large")
    ]
    return [(one, "level") for one in (*fitting, "other")]
