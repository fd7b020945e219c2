"""What the Python API gives for a brief, a digest or a search."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from finsig.lake.schema import Row
from finsig.report import formats
from finsig.report.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd


class Answer(list[Row]):
    """The list that `--format json` prints. Printed, it is the command's text."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        super().__init__(row for sheet in sheets for row in sheet.rows)
        self._sheets = sheets
        self.notes = [note for sheet in sheets for note in sheet.all_notes]

    def render(self, format: str = "text") -> str:
        """The answer as `text`, `markdown`, `html` or `json`."""
        return formats.render(self._sheets, format)

    def pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(self))

    def __str__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")
