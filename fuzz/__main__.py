"""Fuzzes a parser with atheris: python -m fuzz TARGET [libFuzzer's options]. fuzz/run runs them all."""

import sys
from importlib import import_module
from pathlib import Path

import atheris

name, *options = sys.argv[1:]
with atheris.instrument_imports(include=["brokenly"]):
    target = import_module(f"fuzz.{name}")

work = Path(__file__).parent / "work" / name
corpus, words = work / "corpus", work / "words"
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(target.SEEDS):
    (corpus / f"seed-{number}").write_bytes(seed)
words.write_text(
    "".join('"\\x' + word.encode().hex(" ").replace(" ", "\\x") + '"\n' for word in target.WORDS)
)

limits = ["-max_total_time=60", "-timeout=3", "-rss_limit_mb=512", "-max_len=16384"]
files = [f"-dict={words}", f"-artifact_prefix={work}/", str(corpus)]
atheris.Setup([sys.argv[0], *limits, *files, *options], target.check)
atheris.Fuzz()
