"""Fill the templates. A page is one file, which may load nothing and run only its own script."""

import base64
import hashlib
import json
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from finsig.report import guidance, wording

STAMP = '<meta name="generator" content="finsig">'
_ASSETS = Path(__file__).with_name("templates")


def _script(*names: str) -> tuple[Markup, str]:
    """The script, and the hash by which the page allows it."""
    script = "".join((_ASSETS / f"{name}.js").read_text("utf-8") for name in names)
    return Markup(script), base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _as_data(value: object) -> Markup:
    """JSON for a script element. Without a `<`, no text in it can close the element."""
    return Markup(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("finsig.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = Markup((_ASSETS / "report.css").read_text("utf-8"))
    templates.globals |= {"script_of": cache(_script), "style": style, "stamp": Markup(STAMP)}
    templates.globals |= {"wording": wording, "guidance": guidance}
    templates.filters |= {"data": _as_data, "share": lambda value: "–" if value is None else f"{value:.0%}"}
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)
