"""Trains a classifier on English texts and applies it to others. See docs/classifier.md.

python -m benchmarks.classifier LEADS_DIR CODEX_DIR SPACE [LANGUAGE...]

LEADS_DIR holds enwiki-2020-concept-leads.xml.bz2 and so on: CoDEx's type extracts as MediaWiki
pages. CODEX_DIR holds CoDEx's entity2types.json.bz2, and each language's types.json as
types-en.json.bz2 and so on. Each accuracy is printed beside the majority class's share.
"""

import bz2
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import kgembed
from benchmarks.measure import print_table
from kgembed.core.keys import iri_to_key, make_article_key

CLASSES = {"Q28640": "profession", "Q188451": "music genre", "Q11862829": "academic discipline"}
FOLD_COUNT = 5


def read_json(path: Path) -> dict:
    return json.loads(bz2.decompress(path.read_bytes()))


def read_labels(codex: Path) -> dict[str, str]:
    """Map each Wikidata item that has exactly one of `CLASSES` to its label."""
    types = read_json(codex / "entity2types.json.bz2")
    classes = {item: CLASSES.keys() & set(item_types) for item, item_types in types.items()}
    return {
        item: CLASSES[item_types.pop()]
        for item, item_types in classes.items()
        if len(item_types) == 1
    }


def read_leads(leads: Path, codex: Path, language: str) -> dict[str, str]:
    """Map each Wikidata item to the lead section of its article in `language`."""
    with bz2.open(leads / f"{language}wiki-2020-concept-leads.xml.bz2") as file:
        pages = ElementTree.parse(file).iterfind("{*}page")
    texts = {
        make_article_key(language, page.findtext("{*}title")): page.findtext("{*}revision/{*}text")
        for page in pages
    }
    items = read_json(codex / f"types-{language}.json.bz2")
    item_texts = {item: texts.get(iri_to_key(facts["wiki"])) for item, facts in items.items()}
    return {item: text for item, text in item_texts.items() if text}


def main(leads: Path, codex: Path, space: kgembed.Space, languages: list[str]) -> None:
    labels = read_labels(codex)
    vectors = {}
    for language in ("en", *languages):
        texts = {q: text for q, text in read_leads(leads, codex, language).items() if q in labels}
        vectors[language] = dict(zip(texts, space.embed(texts.values(), language), strict=True))

    def select_examples(language: str, items: np.ndarray) -> tuple[list, list]:
        present = [item for item in items if item in vectors[language]]
        return [vectors[language][item] for item in present], [labels[item] for item in present]

    # Split by item, so that no test text's English counterpart leaks into training.
    items = np.array(sorted(set().union(*vectors.values())))
    folds = StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=0)
    hits: dict[str, list[bool]] = {language: [] for language in vectors}
    for train, test in folds.split(items, [labels[item] for item in items]):
        model = LogisticRegression(alpha=0.1, class_weight="balanced").fit(
            *select_examples("en", items[train])
        )
        for language, is_correct in hits.items():
            inputs, expected = select_examples(language, items[test])
            is_correct.extend(model.predict(inputs) == expected)

    rows = []
    for language, is_correct in hits.items():
        majority_count = np.unique(select_examples(language, items)[1], return_counts=True)[1].max()
        rows.append(
            (
                language,
                len(is_correct),
                float(np.mean(is_correct)),
                float(majority_count / len(is_correct)),
            )
        )
    header = ("Tested on", "Texts", "Accuracy", "Majority class")
    print_table("A classifier trained on English texts", header, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), kgembed.load(sys.argv[3]), sys.argv[4:] or ["de"])
