from pathlib import Path
from typing import get_args

import pytest

from finsig.calls import vocabulary as of_calls
from finsig.contracts import generated
from finsig.filings import vocabulary as of_filings

ROOT = Path(__file__).parents[1]


def test_the_published_contracts_match_the_declarations():
    outdated = [path for path, content in generated().items() if (ROOT / path).read_text("utf-8") != content]
    assert outdated == [], "run `make contracts`"


@pytest.mark.parametrize("vocabulary", [of_filings, of_calls])
def test_every_value_of_a_column_is_explained(vocabulary):
    for column, meanings in vocabulary.MEANINGS.items():
        name = {"change": "Kind", "kind": "StoryKind"}.get(column, column.title().replace("_", ""))
        assert tuple(meanings) == get_args(getattr(vocabulary, name))
