import json
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner
from kgembed.cli.main import main
from small_space import write_small_space

import kgembed
from kgembed.core.errors import InputError
from kgembed.evaluation import evaluate
from kgembed.linalg._row_sums import compute_damped_cosines

STATE, COUNTRY = "enwiki:Georgia (U.S. state)", "enwiki:Georgia (country)"
# A row's key, the directions that add up to its vector, and its frequency.
ROWS = f"""
en:the | the | 5e-2
en:will | will | 3e-3
en:be | be | 5e-3
en:all | all | 3e-3
en:south | south | 2e-4
en:peach | america | 1e-5
en:mountains | caucasus | 1e-5
en:cold | chill | 2e-4
en:winter | chill | 5e-5
en:cough | illness | 1e-5
de:lecker | food | 1e-5
de:Zeche | ruhr | 1e-5
{STATE} | america state | 2e-5
{COUNTRY} | caucasus state | 2e-5
enwiki:Tbilisi | caucasus city | 1e-5
enwiki:Neil Armstrong | moon | 1e-5
enwiki:Louis Armstrong | jazz | 1e-5
enwiki:Macron | accent | 1e-6
enwiki:Will (philosophy) | mind | 1e-6
enwiki:Africa | africa | 1e-5
enwiki:South Africa | africa state | 1e-5
enwiki:World Health Organization | health | 1e-5
enwiki:Net (device) | fishing | 1e-5
enwiki:.NET | software | 1e-5
enwiki:B (letter) | letter | 1e-5
enwiki:B* search | software | 1e-5
de:der | the | 5e-2
de:Post | mail | 1e-4
de:Käfer | insect | 1e-5
dewiki:Essen | ruhr | 1e-5
dewiki:München | bavaria | 1e-5
dewiki:Rotes Kreuz | aid | 1e-5
dewiki:Post | mail | 1e-5
dewiki:Käfer | insect | 1e-5
dewiki:Schweizer | swiss | 1e-5
wn:1-n | food | 1e-5
wn:2-n | dog | 1e-5
wn:3-n | illness lung | 1e-5
wn:4-n | chill | 1e-5
DOID:1 | illness lung | 0
DOID:2 | illness sugar | 0
DOID:3 | illness blood | 0
DOID:4 | illness | 0
DOID:5 | illness stomach | 0
"""
# A term's link probability, and its senses with their priors.
SENSES = {
    "en:Georgia": (0.5, {STATE: 0.6, COUNTRY: 0.4}),
    "en:Tbilisi": (0.8, {"enwiki:Tbilisi": 1}),
    "en:Neil Armstrong": (0.9, {"enwiki:Neil Armstrong": 1}),
    "en:Armstrong": (0.3, {"enwiki:Louis Armstrong": 1}),
    "en:Macron": (0.3, {"enwiki:Macron": 1}),
    "en:will be": (0.05, {"enwiki:Will (philosophy)": 1}),
    "en:Africa": (0.6, {"enwiki:Africa": 1}),
    "en:South Africa": (0.8, {"enwiki:South Africa": 1}),
    "en:World Health Organization": (0.9, {"enwiki:World Health Organization": 1}),
    "de:Essen": (0.7, {"dewiki:Essen": 0.99, "wn:1-n": 0.01}),
    "de:München": (0.7, {"dewiki:München": 1}),
    "de:Rotes Kreuz": (0.7, {"dewiki:Rotes Kreuz": 1}),
    "de:Post": (0.3, {"dewiki:Post": 1}),
    "de:Käfer": (0.3, {"dewiki:Käfer": 1}),
    "de:Schweizer": (0.3, {"dewiki:Schweizer": 1}),
    "en:NET": (0.5, {"enwiki:Net (device)": 1}),
    "en:.NET": (0.5, {"enwiki:.NET": 1}),
    "en:B": (0.5, {"enwiki:B (letter)": 1}),
    "en:B*": (0.5, {"enwiki:B* search": 1}),
    "en:stomach ulcer": (0, {"DOID:5": 1}),
    "en:food": (0, {"wn:1-n": 1}),
    "en:dog": (0, {"wn:2-n": 1}),
    "de:Hund": (0, {"wn:2-n": 1}),
    "en:asthma": (0, {"wn:3-n": 0.9, "DOID:1": 0.1}),
    "en:type 2 diabetes": (0, {"DOID:2": 1}),
    "en:ALL": (0, {"DOID:3": 1}),
    "en:cold": (0, {"wn:4-n": 0.9, "DOID:4": 0.1}),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    row_keys = {line.partition(" |")[0] for line in ROWS.splitlines()}
    aliases = {term: next(iter(SENSES[term][1])) for term in SENSES if term not in row_keys}
    aliases["enwiki:Tiflis"] = "enwiki:Tbilisi"
    path = tmp_path_factory.mktemp("linking") / "space.h5"
    return write_small_space(path, ROWS, aliases, SENSES, dimensions=200)


@pytest.fixture(scope="module")
def space(path):
    return kgembed.load(path)


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("", []),
        ("Georgia", [STATE]),
        ("Georgia has mountains", [COUNTRY]),
        ("Georgia has a peach", [STATE]),
        ("😀 Georgia, Tbilisi", [COUNTRY, "enwiki:Tbilisi"]),
        ("The dog has asthma and type  2\ndiabetes.", ["DOID:1", "DOID:2"]),
        ("Type 2 Diabetes", ["DOID:2"]),
        ("all of them", []),
        ("a cold winter", []),
        ("a cold and a cough", ["DOID:4"]),
        ("then Armstrong played", ["enwiki:Louis Armstrong"]),
        ("Neil Armstrong landed. Armstrong waved.", ["enwiki:Neil Armstrong"] * 2),
        ("South Africa is in Africa", ["enwiki:South Africa", "enwiki:Africa"]),
        ("World Health Organization: the WHO", ["enwiki:World Health Organization"] * 2),
        ("a Macron", ["enwiki:Macron"]),
        ("Emmanuel Macron spoke. Then Macron left.", []),
        ("It will be fine.", []),
        ("two stomach ulcers", ["DOID:5"]),
        ("a stomach ulcer (SU). The SU healed.", ["DOID:5"] * 3),
        ("a stomach ulcer (XQ). The XQ healed.", ["DOID:5"]),
        ("in .NET, or by B*", ["enwiki:.NET", "enwiki:B* search"]),
        ("in *Tbilisi*!", ["enwiki:Tbilisi"]),
    ],
)
def test_mention_detection_and_disambiguation(space, text, entities):
    links = space.link(text)
    assert [link.entity for link in links] == entities
    assert all(text[link.start : link.end] == link.mention for link in links)


