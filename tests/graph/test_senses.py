"""Sense priors, disambiguation pages and synset joins, on an init of unrelated words."""

import numpy as np
import pytest

import kgembed

WORDS = "mouse rodent tail computer device resin sticky mountain russia union federation peach"


@pytest.fixture
def build(files):
    random = np.random.default_rng(0)
    words = [*WORDS.split(), *(f"w{n}" for n in range(300))]
    vector_file = files.vectors({word: random.normal(size=200) for word in words})

    def build_space(rows, init=vector_file, name="space.h5", **options):
        table = files.text("relations.tsv", "\n".join(rows).replace(" | ", "\t"))
        output = files.output.with_name(name)
        return kgembed.expand(init, relations=[table], output=output, threads=1, **options)

    return build_space


def describe_synset(number, names, related_words):
    """Table rows for a synset. `names` maps its terms to their counts."""
    key = f"wn:{number:08}-n"
    rows = [f"{key} | {name} | {count} | name" for name, count in names.items()]
    return rows + [f"{key} | {word} | 1 | claim" for word in related_words.split()]


def is_same_row(space, *keys):
    return len({space.resolve(key, exact=True).rows for key in keys}) == 1


def get_priors(space, terms):
    return {(term, key): prior for term in terms for key, prior in space.senses(term)}


def test_a_qualifier_selects_the_rarer_synset(build):
    space = build(
        describe_synset(1, {"mouse": 9, "en:Mouse": 9}, "rodent tail")
        + describe_synset(2, {"mouse": 1, "en:Mouse": 1}, "computer device")
        + ["enwiki:Mouse (computer) | device | 1 | claim"]
    )
    assert is_same_row(space, "enwiki:Mouse (computer)", "wn:00000002-n")


@pytest.mark.parametrize(
    ("title", "context", "is_joined"),
    [
        ("Harz (sticky)", "resin", True),
        ("Harz (mountain)", "resin", False),
        ("Harz (unknownword)", "resin", False),
        ("Harz", "resin", True),
        ("Harz", "mountain", False),
    ],
)
def test_the_only_synset_of_a_name_needs_qualifier_and_context(build, title, context, is_joined):
    synset = describe_synset(1, {"en:Harz": 1}, "resin sticky")
    space = build([*synset, f"enwiki:{title} | {context} | 1 | claim"])
    assert is_same_row(space, f"enwiki:{title}", "wn:00000001-n") == is_joined


def test_article_text_overrides_name_match(toy_data, files):
    """Each synset has an article's name. Only the even ones are defined by its topic's words."""
    rows = []
    for index in range(100, 140):
        cosines = (
            toy_data.vectors @ toy_data.vectors[index] / np.linalg.norm(toy_data.vectors, axis=1)
        )
        related = np.argsort(cosines if index % 2 else -cosines)[:3]
        words = " ".join(toy_data.en[other] for other in related)
        rows += describe_synset(index, {f"de:{toy_data.de[index].title()}": 1}, words)
    table = files.text("synsets.tsv", "\n".join(rows).replace(" | ", "\t"))
    space = kgembed.expand(
        toy_data.init,
        dumps=[toy_data.dewiki],
        relations=[table],
        output=files.output,
        **toy_data.options,
    )
    is_joined = [
        is_same_row(space, f"wn:{index:08}-n", f"dewiki:{toy_data.de[index].title()}")
        for index in range(100, 140)
    ]
    assert sum(is_joined[::2]) >= 18 and not any(is_joined[1::2])


def test_an_unqualified_title_is_the_first_sense(build):
    space = build(
        describe_synset(1, {"en:Russia": 9, "en:USSR": 1}, "union")
        + describe_synset(2, {"en:Russia": 0.5}, "federation")
        + ["enwiki:Russia | federation | 1 | claim", "enwiki:Russia (ship) | w1 | 1 | claim"]
    )
    assert [key for key, _ in space.senses("en:Russia")][:2] == ["enwiki:Russia", "wn:00000001-n"]


