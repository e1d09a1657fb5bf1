"""The examples on which `benchmarks.tune_ranker` fits `match`.

    python -m benchmarks.tune_ranker matching CACHE_FILE SPACE SHARED_DIR

They come from the `*-tune` files, disease synonyms and `near_misses`. Each query occurs once with
its correct candidates, and once with only their siblings.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import kgembed
from benchmarks.matching_tasks import Task, load_disease_synonyms, load_public_tasks
from benchmarks.near_misses import add_sibling_queries, generate_lone_tasks, generate_tasks
from benchmarks.ranker_fitting import Examples, FitSettings
from kgembed.space.arguments import to_candidates

# Thesauri call `X 2` a synonym of `X 5` often enough to make a fit too lenient for a catalogue.
MAX_WEIGHTS = {"negation": -7, "same_pattern": -7, "other_numbers": -2, "other_values": -1}
MAX_WEIGHTS |= {f"{side}_missing_symbols": -8 for side in ("query", "name")}
MIN_WEIGHTS = {"identical": 2.5, "same_tokens": 0, "synonym": 0}
SETTINGS = FitSettings(
    is_exclusive=True,
    bounds={name: (-np.inf, weight) for name, weight in MAX_WEIGHTS.items()}
    | {name: (weight, np.inf) for name, weight in MIN_WEIGHTS.items()},
    hidden_size=24,
    log_odds_offset=0.4,  # from 50% of queries without a partner to 40%
)
MAX_QUERIES = {"AutoFJ": 400, "NCBI": 1500}  # per task
NEAR_MISS_LIST_COUNT = 72
SIBLING_SOURCES = ("AutoFJ", "MELO labels, to English")  # lists without duplicates
NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen twenty"""
DIGITS = {word: str(value) for value, word in enumerate(NUMBER_WORDS.split())}


def hold_out_aliases(task: Task, count: int) -> Task:
    """Make `count` aliases the queries, and keep up to three other names of each candidate."""
    rng, names = random.Random(0), {}
    for key, (label, *aliases) in task.candidates.items():
        # Most aliases only reorder or pluralise another.
        distinct = {frozenset(word[:5] for word in name.split()): name for name in aliases[::-1]}
        distinct.pop(frozenset(word[:5] for word in label.split()), None)
        sample = rng.sample(list(distinct.values()), min(len(distinct), 3))
        names[key] = list(map(_restore_case, [label, *sample]))
    keys = rng.sample(list(names), len(names))
    queried = [key for key in keys if len(names[key]) > 1][:count]
    queries = [(names[key].pop(rng.randrange(1, len(names[key]))), {key}) for key in queried]
    return replace(task, title=f"{task.title}, aliases", queries=queries, candidates=names)


def hide_mentions(task: Task) -> Task:
    """NCBI's tuning mentions are among its candidates' names. Remove two thirds of them."""
    hidden = {text for index, (text, _) in enumerate(task.queries) if index % 3}
    candidates = {
        key: [label, *(name for name in aliases if name not in hidden)]
        for key, (label, *aliases) in task.candidates.items()
    }
    return replace(task, candidates=candidates)


def _restore_case(name: str) -> str:
    """NCBI's names are in lower case, with numbers in words: `sca two` was `SCA 2`."""
    words = [DIGITS.get(word, word) for word in name.split()]
    is_acronym = sum(word.isalpha() and len(word) > 1 for word in words) == 1 and len(words[0]) < 7
    return " ".join(words).upper() if is_acronym else " ".join(words)


def pair_labels(source: Task, target: Task, count: int) -> Task:
    """Match the labels of one taxonomy in two languages. A label lists both genders."""
    queries = [(names[0].split("/")[0], {key}) for key, names in source.candidates.items()]
    labels = {key: names[:1] for key, names in target.candidates.items()}
    return Task("MELO labels, to English", queries, labels, source.to).sample_queries(count)


def shorten_list(task: Task, count: int) -> Task:
    """Keep `count` queries, their candidates, and those that follow them in alphabetical order."""
    task, keys = task.sample_queries(count), sorted(task.candidates, key=task.candidates.get)
    queried = set().union(*(keys for _, keys in task.queries))
    kept = queried | {
        key for key, previous in zip(keys[1:], keys, strict=False) if previous in queried
    }
    candidates = {key: task.candidates[key] for key in keys if key in kept}
    return replace(task, title="Short lists", candidates=candidates)


def iter_tasks(shared_directory: Path) -> Iterator[Task]:
    """Yield each tuning task twice, without either half of its correct candidates."""
    tasks = load_public_tasks(shared_directory, "tune")
    # A frequent mention would otherwise count hundreds of times.
    tasks = [replace(task, queries=list(dict(task.queries).items())) for task in tasks]
    ncbi, german, german_english, french, french_english = tasks[-5:]
    tasks[-5] = hide_mentions(ncbi)
    derived = [pair_labels(german, german_english, 500), pair_labels(french, french_english, 500)]
    derived += [shorten_list(task, count) for task in tasks + derived for count in (5, 30)]
    sampled = [task.sample_queries(MAX_QUERIES.get(task.title, 1000)) for task in tasks]
    sampled = [add_sibling_queries(task) if task.title == "AutoFJ" else task for task in sampled]
    for task in (*sampled, *derived, *generate_tasks(NEAR_MISS_LIST_COUNT)):
        yield from map(task.drop_answers, (0, 1))
    diseases = load_disease_synonyms(shared_directory, 3000)
    for task in (hold_out_aliases(ncbi, 3000), hold_out_aliases(french_english, 400), diseases):
        task = replace(task, lang=task.to)
        yield from (task.drop_answers(half).split_aliases() for half in (0, 1))
    references = [task for task in (*tasks, *derived[:1]) if task.title in SIBLING_SOURCES]
    yield from generate_lone_tasks(references, 4 * NEAR_MISS_LIST_COUNT)


def build_examples(space: kgembed.Space, task: Task) -> Examples:
    texts, expected = zip(*task.queries, strict=True)
    keys, names = to_candidates(task.candidates, task.to)
    parts = [part for [part] in space._matcher.build_shortlists(texts, task.lang, names)]
    queries, answers, _ = np.hstack([pairs for pairs, _ in parts])
    features = {
        name: np.concatenate([columns[name] for _, columns in parts], dtype=np.float16)
        for name in parts[0][1]
    }
    pairs = zip(queries.tolist(), answers.tolist(), strict=True)
    labels = np.array([keys[answer] in expected[query] for query, answer in pairs], bool)
    return Examples(queries, features, labels, answers)


def collect_examples(space_path: str, shared_directory: str) -> Iterator[tuple[str, str, Examples]]:
    space = kgembed.load(space_path)
    for task in iter_tasks(Path(shared_directory)):
        if task.candidates:
            yield "matching", task.title, build_examples(space, task)
