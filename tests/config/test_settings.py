import pytest

from finsig.config.settings import KEYS, load
from finsig.errors import FinsigError


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    config = tmp_path / "finsig.toml"
    config.write_text("rouge_threshold = 0.1\ncosine_threshold = 0.1\nmax_references = 1\nyears = 2020", "utf-8-sig")
    monkeypatch.setenv("FINSIG_COSINE_THRESHOLD", "0.2")
    monkeypatch.setenv("FINSIG_MAX_REFERENCES", "2")
    settings = load(config, max_references=3, rouge_threshold=None)
    chosen = settings.filings
    assert (chosen.rouge_threshold, chosen.cosine_threshold, chosen.max_references) == (0.1, 0.2, 3)
    assert settings.scope.years == range(2020, 2021)


@pytest.mark.parametrize(("value", "paths"), [("/a,b", ["/a,b"]), ('["/a", "/b"]', ["/a", "/b"]), ("", [])])
def test_a_variable_names_one_source_or_a_list(monkeypatch, value, paths):
    monkeypatch.setenv("FINSIG_FILINGS", value)
    assert [str(path) for path in load().scope.filings] == paths


@pytest.mark.parametrize(("content", "cause"), [("lakes = 'x'", "no setting named lakes"), ("lake = ", "cannot read")])
def test_a_fault_in_the_file_is_named(tmp_path, content, cause):
    (tmp_path / "a.toml").write_text(content)
    with pytest.raises(FinsigError, match=cause):
        load(tmp_path / "a.toml")


def test_every_setting_of_the_first_release_is_still_one():
    released = """s3_endpoint lake filings calls years items model segmenter tone_lexicon tickers terms planner writer
        shard encoder rouge_threshold cosine_threshold max_references max_failure_rate tolerated_failures max_megabytes
        max_seconds sraf edgar edgar_days contact edgar_rate retry_pause edgar_url edgar_data_url drive_url
        drive_download_url alpha_vantage alpha_vantage_key alpha_vantage_rate alpha_vantage_url call_datasets hub_url
        recipe condition base_model warm_up_steps train_steps train_pairs learning_rate preprocessing label_set split
        seed labels lexicon esnli esnli_url alert_url master buckets"""
    assert set(released.split()) <= set(KEYS)
    assert len(KEYS) == len(set(KEYS))


def test_a_secret_that_is_refused_is_not_shown():
    with pytest.raises(FinsigError, match="alpha_vantage_key cannot be that"):
        load(alpha_vantage_key=["secret"])
