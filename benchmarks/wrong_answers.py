"""Counts and prints wrong answers for negated words and for common words.

    python -m benchmarks.wrong_answers SPACE

A negated word is wrong if it is not stored and its vector is made from its positive's, or if its
first English or German translation is the positive's first.
"""

import sys
from collections import Counter
from pathlib import Path

import kgembed
from benchmarks.measure import print_table, read_rows


def translate_top(space: kgembed.Space, key: str, to: str) -> tuple[str, float] | None:
    ranking = space.translate(key, to, 1) if key in space else []
    return (ranking[0][0].partition(":")[2].lower(), ranking[0][1]) if ranking else None


def check_negated_words(space: kgembed.Space) -> Counter:
    counts = Counter()
    for language, *words in read_rows("opposites.tsv"):
        negated, positive = (f"{language}:{word}" for word in words)
        if negated not in space or positive not in space:
            counts["a miss" if negated not in space else "right"] += 1
            continue
        to = "de" if language == "en" else "en"
        answer, positive_answer = (translate_top(space, key, to) for key in (negated, positive))
        shares_row = {*space.resolve(negated).rows} & {*space.resolve(positive).rows}
        if is_wrong := bool(
            shares_row or (answer and positive_answer and answer[0] == positive_answer[0])
        ):
            print(f"{negated}: {space.resolve(negated).keys}, {answer}", file=sys.stderr)
        counts["wrong" if is_wrong else "right"] += 1
    return counts


def check_common_words(space: kgembed.Space) -> Counter:
    counts, (languages, *rows) = Counter(), read_rows("everyday.tsv")
    for english, *others in rows:
        for language, cell in zip(languages[1:], others, strict=True):
            answer = translate_top(space, f"en:{english}", language)
            if is_wrong := answer and answer[0] not in cell.lower().split("|"):
                print(f"en:{english}: {language}:{answer[0]} {answer[1]:.2f}", file=sys.stderr)
            counts["wrong" if is_wrong else "right" if answer else "a miss"] += 1
    return counts


def main(path: Path) -> None:
    space, outcomes = kgembed.load(path), ("right", "a miss", "wrong")
    tests = {
        "negated words": check_negated_words(space),
        "everyday words": check_common_words(space),
    }
    rows = [(name, *(counts[outcome] for outcome in outcomes)) for name, counts in tests.items()]
    print_table("Answers", ("", *outcomes), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