def test_a_common_noun_is_not_linked_to_its_homograph(space):
    assert space.link("Das Essen war lecker, sagte der Hund.", "de") == []
    assert space.link("In der Zeche war das Essen gut.", "de") == []
    assert [link.entity for link in space.link("Die Zeche in Essen", "de")] == ["dewiki:Essen"]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("die Zeche Münchens", [("Münchens", "dewiki:München")]),
        ("MÜNCHEN (dpa)", [("MÜNCHEN", "dewiki:München")]),
        ("Helfer des Roten Kreuzes", [("Roten Kreuzes", "dewiki:Rotes Kreuz")]),
        ("Der Käfer rollt.", [("Käfer", "dewiki:Käfer")]),
        ("Der VW Käfer rollt.", []),
        ("Schweizer Post", []),
        ("die Zeche München", [("München", "dewiki:München")]),
    ],
)
def test_german_names_in_other_forms_and_inside_longer_names(space, text, links):
    assert [(link.mention, link.entity) for link in space.link(text, "de")] == links


def test_context_raises_the_score(space):
    plain_score, context_score = (
        space.link(text)[0].score for text in ("Georgia", "Georgia peach")
    )
    assert 0.3 < plain_score < 0.7 < context_score < 1


def test_each_span_gets_a_link_in_input_order(space):
    text = "Zork saw the mountains of GEORGIA and a dog"
    spans = [(40, 43), (0, 4), (26, 33), np.array([40, 43]), (4, 5)]
    dog, unknown, georgia, repeated, whitespace = space.link(text, spans=spans)
    assert (dog.entity, dog.term) == ("wn:2-n", "en:dog") and repeated == dog
    assert (unknown.mention, unknown.entity, unknown.candidates) == ("Zork", None, ())
    assert [entity for entity, _ in georgia.candidates] == [COUNTRY, STATE]
    assert georgia.candidates[0] == (georgia.entity, georgia.score)
    assert sum(score for _, score in georgia.candidates) < 1
    assert whitespace.entity is None and space.link(text, spans=[]) == []


