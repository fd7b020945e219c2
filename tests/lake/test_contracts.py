from pathlib import Path
from typing import get_args

from finsig import vocabulary
from finsig.lake.contracts import generated
from finsig.settings import Settings

ROOT = Path(__file__).parents[2]


def test_the_published_contracts_match_the_declarations():
    outdated = [path for path, content in generated().items() if (ROOT / path).read_text("utf-8") != content]
    assert outdated == [], "run `make contracts`"


def test_every_value_of_a_column_is_explained():
    for column, meanings in vocabulary.MEANINGS.items():
        assert tuple(meanings) == get_args(getattr(vocabulary, "Kind" if column == "change" else column.title()))


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in page] == []
