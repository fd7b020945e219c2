import pytest

from finsig.config.settings import load
from finsig.errors import FinsigError


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    config = tmp_path / "finsig.toml"
    config.write_text("rouge_threshold = 0.1\ncosine_threshold = 0.1\nmax_references = 1\nyears = 2020", "utf-8-sig")
    monkeypatch.setenv("FINSIG_COSINE_THRESHOLD", "0.2")
    monkeypatch.setenv("FINSIG_MAX_REFERENCES", "2")
    chosen = load(config, max_references=3, rouge_threshold=None)
    assert (chosen.rouge_threshold, chosen.cosine_threshold, chosen.max_references) == (0.1, 0.2, 3)
    assert chosen.years == range(2020, 2021)


@pytest.mark.parametrize(("value", "paths"), [("/a,b", ["/a,b"]), ('["/a", "/b"]', ["/a", "/b"]), ("", [])])
def test_a_variable_names_one_source_or_a_list(monkeypatch, value, paths):
    monkeypatch.setenv("FINSIG_FILINGS", value)
    assert [str(path) for path in load().filings] == paths


@pytest.mark.parametrize(("content", "cause"), [("lakes = 'x'", "no setting named lakes"), ("lake = ", "cannot read")])
def test_a_fault_in_the_file_is_named(tmp_path, content, cause):
    (tmp_path / "a.toml").write_text(content)
    with pytest.raises(FinsigError, match=cause):
        load(tmp_path / "a.toml")
