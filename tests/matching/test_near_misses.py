import pytest
from small_space import make_vector

import kgembed
from kgembed.language.tokenizers import get_tokenizer
from kgembed.matching.matcher import MAX_NAME_LENGTH
from kgembed.matching.tokens import NameTokenizer, normalise_token

# The words of a group have near vectors, as words that occur in the same contexts do.
GROUPS = (
    "left right,northeast southwest,hamster parrot,Canon Nikon,lesson lessen,oat corn,paid unpaid"
)
WORDS = "lamp,cage,lens,plan,flour,leave,Freight,cake,College,Applied,Arts,Sora,Rosa"
TRANSLATIONS = {"de:Kuchen": "cake", "de:Zucker": "sugar", "de:frei": "free", "pl:ciasto": "cake"}
TRANSLATIONS |= {"pl:cukrowe": "sugar", "en:sugar": "sugar", "en:free": "free"}


@pytest.fixture(scope="module")
def contrast_space():
    directions = {
        f"en:{word}": f"{word} {f'group{index} ' * 2 * (' ' in group)}"
        for index, group in enumerate(f"{GROUPS},{WORDS}".split(","))
        for word in group.split()
    } | TRANSLATIONS
    # Frequencies follow from the ranks, so these keep the others from being function words.
    directions = {
        f"{code}:w{i}": f"w{i}" for code in ("en", "de", "pl") for i in range(999)
    } | directions
    directions = {"en:of": "of"} | directions
    return kgembed.Space.from_vectors(directions, list(map(make_vector, directions.values())))


def get_score(space, query, name):
    return dict(space.match(query, [name, "table salt"])).get(name, 0)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("left lamp", "right lamp"),
        ("Northeast Freight Ltd", "Southwest Freight Ltd"),
        ("hamster cage", "parrot cage"),
        ("Canon lens", "Nikon lens"),
        ("lesson plan", "lessen plan"),
        ("Sora College of Applied Arts", "Rosa College of Applied Arts"),
        ("unpaid leave", "paid leave"),
        ("donor AB-", "donor AB+"),
        ("CD19-", "CD19+"),
        ("storage at -80 C", "storage at 80 C"),
        ("BMI <25", "BMI >25"),
        ("gift card $20", "gift card 20"),
        ("patch .75 mg", "patch 75 mg"),
        ("socket 5/16", "socket 16/5"),
        ("7 Oak Lane 3/7", "7 Oak Lane 37"),
        ("rug 60x90", "rug 90x60"),
        ("flour 2 kg", "flour 2 g"),
        ("vial 50 µg", "vial 50 mg"),
        ("PKC θ", "PKC zeta"),
    ],
)
def test_a_near_miss_scores_under_one_half(contrast_space, query, name):
    assert get_score(contrast_space, query, name) < 0.5
    assert get_score(contrast_space, name, query) < 0.5
    assert contrast_space.match(query, [name, query.lower()])[0][0] == query.lower()


@pytest.mark.parametrize(
    ("query", "expected", "other"),
    [
        ("patch .75 mg", "patch 0.75 mg", "patch 75 mg"),
        ("hose ¾ inch", "hose 3/4 inch", "hose 4 inch"),
        ('hose 1¼"', "hose 1.25 inches", "hose 11/4 inch"),
        ("flour 2 kg", "flour 2,000 g", "flour 2 g"),
        ("oil 0.5L", "oil 500 ml", "oil 5 l"),
        ("vial 50 µg", "vial 50 ug", "vial 50 mg"),
        ("PKCθ", "PKC theta", "PKC zeta"),
        ("donor AB negative", "donor AB-", "donor AB+"),
        ("leave, not paid", "unpaid leave", "paid leave"),
        ("Akai GX-F71 tape deck", "Akai cassette deck GXF71", "Akai tape deck GXF91"),
    ],
)
def test_values_are_equal_in_any_notation(contrast_space, query, expected, other):
    [(name, score)] = contrast_space.match(query, [other, expected])
    assert name == expected
    assert score > 0.5


@pytest.mark.parametrize(
    ("language", "query"), [("de", "zuckerfreier Kuchen"), ("pl", "ciasto bezcukrowe")]
)
def test_a_negating_affix_is_translated(contrast_space, language, query):
    names = ["corn cake", "sugar cake", "sugar-free cake"]
    assert contrast_space.match(query, names, language, "en")[0][0] == "sugar-free cake"


@pytest.mark.parametrize(
    "names", [["No", "NO", "no"], ["5 mV", "5 MV"], ["&", "§", "%", "🙂", "()"]]
)
def test_an_identical_candidate_comes_first(contrast_space, names):
    assert [ranking[0][0] for ranking in contrast_space.match(names, names)] == names


@pytest.mark.parametrize("count", [2, 7, 45])
def test_ties_are_listed_and_share_the_probability(contrast_space, count):
    candidates = {f"id{index}": "oat flour" for index in range(count)}
    keys, scores = zip(*contrast_space.match("oat flour", candidates, topn=50), strict=True)
    assert keys == tuple(candidates)
    assert scores == pytest.approx([1 / count] * count, rel=0.05)
    assert sum(scores) <= 1 + 1e-9


def test_the_synonyms_of_other_candidates_are_learned(contrast_space):
    candidates = {
        word: [f"{word} zorb", f"{word} quilp"] for word in ("oat", "corn", "lamp", "cage")
    }
    scores = [
        dict(contrast_space.match("hamster zorb", names | {"x": "hamster quilp"})).get("x", 0)
        for names in (candidates, {name: name for names in candidates.values() for name in names})
    ]
    assert scores[0] > 0.5 > scores[1]


def test_a_name_over_the_length_limit_is_refused(contrast_space):
    longest = "oat " * (MAX_NAME_LENGTH // 4)
    assert contrast_space.match(longest, [longest])[0][0] == longest
    for queries, names in ([longest + "s"], ["oat"]), (["oat"], [longest + "s"]):
        with pytest.raises(kgembed.InputError, match="1,001 characters, over the limit of 1,000"):
            contrast_space.match(queries, names)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "1,250 g and 1.250 g", "1250g and 1.25g"),
        ("de", "1.250 g und 1,250 g", "1250g und 1.25g"),
        ("en", "pre- and post-war 1914-18", "pre and post war 1914 18"),
        ("en", "open 24/7, v1.2.0", "open 24/7 v 1.2.0"),
        ("en", "M8x40mm, 3rd", "m 8 x 0.04m 3"),
        ("el", "βιταμίνη", "βιταμινη"),
    ],
)
def test_tokens_have_canonical_spellings(language, text, expected):
    tokens = NameTokenizer(language, get_tokenizer("icu", language)).tokenize(text)
    assert " ".join(map(normalise_token, tokens)) == expected