def test_a_span_that_is_only_partly_known_has_candidates_but_no_entity(space):
    full, short = space.link("Emmanuel Macron, or Macron", spans=[(0, 15), (20, 26)])
    assert full.entity is short.entity is None
    assert [entity for entity, _ in full.candidates] == ["enwiki:Macron"]


@pytest.mark.parametrize("span", [(3, 3), (-1, 2), (0, 8), (0.0, 2), (1,), 3, "ab"])
def test_an_invalid_span_is_rejected(space, span):
    with pytest.raises(InputError, match="span"):
        space.link("Georgia", spans=[span])


@pytest.mark.parametrize("separator", ["\n", ". ", " "])
def test_a_long_text_keeps_its_offsets_and_its_full_names(space, separator):
    text = (
        "Neil Armstrong"
        + f"{separator}the mountains of Georgia" * 1000
        + f"{separator}to Armstrong"
    )
    links = space.link(text)
    assert [link.entity for link in links[1:]] == [COUNTRY] * 1000 + ["enwiki:Neil Armstrong"]
    given = space.link(text, spans=[(link.start, link.end) for link in links])
    expected = [(link.mention, link.entity) for link in links]
    assert [(link.mention, link.entity) for link in given] == expected


def test_working_memory_does_not_grow_with_the_text(space):
    def measure_peak_memory(text):
        tracemalloc.start()
        space.link(text)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    paragraph = "the mountains will be there. " * 200 + "Georgia\n"
    assert measure_peak_memory(paragraph * 40) < 1.5 * measure_peak_memory(paragraph * 4)


def test_damped_cosines_agree_with_numpy():
    rows, sums = np.random.default_rng(0).random((2, 5, 37), np.float32)
    indices, sum_indices = np.array([[4, 1, 1, 3], [0, 0, 2, 1]])
    norms = np.hypot(np.linalg.norm(sums, axis=1), 2)[sum_indices]
    expected = np.vecdot(rows[indices], sums[sum_indices]) / norms
    assert np.allclose(compute_damped_cosines(rows, indices, sums, sum_indices, 2), expected)


def test_the_command_takes_spans(path):
    def run_link(*arguments, stdin=None):
        return CliRunner().invoke(main, ["link", str(path), *arguments], input=stdin)

    def get_column(result, index):
        return [line.split("\t")[index] for line in result.stdout.splitlines()]

    spans = ["Georgia, Zork", "--span", "0", "7", "--span", "9", "13"]
    assert get_column(run_link(*spans), 3) == [STATE, ""]
    assert get_column(run_link(*spans, "-n", "2"), 3) == [STATE, COUNTRY, ""]
    lines = '{"text": "asthma", "spans": [[0, 6]]}\n'
    lines += '{"text": "Essen", "lang": "de-DE", "spans": [[0, 5]]}'
    assert get_column(run_link("--marked", stdin=lines), 6) == ["en:asthma", "de:Essen"]
    first = json.loads(run_link("--marked", "--json", stdin=lines).stdout.splitlines()[0])[
        "results"
    ][0]
    assert (first["candidates"][0]["key"], first["label"]) == ("DOID:1", "asthma")
    assert "stdin, line 3" in run_link("--marked", stdin=lines + '\n{"text": 1}').stderr
    assert "needs a TEXT" in run_link("--span", "0", "1", stdin="a").stderr


def test_evaluate_scores_a_linking_set(path, tmp_path):
    annotations = [
        (0, 7, "Tiflis"),
        (9, 16, "Georgia_(U.S._state)"),
        (18, 22, "Zork"),
        (18, 22, None),
    ]
    mentions = [
        dict(zip(("start", "end", "title"), annotation, strict=True)) for annotation in annotations
    ]
    file = tmp_path / "news.jsonl"
    file.write_text(json.dumps({"text": "Tbilisi, Georgia, Zork", "mentions": mentions}))
    titled, untitled = evaluate(path, file)
    assert (titled.name, titled.task, titled.items) == ("news", "linking", 3)
    assert (titled.score, titled.covered_score, titled.coverage) == (1 / 3, 1 / 2, 2 / 3)
    assert (untitled.name, untitled.score) == ("news (no article)", 1)
    file.write_text(json.dumps({"text": "Tbilisi", "mentions": mentions}))
    with pytest.raises(InputError, match=r"line 1: the span \(9, 16\)"):
        evaluate(path, file)
