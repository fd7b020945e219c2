import pytest

from finsig.calls.claims.terms import PAPER_TERMS, Lexicon, built_in, read_lexicon
from finsig.errors import FinsigError


def test_the_built_in_lexicon_finds_each_of_the_papers_terms():
    assert len(set(PAPER_TERMS)) == 50
    assert [built_in().terms(f"Our {term.upper()} grew.") for term in PAPER_TERMS] == [[term] for term in PAPER_TERMS]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Earnings before interest and taxes beat earnings.", ["earnings before interest and taxes", "earnings"]),
        ("Gross margins rose 50 basis points year over year.", ["gross margin", "basis point", "year-over-year"]),
        ("Free cash-flow, and inventories.", ["free cash flow", "inventory"]),
        ("We cut debt in order to add a wide range of orders.", ["debt", "order"]),
        ("We like this market. Share it, gross, margin.", ["market", "margin"]),
        ("Give me a sec to find the SEC's letter on R&D.", ["sec", "r&d"]),
        ("Supermarkets and marketers.", []),
    ],
)
def test_terms_are_matched_longest_first_and_in_any_form(text, terms):
    assert built_in().terms(text) == terms


def test_a_list_of_article_titles_gives_their_terms_and_no_seed_word():
    titles = [
        "Will",
        "What Is a Lease?",
        "Cap Rate Definition",
        "Information Technology (IT)",
        "Free Float (FF)",
        "401(k)",
    ]
    assert Lexicon(titles).terms("It will lease IT at a cap rate, ff or FF, to 401 or a 401(k).") == [
        "lease",
        "cap rate",
        "ff",
        "401(k)",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Revenue\r\n\r\nCafé margin\r\n".encode("utf-16")),
        ("a.csv", "rank,term\n1,revenue\n2,café margin".encode()),
        ("a.txt", "REVENUE\nCAFÉ MARGIN".encode("cp1252")),
        ("a.csv", 'Glossary\nTerm;Meaning\n"Revenue";"Sales, net"\nCafé margin;x\n;\n'.encode("utf-8-sig")),
    ],
)
def test_a_users_lexicon_is_read_as_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_lexicon(tmp_path / name).terms("The glossary term: revenue and café margins") == [
        "revenue",
        "café margin",
    ]


def test_an_empty_lexicon_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    with pytest.raises(FinsigError, match="has 0 terms"):
        read_lexicon(tmp_path / "a.txt")
