"""Measure the model metrics. Needs the `neural` and `dev` extras and bert-score.

speed     BERTScore with a warm cache against bert-score, on the same texts
memory    the peak memory of `affectbench score` on a test set of the real size
examples  the table of docs/model-metrics.md
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import pandas as pd
import yaml

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench.problems import Findings
from affectbench.reference import Reference
from affectbench.stats.tally.texts import TextScores
from affectbench_toolkit.synthetic.demo import demo_labels

TRACK = built_in("emotiontalk-caption")
DIMENSIONS, REAL_SIZE = list(TRACK.targets), 1929
REFERENCE_DIMENSIONS = [*DIMENSIONS, *["overall"] * 4]
REFERENCE = "一位年轻女性语速很快，声音明亮，听起来非常高兴。"
EXAMPLES = {
    "The same": REFERENCE,
    "Paraphrase": "年轻的女子说得很急，声音清亮，显得十分开心。",
    "Opposite emotion": "一位年轻女性语速很快，声音明亮，听起来非常伤心。",
    "Unrelated": "明天上午的火车从三号站台出发。",
    "Repeated": REFERENCE * 3,
    "Empty": "",
}
texts_option = click.option(
    "--texts",
    type=click.Path(exists=True, path_type=Path),
    help="A CSV file whose last column has Chinese texts. By default they are synthetic.",
)


def draw_texts(source: Path | None, utterances: int) -> np.ndarray:
    """For each utterance 4 captions and 8 references, all distinct while the source lasts."""
    rng, count = np.random.default_rng(0), 12 * utterances
    if source:
        pool = pd.read_csv(source).iloc[:, -1].dropna().str.replace(r"\[.*?\]", "", regex=True)
    else:
        pool = demo_labels(TRACK, size=3 * utterances)["caption"]
    distinct = pool[pool.str.contains("[一-鿿]")].str.strip().unique()
    texts = np.resize(rng.permutation(np.asarray(distinct, dtype=object)), count)
    click.echo(f"{len(set(texts)):,} distinct texts, {np.mean(list(map(len, texts))):.0f} long")
    return texts.reshape(utterances, 12)


def lay_out(root: Path, texts: np.ndarray, **settings: object) -> pd.DataFrame:
    """Write the labels and the entry under `root`, with an empty cache, and return the entry."""
    os.environ["AFFECTBENCH_CACHE"] = str(root / "cache")
    ids = [f"u{at}" for at in range(len(texts))]
    folder = root / "reference" / TRACK.name
    folder.mkdir(parents=True)
    rows = {
        "id": np.repeat(ids, 8),
        "dimension": REFERENCE_DIMENSIONS * len(ids),
        "caption": texts[:, 4:].ravel(),
    }
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
    entry = pd.DataFrame(texts[:, :4], columns=DIMENSIONS).assign(id=ids)
    entry.to_json(root / TRACK.file, orient="records", lines=True)
    return entry


def item_scores(reference: Reference, entry: pd.DataFrame, names: list[str]) -> np.ndarray:
    """By score, by dimension and by utterance."""
    texts, scores = TextScores(reference, entry, Findings()), {s.key: s for s in reference.scores}
    return np.array([[texts.of(scores[f"cap_{name}"], d) for d in DIMENSIONS] for name in names])


def timed(run: Callable[[], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The result, and the seconds on the clock and on the CPU."""
    start = np.array([time.perf_counter(), time.process_time()])
    return run(), [time.perf_counter(), time.process_time()] - start


@click.group(help=__doc__)
def main() -> None:
    """The three measurements."""


@main.command()
@texts_option
@click.option("--utterances", default=200, show_default=True)
@click.option("--rounds", default=2, show_default=True, help="The two take turns this often.")
def speed(texts: Path | None, utterances: int, rounds: int) -> None:
    """BERTScore against bert-score."""
    from bert_score import BERTScorer

    with tempfile.TemporaryDirectory() as root:
        entry = lay_out(Path(root), draw_texts(texts, utterances), model_metrics="bertscore")
        reference = affectbench.load(Path(root, "reference"))[TRACK.name]
        model, layer = TRACK.settings["bertscore_model"], TRACK.settings["bertscore_layer"]
        original = BERTScorer(model_type=model, num_layers=layer)
        captions = [caption for name in DIMENSIONS for caption in entry[name]]
        truths = [list(truth) for name in DIMENSIONS for truth in reference.truth[name]]
        runs = {
            "affectbench": lambda: item_scores(reference, entry, ["bertscore"])[0],
            "bert-score": lambda: original.score(captions, truths)[2].numpy(),
        }
        cold = timed(runs["affectbench"])[1]
        click.echo(f"first entry, with loading: {cold[0]:.1f} s, CPU {cold[1]:.1f} s")
        scores, seconds = {}, dict.fromkeys(runs, np.zeros(2))
        for name, run in [*runs.items()] * rounds:
            scores[name], taken = timed(run)
            seconds[name] = seconds[name] + taken
            click.echo(f"{name}: {taken[0]:.1f} s, CPU {taken[1]:.1f} s")
    clock, cpu = seconds["bert-score"] / seconds["affectbench"]
    difference = np.abs(scores["affectbench"].ravel() - scores["bert-score"]).max()
    click.echo(
        f"{clock:.1f} times as fast, {cpu:.1f} in CPU time; items differ by {difference:.0e}"
    )


@main.command()
@texts_option
@click.option("--utterances", default=REAL_SIZE, show_default=True)
@click.option("--metrics", default="bertscore,spider,fense", show_default=True)
@click.option("--layer", default=8, show_default=True, help="Lower is quicker, with as much data.")
def memory(texts: Path | None, utterances: int, metrics: str, layer: int) -> None:
    """One `affectbench score` with an empty cache, in a process of its own."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        lay_out(root, draw_texts(texts, utterances), model_metrics=metrics, bertscore_layer=layer)
        command = [sys.executable, "-m", "affectbench_toolkit", "score", TRACK.file]
        start = time.perf_counter()
        subprocess.run([*command, "--reference=reference", "--output=out"], cwd=root, check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        figures = {
            "peak GB": used.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
            "cache GB": sum(path.stat().st_size for path in (root / "cache").iterdir()) / 1e9,
            "seconds": time.perf_counter() - start,
            "CPU seconds": used.ru_utime + used.ru_stime,
        }
    click.echo(json.dumps({name: round(value, 2) for name, value in figures.items()}))


@main.command()
def examples() -> None:
    """Each metric on six captions for one reference."""
    # CIDEr-D weighs n-grams by their rarity, so the six stand among other utterances.
    texts = draw_texts(None, 64)
    texts[: len(EXAMPLES)] = [[caption] * 4 + [REFERENCE] * 8 for caption in EXAMPLES.values()]
    with tempfile.TemporaryDirectory() as root:
        entry = lay_out(Path(root), texts, model_metrics="bertscore,spider,fense")
        reference = affectbench.load(Path(root, "reference"))[TRACK.name]
        names = ["bleu4", "rouge_l", "meteor", "cider_d", "spice", "spider", "fense", "bertscore"]
        values = item_scores(reference, entry, names)
    table = pd.DataFrame(values[:, 0, : len(EXAMPLES)].T, list(EXAMPLES), names)
    click.echo(table.to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
