from finsig.config.settings import load
from finsig.orchestration.local import _environment
from tests.factory import save


def test_a_task_in_another_folder_finds_the_files_that_the_settings_name(tmp_path, monkeypatch):
    toml = 'filings = "in"\ntone_lexicon = "lm.csv"\nmodel = "own"\nplanner = "a-version"\nranker = "builtin"'
    monkeypatch.chdir(save(tmp_path, ("finsig.toml", toml), ("own/model.json", "")))
    monkeypatch.setenv("FINSIG_CONFIG", "finsig.toml")
    for name, value in _environment(tmp_path, tmp_path).items():
        if name.startswith("FINSIG_"):
            monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path / "own")
    chosen = load()
    places = [chosen.storage.lake, *chosen.scope.filings, chosen.filings.tone_lexicon, chosen.filings.model]
    assert places == [tmp_path / name for name in ("lake", "in", "lm.csv", "own")]
    assert (str(chosen.calls.planner), str(chosen.filings.ranker)) == ("a-version", "builtin")
