"""The JSON API: its endpoints, whose parameters after `space` are the query string's, and items."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

from kgembed.core.arrays import Floats, normalise_rows
from kgembed.core.keys import canonicalise_key, key_to_url, split_key
from kgembed.language.key_normalisation import normalise_key
from kgembed.language.languages import get_english_name, get_language_tag
from kgembed.space import Space
from kgembed.store.contents import Origin

type JsonObject = dict[str, Any]
type Repeated = Sequence[str]  # a parameter that may be given several times
type Ranking = list[tuple[str, float]]

MAX_COUNT = 1000
DEFAULT_LANGUAGE_COUNT = 6
FIRST_LANGUAGE_ODDS, OTHER_LANGUAGE_ODDS = 10, 2  # prior odds of the languages in `prefer`
MIN_PROBABILITY = 0.01  # for a corpus-only term to be listed as a homograph
FAMILIAR_KEYS = ("en:music", "en:dog", "en:water")
EXAMPLE_RANK = 300  # frequent enough to be familiar, and beyond the function words

HINT_WORD_COUNT = 3
MAX_HINTED_SENSES = 12  # each costs a nearest-neighbour search


def search_keys(
    space: Space, q: str, n: int = 10, lang: str = "", kind: Any = None, prefer: Repeated = ()
) -> JsonObject:
    # A title and a term of one row look identical, so both are listed only for a full match.
    unique_keys: dict[object, str] = {}
    best = [] if lang or kind else _rank_candidates(space, q, prefer, exact=True)[:1]
    preferred = [key for key, _ in best if split_key(key).language in prefer]
    for key in preferred + space.search(q, lang, 2 * n, kind):
        name = split_key(key).name
        unique_keys.setdefault(key if name == q else (space.resolve(key).rows[0], name), key)
    keys = list(unique_keys.values())[:n]
    results: list[JsonObject] = [build_item(space, key) | {"homographs": []} for key in keys]
    # The first result lists the other languages with its spelling, unless they are results too.
    if results and not lang and normalise_key(results[0]["name"]) == normalise_key(q.strip()):
        others = find_homographs(space, results[0])
        results[0]["homographs"] = [other for other in others if other["key"] not in keys]
    return {"results": results}


def identify_text(space: Space, q: str, n: int = 10, prefer: Repeated = ()) -> JsonObject:
    return {"results": build_scored_items(space, _rank_candidates(space, q, prefer, False)[:n])}


def _rank_candidates(space: Space, text: str, codes: Repeated, exact: bool) -> Ranking:
    """Return `Space.identify` of `text`, reweighted by the user's language `codes`."""
    odds = dict.fromkeys(codes, OTHER_LANGUAGE_ODDS) | dict.fromkeys(codes[:1], FIRST_LANGUAGE_ODDS)
    ranking = space.identify(text, exact)
    scores = {key: score * odds.get(split_key(key).language, 1) for key, score in ranking}
    total = sum(scores.values())
    return [(key, scores[key] / total) for key in sorted(scores, key=lambda key: -scores[key])]


def get_entry(space: Space, key: str) -> JsonObject:
    item = build_query_item(space, key)
    is_term = item["kind"] == "term"
    return item | {
        **({"definition": "", "parents": []} if is_term else build_gloss(space, key)),
        "senses": list_senses(space, key) if is_term else [],
        "names": [build_item(space, name) for name in space.names(key)[:MAX_COUNT]],
        "homographs": find_homographs(space, item),
    }


def find_similar(
    space: Space, key: str, n: int = 10, lang: str = "", kind: Any = None
) -> JsonObject:
    return {"results": build_scored_items(space, space.most_similar(key, n, lang, kind))}


def translate_key(space: Space, key: str, n: int = 5, to: Repeated = ()) -> JsonObject:
    item = build_query_item(space, key)
    source = item["language"] if item["kind"] == "term" else None
    targets = to or [code for code in space.languages if code != source][:DEFAULT_LANGUAGE_COUNT]
    ranking = [pair for target in targets for pair in space.translate(key, target, n)]
    terms = build_scored_items(space, ranking)
    return {"results": [term | {"guess": not space.is_stated(key, term["key"])} for term in terms]}


def compare_keys(space: Space, a: str, b: str) -> JsonObject:
    items = {"a": build_query_item(space, a), "b": build_query_item(space, b)}
    return items | {"similarity": space.similarity(a, b)}


def explain_keys(space: Space, a: str, b: str) -> JsonObject:
    explanation = space.explain(a, b)
    senses = [build_item(space, key) for key in explanation.shared_senses]
    return compare_keys(space, a, b) | asdict(explanation) | {"shared_senses": senses}


def link_text(space: Space, text: str, lang: str = "") -> JsonObject:
    language = lang or space.language_of(text)
    describe_entity = cache(lambda key: build_item(space, key) | build_gloss(space, key))
    links = [
        {"start": link.start, "end": link.end, "mention": link.mention, "score": link.score}
        | {"entity": describe_entity(link.entity)}
        for link in space.link(text, language)
    ]
    return {"language": language, "links": links}


def get_vectors(space: Space, key: Repeated) -> JsonObject:
    return {"vectors": [space[item].tolist() if item in space else None for item in key]}


