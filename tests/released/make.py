"""Have a released commit write lakes and one model of each kind, and keep them for the tests of migrations.

    python -m tests.released.make 4860520

The companies are invented. The pretrained models are tiny and random, so the archive is small.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.corpus import filings, labelled_lines, write_lines
from tests.factory import save, yearly
from tests.lakes import rows
from tests.transcripts import Call, as_parquet, scripted_calls

PREMISE = "Our forges did well."
TERMS = "Margin\nResult\n"


def tiny_models(folder, texts):
    import torch
    from transformers import BartConfig, BartForConditionalGeneration, BertConfig, BertModel, BertTokenizer

    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted({w for w in " ".join(texts).lower().split() if w.isalpha()}),
    ]
    tokenizer = BertTokenizer({word: index for index, word in enumerate(words)})
    torch.manual_seed(0)
    bert = BertConfig(
        vocab_size=len(words), hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
    )
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 16)]
    }
    special = {
        "pad_token_id": 0,
        "bos_token_id": 2,
        "eos_token_id": 3,
        "decoder_start_token_id": 3,
        "forced_eos_token_id": 3,
    }
    bart = BartConfig(vocab_size=len(words), d_model=16, max_position_embeddings=400, **sizes, **special)
    for name, model in {"bert": BertModel(bert), "bart": BartForConditionalGeneration(bart)}.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)


def main(commit, work):
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["git", "archive", commit, "finsig"]))) as code:
        code.extractall(work, filter="data")

    def finsig(*arguments, **settings):
        variables = {f"FINSIG_{name.upper()}": str(value) for name, value in settings.items()}
        environment = os.environ | {"PYTHONPATH": str(work), "FINSIG_BUCKETS": "2"} | variables
        command = [sys.executable, "-m", "finsig", *map(str, arguments)]
        return subprocess.check_output(command, cwd=work, env=environment, text=True)

    calls = [call.row() for call in scripted_calls()]
    save(work / "filings", *filings())
    save(work / "calls", as_parquet(calls))
    tiny_models(work, [*(text for _, text in filings()), *map(str, calls)])
    with zipfile.ZipFile(work / "10-X_C_2022.zip", "w") as archive:
        archive.writestr(*yearly(2021, cik=9100200).sraf())
    finsig("fetch", "sraf", work / "10-X_C_2022.zip")
    save(work / "lake/_raw/edgar", yearly(2022, cik=9100200).submission())
    finsig("run", "--filings", "filings", "--calls", "calls", "--items", "7,1A")

    few_steps = ["--steps", 30, "--learning-rate", 0.01]
    labels = write_lines(work / "labels.jsonl", labelled_lines())
    finsig(
        "train", "highlighter", "--name", "h", "--encoder", "bert", "--warm-up-steps", 0, "--labels", labels, *few_steps
    )
    finsig("train", "segmenter", "--encoder", "bert", *few_steps)
    finsig("train", "planner", "--name", "network", "--label-set", 6)
    finsig("train", "planner", "--name", "encoder", "--encoder", "bert", *few_steps)
    finsig("train", "writer", "--name", "w", "--encoder", "bart", *few_steps)
    for kind, version in [("highlighter", "h"), ("writer", "w")]:
        finsig("promote", kind, version, "--force")
    finsig("run", "--planner", "network")

    (segmenter,) = (folder.name for folder in (work / "lake/_models/segmenter").iterdir())
    shutil.copytree(work / "lake", work / "merged")
    finsig("run", "--until", "segments", "--lake", "merged", segmenter=segmenter)
    pairs = write_lines(work / "pairs.jsonl", labelled_lines(count=3))
    expected = {
        "highlight": finsig("highlight", pairs),
        "plans": {planner: finsig("plan", PREMISE, "--planner", planner) for planner in ("network", "encoder")},
        "segmenter": segmenter,
        "segments": rows(work / "merged", "segments", 'accession, item, start, "end"'),
    }
    (work / "expected.json").write_text(json.dumps(expected))

    save(work / "few", *(yearly(year).sraf() for year in (2022, 2023)))
    save(work, ("terms.txt", TERMS), ("call/" + Call().seeking_alpha()[0], Call().seeking_alpha()[1]))
    options = ["--terms", "terms.txt", "--recipe", "paper", "--rouge-threshold", 0.99]
    finsig("run", "--lake", "tuned", "--filings", "few", "--calls", "call", *options)

    with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz"), "w:xz") as archive:
        for name in ("lake", "tuned", "expected.json"):
            archive.add(work / name, name)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
