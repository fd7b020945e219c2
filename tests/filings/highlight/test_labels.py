import pytest

from finsig.errors import FinsigError
from finsig.filings.highlight.labels import read_labels
from tests.corpus import write_lines

LINE = {"id": "77_a", "type": 2, "wordsA": ["Sales", "rose"], "wordsB": ["Sales", "fell"], "keywordsB": ["fell"]}
CSV = [
    "pairID,gold_label,Sentence1,Sentence2,Sentence2_marked_1,Sentence2_Highlighted_1",
    '1,contradiction,"A man, smiling, rows.",A girl swims.,A *girl* *swims.*,0',
    "2,neutral,A man rows.,A man races.,A man *races.*,2",
]


@pytest.mark.parametrize(
    ("more", "labels"),
    [({}, [0, 1]), ({"probs": [-1, 0, 0, -1, 0.25, 0.75, -1]}, [0.25, 0.75]), ({"labels": [-100, -100, 0, 1]}, [0, 1])],
)
def test_labels_come_from_agreement_or_else_from_the_keywords(tmp_path, more, labels):
    (pair,) = read_labels(write_lines(tmp_path / "a.jsonl", [LINE | more]))
    assert (pair.labels.tolist(), pair.company, pair.relation) == (labels, "77", "revised")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"keywordsB": "fell"}, "keywordsB must be a list"),
        ({"keywordsB": ["sank"]}, "'sank' is not in wordsB"),
        ({"probs": [0, 1, 0]}, "probs must have 7 numbers"),
        ({"probs": [0, 7]}, "from 0 to 1"),
        ({"wordsB": []}, "wordsB is empty"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, fault, cause):
    with pytest.raises(FinsigError, match=f"line 2: .*{cause}"):
        read_labels(write_lines(tmp_path / "a.jsonl", [LINE, LINE | fault]))


@pytest.mark.parametrize(("encoding", "separator", "title"), [("utf-8", ",", ""), ("utf-16", "\t", "e-SNLI\r\n\r\n")])
def test_esnlis_csv_gives_its_contradictions_with_their_starred_words(tmp_path, encoding, separator, title):
    text = "\r\n".join(CSV).replace(", ", "\0").replace(",", separator).replace("\0", ", ")
    (tmp_path / "a.csv").write_bytes((title + text).encode(encoding))
    (pair,) = read_labels(tmp_path / "a.csv")
    assert pair.pair == (["A", "man", ",", "smiling", ",", "rows", "."], ["A", "girl", "swims", "."])
    assert (pair.keywords, pair.labels.tolist()) == (["girl", "swims"], [0, 1, 1, 0])


def test_another_csv_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("name,age\nAda,3\n")
    with pytest.raises(FinsigError, match="gold_label"):
        read_labels(tmp_path / "a.csv")