def find_neighbourhood(
    space: Space, key: str, compare: str = "", n: int = 300, lang: str = "", kind: Any = None
) -> tuple[list[JsonObject], int, Floats]:
    """Return a map's points, the number of query keys that lead them, and their unit vectors."""
    cosines = {build_query_item(space, key)["key"]: 1.0}
    if compare and compare in space:
        cosines.setdefault(build_query_item(space, compare)["key"], space.similarity(key, compare))
    pinned_count = len(cosines)
    for neighbour, cosine in space.most_similar(key, n, lang, kind):
        if len(cosines) < n:
            cosines.setdefault(neighbour, cosine)
    points = build_scored_items(space, cosines.items())
    return points, pinned_count, normalise_rows(space.vectors(cosines))


ENDPOINTS: dict[str, Callable[..., JsonObject]] = {
    "search": search_keys,
    "identify": identify_text,
    "entry": get_entry,
    "similar": find_similar,
    "translate": translate_key,
    "similarity": compare_keys,
    "explain": explain_keys,
    "link": link_text,
    "vectors": get_vectors,
}


def build_item(space: Space, key: str) -> JsonObject:
    """Return the name, language, kind and URL of `key`. An id is named by its terms."""
    parsed = split_key(key)
    name, *aliases = space.labels(key) or [parsed.name]
    fields = {"language": parsed.language, "kind": parsed.kind, "url": key_to_url(key)}
    return {"key": key, "name": name, "also": aliases, **fields}


def build_scored_items(space: Space, ranking: Iterable[tuple[str, float]]) -> list[JsonObject]:
    return [build_item(space, key) | {"score": score} for key, score in ranking]


def build_query_item(space: Space, key: str) -> JsonObject:
    """Return the item for a user-typed `key`, with the look-up step and keys that resolved it."""
    resolved = space.resolve(key)
    is_stored = resolved.step in ("exact", "form")
    display_key = resolved.keys[0] if is_stored else canonicalise_key(key, space.default_language)
    parts = build_scored_items(space, zip(resolved.keys, resolved.weights, strict=True))
    return build_item(space, display_key) | {"step": resolved.step, "parts": parts}


def build_gloss(space: Space, key: str) -> JsonObject:
    """Return the definition and parents of the entity `key`, which disambiguate it."""
    description = space.describe(key)
    parents = [build_item(space, parent)["name"] for parent in description.parents]
    return {"definition": description.definition, "parents": parents}


def find_homographs(space: Space, item: JsonObject) -> list[JsonObject]:
    """Return the terms of other languages that are spelled like `item`, most probable first."""
    if item["kind"] != "term":
        return []
    return [
        other
        for other in build_scored_items(space, space.identify(item["name"], exact=True))
        if other["kind"] == "term" and other["language"] != item["language"]
        # An improbable term must be in a graph source, unlike `Flugzeug` in an English corpus.
        if other["score"] >= MIN_PROBABILITY
        or space.stored.origins[space.resolve(other["key"]).rows[0]] & Origin.GRAPH
    ]


def summarise_space(space: Space) -> JsonObject:
    """Return the size and the languages of `space`, and an example key for the start page."""
    info = space.info()
    return {
        "rows": info["counts"]["rows"],
        "keys": info["counts"]["keys"],
        "dimensions": space.dimensions,
        "default_language": space.default_language,
        "languages": space.languages,
        "language_details": _build_language_details(info),
        "example": _choose_example(space),
    }


def _choose_example(space: Space) -> str:
    """Return a familiar word if `space` has one, else a frequent word, else any key."""
    frequent = space.select(top=EXAMPLE_RANK)[0]
    familiar = [key for key in FAMILIAR_KEYS if space.stored.keys.find(key) >= 0]
    words = [key for key in reversed(frequent) if split_key(key).name.isalpha()]
    return (familiar or words or frequent)[0]


def _build_language_details(info: JsonObject) -> dict[str, JsonObject]:
    details = {
        code: {"name": get_english_name(code), "tag": get_language_tag(code), "checks": [], **count}
        for code, count in info["counts"]["languages"].items()
    }
    for model, check in info.get("self_check", {}).get("alignment", {}).items():
        code = check.get("language", model)  # format 1 has one model per language, keyed by code
        if code in details and check["held_out"]:
            metrics = {key: check[key] for key in ("held_out", "precision_at_1", "precision_at_10")}
            details[code]["checks"].append({"model": model} | metrics)
    return details


def list_senses(space: Space, key: str) -> list[JsonObject]:
    """Return up to `MAX_COUNT` senses of `key` as items, scored by prior."""
    senses = build_scored_items(space, space.senses(key)[:MAX_COUNT])
    for rank, sense in enumerate(senses):
        sense |= build_gloss(space, sense["key"])
        is_hinted = len(senses) > 1 and rank < MAX_HINTED_SENSES
        sense["near"] = _find_hints(space, sense) if is_hinted else []
    return senses


def _find_hints(space: Space, sense: JsonObject) -> list[str]:
    """Return the nearest words of `sense`, if it is a concept without a definition."""
    if sense["definition"] or sense["language"]:
        return []
    nearest = space.most_similar(sense["key"], 4 * HINT_WORD_COUNT, space.default_language, "term")
    own_names = {name.lower() for name in (sense["name"], *sense["also"])}
    names = (split_key(key).name for key, _ in nearest)
    return [name for name in names if name.lower() not in own_names][:HINT_WORD_COUNT]
