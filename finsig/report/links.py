"""A page links to another only if that is in its folder, whichever of the two was written first."""

import html
import re
from collections.abc import Collection

_LINK = re.compile(r'<a data-page="(([^"#]+)[^"]*)"(?: href="[^"]*")?')


def linked(page: str, neighbours: Collection[str]) -> str:
    """The templates write `<a data-page="…">`. A filing's words cannot look so, since their `<` is escaped."""
    return _LINK.sub(
        lambda link: f'<a data-page="{link[1]}"' + f' href="{link[1]}"' * (html.unescape(link[2]) in neighbours), page
    )
