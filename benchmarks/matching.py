"""Compares `match` with character-trigram TF-IDF and all-MiniLM-L6-v2, on one thread.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.matching SPACE SHARED_DIR [PART...]

`test` has the public test sets and the disease names, and `others` has lists of other domains;
nothing is fitted on either. `minilm` runs that model on `test`'s lists of up to 1,500 names.
`scale` matches 100,000 synthetic names to as many. By default, all run.
"""

import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import kgembed
from benchmarks.matching_tasks import (
    Task,
    load_disease_test,
    load_public_tasks,
    load_thesaurus_tasks,
)
from benchmarks.measure import KGEMBED, print_table, run_command
from kgembed.core.arrays import iter_blocks, normalise_rows

CONFIDENT_SCORE = 0.8
MAX_MINILM_NAMES = 1500  # it encodes about 300 names a second
LARGE_NAME_COUNT = 100_000

type Answers = list[tuple[str | None, float]]  # each query's first candidate, and its score


def match_with_kgembed(space: kgembed.Space, task: Task) -> Answers:
    rankings = space.match([text for text, _ in task.queries], task.candidates, task.lang, task.to)
    return [ranking[0] if ranking else (None, 0.0) for ranking in rankings]


def match_with_trigrams(task: Task) -> Answers:
    model = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    model.fit(name for names in task.candidates.values() for name in names)
    return _match_by_cosine(task, model.transform)


def match_with_minilm(task: Task) -> Answers:
    session, tokenizer = _load_minilm()

    def encode_texts(texts: list[str]) -> np.ndarray:
        order, vectors = np.argsort(list(map(len, texts))), np.zeros((len(texts), 384), np.float32)
        for block in iter_blocks(len(texts), 64):
            batch = tokenizer.encode_batch([texts[index] for index in order[block]])
            ids, mask = np.array([(item.ids, item.attention_mask) for item in batch]).swapaxes(0, 1)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[order[block]] = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return normalise_rows(vectors)

    return _match_by_cosine(task, encode_texts)


@cache
def _load_minilm():
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer  # model2vec needs a version below 1

    download = partial(hf_hub_download, "Xenova/all-MiniLM-L6-v2")
    options, tokenizer = (
        onnxruntime.SessionOptions(),
        Tokenizer.from_file(download("tokenizer.json")),
    )
    options.intra_op_num_threads = 1
    tokenizer.enable_padding()
    return onnxruntime.InferenceSession(download("onnx/model.onnx"), options), tokenizer


def _match_by_cosine(task: Task, encode_texts) -> Answers:
    keys = [key for key, names in task.candidates.items() for _ in names]
    name_vectors = encode_texts([name for names in task.candidates.values() for name in names]).T
    query_vectors, answers = encode_texts([text for text, _ in task.queries]), []
    for block in iter_blocks(len(task.queries), 256):
        cosines = query_vectors[block] @ name_vectors
        rows = cosines.toarray() if hasattr(cosines, "toarray") else cosines
        answers += [(keys[row.argmax()], row.max()) for row in rows]
    return answers


def compare_methods(title: str, tasks: list[Task], methods: dict, drops_answers: bool) -> None:
    """Print each method's mean over the tasks of one title, and its CPU seconds for them."""
    results, seconds = defaultdict(list), defaultdict(float)
    for name, method in methods.items():
        for task in tasks:
            start = time.process_time()
            keys, scores = zip(*method(task), strict=True)
            seconds[task.title, name] += time.process_time() - start
            pairs = zip(keys, task.queries, strict=True)
            is_correct = np.array([key in expected for key, (_, expected) in pairs])
            is_confident = np.array(scores) > CONFIDENT_SCORE
            unmatched = method(task.drop_answers()) if drops_answers else [(None, np.nan)]
            false_rate = np.mean(
                [np.heaviside(score - CONFIDENT_SCORE, 0) for _, score in unmatched]
            )
            rates = is_correct, is_confident, is_correct & is_confident, false_rate
            results[task.title, name].append(list(map(np.mean, rates)))
    rows = []
    for key, values in sorted(results.items()):
        correct, confident, both, false_rate = np.mean(values, axis=0)
        rows.append((*key, correct, confident, both / confident, false_rate, seconds[key]))
    rates = "P@1", f"Over {CONFIDENT_SCORE}", "Of those, correct", "Without a partner"
    print_table(title, ("Lists", "Method", *rates, "Seconds"), rows)


def run_test_sets(path: Path, shared_directory: Path) -> None:
    tasks = [*load_public_tasks(shared_directory, "test"), load_disease_test(shared_directory)]
    methods = {"match": partial(match_with_kgembed, kgembed.load(path))}
    compare_methods("Test sets", tasks, methods | {"trigrams": match_with_trigrams}, True)


def run_other_tasks(path: Path, shared_directory: Path) -> None:
    methods = {"match": partial(match_with_kgembed, kgembed.load(path))}
    tasks = load_thesaurus_tasks(shared_directory)
    compare_methods("Other lists", tasks, methods | {"trigrams": match_with_trigrams}, False)


def run_minilm(path: Path, shared_directory: Path) -> None:
    tasks = load_public_tasks(shared_directory, "test")
    tasks = [task for task in tasks if len(task.candidates) <= MAX_MINILM_NAMES]
    methods = {"match": partial(match_with_kgembed, kgembed.load(path))}
    compare_methods("Short test lists", tasks, methods | {"MiniLM": match_with_minilm}, False)


def run_at_scale(path: Path, shared_directory: Path) -> None:
    """Match names of 2 to 6 words, Zipf-sampled from 50,000; each query has one deletion."""
    rng = random.Random(0)
    words = [
        key[3:] for key in kgembed.load(path).select("en", "term", 50_000)[0] if key[3:].isalpha()
    ]
    cumulative_weights = np.cumsum(1 / np.arange(20, len(words) + 20)).tolist()
    names = [
        " ".join(rng.choices(words, cum_weights=cumulative_weights, k=rng.randint(2, 6)))
        for _ in range(LARGE_NAME_COUNT)
    ]
    deletions = [rng.randrange(len(name)) for name in names]
    queries = [name[:cut] + name[cut + 1 :] for name, cut in zip(names, deletions, strict=True)]
    with tempfile.TemporaryDirectory() as directory:
        files = Path(directory, "queries.txt"), Path(directory, "names.txt")
        for file, lines in zip(files, (queries, names), strict=True):
            file.write_text("\n".join(["name", *lines]), "utf-8")
        start = os.times().children_user + os.times().children_system
        result = run_command(KGEMBED, "match", path, *files)
        seconds = os.times().children_user + os.times().children_system - start
    matched_names = [line.split("\t")[1] for line in result.stdout.splitlines()[1:]]
    accuracy = np.mean([a == b for a, b in zip(matched_names, names, strict=True)])
    print_table(
        f"{LARGE_NAME_COUNT:,} by {LARGE_NAME_COUNT:,}",
        ("Right", "Seconds", "MB"),
        [(accuracy, seconds, result.megabytes)],
    )


if __name__ == "__main__":
    parts = {"test": run_test_sets, "others": run_other_tasks, "minilm": run_minilm}
    parts["scale"] = run_at_scale
    for part in sys.argv[3:] or parts:
        parts[part](Path(sys.argv[1]), Path(sys.argv[2]))
