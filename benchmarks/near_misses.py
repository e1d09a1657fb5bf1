"""Generates lists of near misses for fitting `match`: entries that differ in one word or value."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from rapidfuzz.fuzz import ratio

from benchmarks.matching_tasks import Task

MATERIAL = tomllib.loads((Path(__file__).parent / "data/near_misses.toml").read_text("utf-8"))
LANGUAGES = ("en", "de", "fr")
NUMBERS = (0.25, 0.5, 1, 1.5, 2, 2.5, 5, 10, 15, 20, 25, 50, 100, 250, 500)
UNITS = {"length": ("mm", "m"), "amount": ("g", "kg"), "dose": ("mcg", "mg")}  # 1 to 1,000
SYNONYMS = {
    "Inc": "Incorporated", "Corporation": "Corp.", "Company": "Co.", "Street": "St", "alpha": "α",
    "beta": "β", "Department": "Dept.", "maximum": "max", "minimum": "min", "without": "no",
    "grey": "gray", "trousers": "pants", "kidney": "renal", "liver": "hepatic", "autumn": "fall",
    "cancer": "carcinoma", "rear": "back", "biscuits": "cookies", "stomach": "gastric",
    "average": "mean", "heart": "cardiac", "bucket": "pail", "Shipping": "Freight",
}  # fmt: skip
_SLOT = re.compile(r"\{(\w+)\}")

type Value = tuple[str, ...]  # a slot's text in a list entry, and in a query in each language


def generate_tasks(count: int) -> Iterator[Task]:
    """Yield `count` lists of 2 to about 200 entries, a third of them across languages."""
    rng = random.Random(0)
    for index in range(count):
        language = (0, 0, 0, 0, 1, 2)[index % 6]
        templates = MATERIAL["translated"] + MATERIAL["english"] * (language == 0)
        templates = rng.sample(templates, rng.choice([1, 3, 10]))
        candidates, queries = {}, []
        for _ in range(rng.choice([1, 3, 8, 20, 60])):
            versions = rng.choice(templates).split("|")
            for entry, query in _generate_siblings(rng, versions[0], versions[language], language):
                if (key := entry.lower()) not in candidates:
                    candidates[key] = [entry]
                    queries.append((_perturb_name(rng, query), {key}))
        title = "Near misses" + ", to English" * (language > 0)
        yield Task(title, queries, candidates, LANGUAGES[language], "en")


def generate_lone_tasks(references: list[Task], count: int) -> Iterator[Task]:
    """Yield `count` short lists with one entry of each sibling group, and all siblings as queries.

    Such a list does not reveal its contrast words. Some groups come from `references`.
    """
    rng, real_groups = random.Random(1), list(map(_find_sibling_groups, references))
    for index in range(count):
        language, candidates, queries = (0, 0, 0, 0, 0, 0, 1, 2)[index % 8], {}, []
        templates = MATERIAL["translated"] + MATERIAL["english"] * (language == 0)
        for template in rng.sample(templates, rng.choice([1, 2, 4, 8])):
            versions = template.split("|")
            pairs = list(_generate_siblings(rng, versions[0], versions[language], language))
            if language == 0 and rng.random() < 0.4:
                group = rng.choice(rng.choice(real_groups))
                pairs = [(name, name) for name in rng.sample(group, min(len(group), 3))]
            candidates[pairs[0][0]] = [pairs[0][0]]
            queries += [(_perturb_name(rng, query), {entry}) for entry, query in pairs]
        yield Task("Lone near misses", queries, candidates, LANGUAGES[language], "en")


def add_sibling_queries(task: Task, count: int = 60) -> Task:
    """Add as queries up to `count` names of `task` that differ from another in one word."""
    rng, groups = random.Random(0), _find_sibling_groups(task)
    keys = {names[0]: key for key, names in task.candidates.items()}
    names = [rng.choice(group) for group in rng.sample(groups, min(count, len(groups)))]
    queries = [(_perturb_name(rng, name), {keys[name]}) for name in names]
    return replace(task, queries=task.queries + queries)


def _find_sibling_groups(task: Task) -> list[list[str]]:
    groups = defaultdict(list)
    for name, *_ in task.candidates.values():
        words = name.split()
        for index in range(len(words) if len(words) > 1 else 0):
            if words[index].isalpha():
                groups[*words[:index], "", *words[index + 1 :]].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _generate_siblings(
    rng: random.Random, template: str, query_template: str, language: int
) -> Iterator[tuple[str, str]]:
    """Yield (entry, query) for a random filling of `template`, and for changes of one slot."""
    slots = _SLOT.findall(template)
    values = [_sample_value(rng, slot) for slot in slots]
    for _ in range(rng.choice([2, 2, 3, 5])):
        entry, query = template, query_template
        for slot, value in zip(slots, values, strict=True):
            entry = entry.replace(f"{{{slot}}}", value[0], 1)
            # Shops agree on a model code, but describe the product differently.
            is_omitted = "code" in slots and slot in ("feature", "colour") and rng.random() < 0.4
            text = (
                _sample_value(rng, slot)[0] * rng.randrange(2)
                if is_omitted
                else value[1 + language]
            )
            is_dropped = slot == "company" and rng.random() < 0.3
            query = query.replace(f"{{{slot}}}", "" if is_dropped else text, 1)
        query = re.sub("~(.?)", lambda match: match[1].lower(), query)  # a German compound
        yield " ".join(entry.split()), " ".join(query.split())
        if "code" in slots:
            index = slots.index("code")
            values[index] = _sample_code(rng, values[index][0])
            if rng.random() < 0.5:
                continue
        if slots[-2:] == ["count", "count"] and rng.random() < 0.5:
            values[-2:] = values[:-3:-1]
            continue
        index = rng.choice([i for i, slot in enumerate(slots) if slot not in ("company", "code")])
        others = sorted(
            {_sample_value(rng, slots[index]) for _ in range(rng.choice([1, 12]))} - {values[index]}
        )
        # The most similar of many samples is a near miss in spelling too.
        values[index] = max(
            others or [values[index]], key=lambda other: ratio(other[0], values[index][0])
        )


def _sample_value(rng: random.Random, slot: str) -> Value:
    if slot == "code":
        return _sample_code(rng)
    if slot in UNITS:
        number, (small, large) = rng.choice(NUMBERS), UNITS[slot]
        forms = [f"{number} {small}", f"{number}{small}", f"{number} {small}".removeprefix("0")]
        if rng.random() < 0.5:
            forms = [f"{number} {large}", f"{number}{large}", f"{number * 1000:g} {small}"]
        return forms[0], *rng.choices(forms, k=3)
    numbers = {"count": range(1, 30), "year": range(2015, 2025), "temperature": (-40, -5, 5, 40)}
    if slot in numbers:
        return (f"{rng.choice(numbers[slot])}{' °C' * (slot == 'temperature')}",) * 4
    words = [word.strip() for word in rng.choice(MATERIAL["words"][slot].split(",")).split("|")]
    return words[0], *words


def _sample_code(rng: random.Random, sibling: str = "") -> Value:
    """Return a model code in two styles. It differs from `sibling` in one character."""
    if sibling:
        index = rng.choice([i for i, character in enumerate(sibling) if character != "-"][2:])
        alphabet = "0123456789" if sibling[index].isdigit() else ascii_uppercase
        code = (
            sibling[:index]
            + rng.choice(alphabet.replace(sibling[index], ""))
            + sibling[index + 1 :]
        )
    else:
        prefix, series, suffix = (
            "".join(rng.choices(ascii_uppercase, k=rng.randint(*k)))
            for k in ((2, 3), (0, 2), (0, 2))
        )
        code = f"{prefix}{rng.choice(['-', ''])}{series}{rng.randint(10, 4000)}{suffix}"
    return code, code.replace("-", "") + rng.choice(["", "", "", "", "BK", "S"])


def _perturb_name(rng: random.Random, name: str) -> str:
    """Change `name` in ways that keep its meaning: case, order, a typo, a synonym, a plural."""
    words = [SYNONYMS.get(word, word) if rng.random() < 0.5 else word for word in name.split()]
    word = words[index := rng.randrange(len(words))]
    if word.isalpha() and len(word) > 5 and rng.random() < 0.4:
        cut = rng.randrange(1, len(word) - 1)
        a, b = word[cut : cut + 2]
        typo = rng.choice([b, a + a + b, b + a, rng.choice("aeinrst") + b])
        words[index] = rng.choice([word[:cut] + typo + word[cut + 2 :]] * 3 + [word + "s"])
    if len(words) > 1 and words[0].isalpha() and words[1].isalpha() and rng.random() < 0.25:
        words = [*words[1:-1], words[-1] + ",", words[0]]
    return rng.choice([str, str, str, str.lower, str.upper])(" ".join(words))
