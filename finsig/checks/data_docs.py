"""The kept results of checks as Great Expectations' Data Docs.

The library's pages load scripts and a tracking image from other hosts, and print values unescaped. So the values are
escaped first, and the pages are stripped to their content.
"""

import html
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from great_expectations.core.expectation_validation_result import ExpectationSuiteValidationResultSchema
from great_expectations.core.run_identifier import RunIdentifier
from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaPageView
from selectolax.lexbor import LexborHTMLParser

from finsig.checks import check_log
from finsig.checks.check_log import Checked
from finsig.config.places import Place
from finsig.lake.lake import Lake

_SITE = f"{check_log.FOLDER}/data_docs"
_RECENT_PROBLEMS = 10
_PAGE = """<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>:root {{ color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }}
body {{ margin: 2rem auto; max-width: 70rem }}
table {{ border-collapse: collapse }}
td, th {{ border-bottom: 1px solid #8885; padding: .3rem .8rem; text-align: left }}
.fa-check-circle::before {{ content: "✓ passed" }} .fa-times::before {{ content: "✗ failed"; font-weight: bold }}
i {{ font-style: normal }} hr {{ border: 0 }}</style><h1>{title}</h1>{body}</html>"""


def publish(lake: Lake) -> Place:
    """Write a page for the last check of each table and year, and for recent problems. Gives the place of the index."""
    lake = lake.for_writing()
    checks, problems = check_log.history(lake), Counter[str]()
    current, shown = set(check_log.latest(checks).values()), []
    for check in checks:
        problems[check.table] += check.verdict != "passed"
        if check in current or (check.verdict != "passed" and problems[check.table] <= _RECENT_PROBLEMS):
            shown.append(check)
    held = set(lake.store.keys(f"{_SITE}/*/*.html"))
    for check in shown:
        if (key := f"{_SITE}/{_page_name(check)}") not in held:
            lake.store.write(key, _page(check, check.read(lake)).encode())
    lake.store.write(f"{_SITE}/index.html", _index(lake, shown).encode())
    for key in held - {f"{_SITE}/{_page_name(check)}" for check in shown}:
        lake.store.delete(key)
    return lake.store.root / _SITE / "index.html"


def _page_name(check: Checked) -> str:
    return f"{check.table}/{PurePosixPath(check.key).stem}.html"


def _index(lake: Lake, checks: Sequence[Checked]) -> str:
    rows = [
        f'<tr><td><a href="{_page_name(check)}">{check.table}</a><td>{", ".join(map(str, check.years))}'
        f"<td>{check.at:%Y-%m-%d %H:%M}<td>{check.verdict}"
        f"<td>{_problems(check.read(lake)) if check.verdict != 'passed' else ''}"
        for check in sorted(checks, key=lambda check: (check.verdict == "passed", check.table, check.years))
    ]
    body = f"<table><tr><th>Table<th>Years<th>Checked at (UTC)<th>Outcome<th>Problems{''.join(rows)}</table>"
    return _PAGE.format(title="finsig Data Docs", body=body)


def _problems(kept: dict[str, Any]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in kept["problems"])


def _page(check: Checked, kept: dict[str, Any]) -> str:
    body = '<p><a href="../index.html">All checks</a></p>' + _problems(kept)
    for stored in kept["results"]:
        escaped = [rule | {"result": _escaped(rule["result"])} for rule in stored["results"]]
        result = ExpectationSuiteValidationResultSchema().load(stored | {"results": escaped})
        result.meta["run_id"] = RunIdentifier(check.table, check.at)
        page = LexborHTMLParser(DefaultJinjaPageView().render(ValidationResultsPageRenderer().render(result)))
        page.strip_tags(["script", "img", "link", "iframe", "button"], recursive=True)
        body += "".join(section.html or "" for section in page.css(".ge-section"))
    return _PAGE.format(title=f"{check.table}: {check.verdict}", body=body)


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _escaped(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    return html.escape(value).replace("$", "&#36;") if isinstance(value, str) else value