def test_translated_homonym_prefers_class_with_more_names(build):
    languages = ["tr", "af", "sl", "az", "hy", "ko", "fi", "pl", "hr", "lt"]
    translations = {f"{code}:Gruzija": 1 for code in languages}
    state, country, states, countries = 1, 2, 3, 4
    rows = describe_synset(state, {"en:Georgia": 9, "en:GA": 1} | translations, "peach")
    rows += describe_synset(country, {"en:Georgia": 1} | translations, "mountain")
    classes = {state: states, country: countries}
    for number in range(10, 30):
        classes[number] = states if number % 2 else countries
        codes = ["en"] if number % 2 else languages
        rows += describe_synset(number, {f"{code}:N{number}": 1 for code in codes}, f"w{number}")
    rows += [
        f"wn:{instance:08}-n | wn:{class_id:08}-n | 1 | instance_of"
        for instance, class_id in classes.items()
    ]
    space = build(rows)
    key, prior = space.senses("tr:Gruzija")[0]
    assert key == "wn:00000002-n" and prior > 0.9
    assert space.similarity("tr:Gruzija", "wn:00000001-n") < 0.5
    assert space.senses("en:Georgia")[0][0] == "wn:00000001-n"


@pytest.mark.parametrize("other_link_count", [2, 12])
def test_disambiguation_title_is_not_merged(build, other_link_count):
    codes = ["en", "fr", "nl", "tr", "es", "it", "pl", "pt", "sv", "fi", "da", "cs"]
    titles = [f"{code}wiki:America" for code in codes[:other_link_count]]
    rows = [f"dewiki:Amerika | {key} | 1 | same_as" for key in [*titles, "jawiki:米 (曖昧さ回避)"]]
    space = build([*rows, "dewiki:Amerika | mountain"])
    find_key = space.stored.keys.find
    assert find_key("jawiki:米 (曖昧さ回避)") == find_key("ja:米") == -1
    # Among few links it invalidates the component; among many only its own link is dropped.
    assert (find_key("enwiki:America") >= 0) == (other_link_count == 12)
    assert space.info()["self_check"]["unconnected"] == 0


def test_a_language_link_to_a_dumps_disambiguation_page_is_dropped(toy_data, files):
    text = " ".join(toy_data.en)
    pages = {
        "Mercury": "{{disambig}}\n* [[Mercury (planet)]]",
        "Mercury (planet)": text,
        "Venus": text,
    }
    table = "dewiki:Merkur\tenwiki:Mercury\t1\tsame_as\ndewiki:Venus\tenwiki:Venus\t1\tsame_as\n"
    table += f"dewiki:Merkur\t{toy_data.en[0]}\t1\tclaim\n"
    space = kgembed.train(
        dumps=[files.wiki("en", pages)],
        relations=[files.text("links.tsv", table)],
        output=files.output,
        min_count=1,
        dim=16,
        **toy_data.options,
    )
    assert is_same_row(space, "dewiki:Venus", "enwiki:Venus")
    assert space.stored.keys.find("enwiki:Mercury") == -1
    assert [key for key, _ in space.senses("en:Mercury")] == ["enwiki:Mercury (planet)"]


AMBIGUOUS_ROWS = [
    *describe_synset(1, {"mouse": 2, "en:Russia": 5, "de:Maus": 1, "fr:souris": 1}, "rodent"),
    *describe_synset(2, {"mouse": 3, "en:Russia": 1}, "computer"),
    "wn:00000003-n | mouse | 4 | alias",
    "enwiki:Russia | federation",
    "enwiki:Russia (ship) | w1",
]


@pytest.mark.parametrize("rows", [["de:Pfirsich | peach"], AMBIGUOUS_ROWS], ids=["new", "restated"])
def test_priors_are_preserved_when_init_is_a_space(build, rows):
    space = build(AMBIGUOUS_ROWS)
    expected = get_priors(space, ["en:mouse", "en:Russia"])
    assert len(expected) == 7
    for repeat in range(2):
        space = build(rows, space.stored.path, f"repeat-{repeat}.h5", freeze=True)
        assert get_priors(space, ["en:mouse", "en:Russia"]) == pytest.approx(expected, abs=1e-5)


def test_new_senses_and_first_link_counts_change_stored_priors(build):
    first = build(AMBIGUOUS_ROWS)
    before = dict(first.senses("en:mouse"))
    rows = ["enwiki:Russia (ship) | en:Russia | 100 | anchor", "wn:00000004-n | mouse | 1 | name"]
    space = build(rows, first.stored.path, "second.h5", freeze=True)
    assert space.senses("en:Russia")[0][0] == "enwiki:Russia (ship)"
    after = dict(space.senses("en:mouse"))
    remainder = 1 - after.pop("wn:00000004-n")
    assert after == pytest.approx({key: prior * remainder for key, prior in before.items()})
