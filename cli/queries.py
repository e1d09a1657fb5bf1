"""The commands that look keys up. Their options are the keywords of the `Space` methods."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial, wraps
from typing import Any

import click

import kgembed
from kgembed.core.keys import split_key
from kgembed.io.streams import read_stdin_lines

from .parameters import make_command
from .terminal import Results, get_label, print_json, print_lines, print_rows, run_queries

type Spans = Sequence[tuple[int, int]]

_WITHOUT_STEPS = ("resolve", "search", "identify")  # these do not look their input up as a key


def _make_query_command(get_results: Callable[..., Results]) -> click.Command:
    """Turn `get_results(space, *query, **options)` into a command, whose query may be on stdin."""

    @make_command()
    @wraps(get_results)
    def command(space: str, as_json: bool, **options: Any) -> None:
        names = [str(item.name) for item in command.params if isinstance(item, click.Argument)]
        loaded, query = kgembed.load(space), [options.pop(name) for name in names[1:]]
        key_space = None if command.name in _WITHOUT_STEPS else loaded
        run_queries(query, partial(get_results, loaded, **options), as_json, key_space)

    return command


def _to_results(ranking: Iterable[tuple[str, float]], measure: str = "score") -> Results:
    return [{"key": key, measure: value} for key, value in ranking]


def _add_labels(space: kgembed.Space, results: Results, lists_all: bool = False) -> Results:
    """If any key is an id, append a column with the best label, or with all if `lists_all`."""
    if all(split_key(result["key"]).scheme != "id" for result in results):
        return results
    column, count = ("labels", None) if lists_all else ("label", 1)
    return [row | {column: ", ".join(space.labels(row["key"])[:count])} for row in results]


@_make_query_command
def similarity(space: kgembed.Space, a: str, b: str, exact: bool) -> Results:
    """Print the cosine of two keys' vectors.

    Without A and B, reads a pair from each line of stdin, with a tab between the keys.

    \b
    Examples:
      kgembed similarity space.h5 de:Tragfläche "en:lift-to-drag ratio"
      kgembed similarity space.h5 --json < pairs.tsv
    """
    return [{"similarity": space.similarity(a, b, exact)}]


@_make_query_command
def similar(space: kgembed.Space, key: str, **options: Any) -> Results:
    """List the keys nearest to KEY, with their cosines.

    Without KEY, reads one from each line of stdin.

    \b
    Examples:
      kgembed similar space.h5 de:Hund
      kgembed similar space.h5 enwiki:Berlin --lang fr --kind term -n 20
    """
    return _add_labels(space, _to_results(space.most_similar(key, **options)))


@_make_query_command
def analogy(space: kgembed.Space, a: str, b: str, c: str, **options: Any) -> Results:
    """A is to B as C is to what?

    Answers are of C's language and kind, unless you ask for others. Without A, B and C, reads
    three keys from each line of stdin, with tabs between them.

    \b
    Examples:
      kgembed analogy space.h5 man king woman
      kgembed analogy space.h5 en:France en:Paris de:Italien
    """
    return _add_labels(space, _to_results(space.analogy(a, b, c, **options)))


@_make_query_command
def translate(space: kgembed.Space, key: str, **options: Any) -> Results:
    """List the best translations of a word, name or entity.

    Without KEY, reads one from each line of stdin.

    \b
    Examples:
      kgembed translate space.h5 de:Ursache --to en
      kgembed translate space.h5 --to fr -n 1 < words.txt
    """
    return _to_results(space.translate(key, **options))


@_make_query_command
def senses(space: kgembed.Space, key: str, exact: bool) -> Results:
    """List the entities that a term may mean.

    Each has its prior probability. One that has only an id is shown with its best names.

    Without KEY, reads one from each line of stdin.

    \b
    Examples:
      kgembed senses space.h5 en:Georgia
    """
    return _add_labels(space, _to_results(space.senses(key, exact), "prior"), lists_all=True)


@_make_query_command
def describe(space: kgembed.Space, key: str, lang: str | None, exact: bool) -> Results:
    """Show a key's label, definition, parents and names.

    A term with one sense is described as that entity; of any other, the senses are listed.

    Without KEY, reads one from each line of stdin.

    \b
    Examples:
      kgembed describe space.h5 DOID:9352
      kgembed describe space.h5 wn:02084071-n --lang de
    """
    entry = space.describe(key, lang, exact)
    if click.get_current_context().params["as_json"]:
        return [asdict(entry)]
    other_senses = [sense for sense, _ in space.senses(entry.key) if sense != entry.key]
    fields = [
        *((name, getattr(entry, name), "") for name in ("key", "label", "definition")),
        *(("parent", other, get_label(space, other, lang)) for other in entry.parents),
        *(("sense", other, get_label(space, other, lang)) for other in other_senses),
        *(("name", name, "") for name in entry.names),
    ]
    return [
        {"field": field, "value": value} | ({"label": label} if label else {})
        for field, value, label in fields
        if value
    ]


@_make_query_command
def resolve(space: kgembed.Space, key: str, exact: bool) -> Results:
    """Show how KEY is looked up.

    Prints the step that answers, and each key with its row and weight.

    Without KEY, reads one from each line of stdin.

    \b
    Examples:
      kgembed resolve space.h5 de:Häusern
      kgembed resolve space.h5 https://de.wikipedia.org/wiki/Köln
    """
    found = space.resolve(key, exact)
    results = [
        {"step": found.step, "key": part, "row": row, "weight": weight}
        for part, row, weight in zip(found.keys, found.rows, found.weights, strict=True)
    ]
    return _add_labels(space, results)


@_make_query_command
def search(space: kgembed.Space, prefix: str, **options: Any) -> Results:
    """List the keys whose names start with PREFIX.

    Case and accents do not matter, and prominent keys come first.

    Without PREFIX, reads one from each line of stdin.

    \b
    Examples:
      kgembed search space.h5 tragfl
      kgembed search space.h5 dewiki:Berl -n 20
    """
    return _add_labels(space, [{"key": key} for key in space.search(prefix, **options)])


@_make_query_command
def identify(space: kgembed.Space, text: str, topn: int, exact: bool) -> Results:
    """List the keys that TEXT may be, in whichever language.

    Prints each key with its probability and the look-up step that finds it.

    Without TEXT, reads one from each line of stdin.

    \b
    Examples:
      kgembed identify space.h5 mangeaient
      kgembed identify space.h5 "das alte Haus" -n 1
    """
    results = _to_results(space.identify(text, exact)[:topn], "chance")
    return [result | {"step": space.resolve(result["key"]).step} for result in results]


@make_command()
def explain(space: str, a: str, b: str, exact: bool, as_json: bool) -> None:
    """Show two keys' cosine, origins and connecting sources.

    \b
    Examples:
      kgembed explain space.h5 de:Hunde en:dog
    """
    loaded = kgembed.load(space)
    result = loaded.explain(a, b, exact)
    if as_json:
        return print_json(asdict(result))
    lines = [f"Cosine {result.cosine:.3f}"]
    for vector in result.vectors:
        files = f" ({', '.join(vector.sources)})" if vector.sources else ""
        origins = " and ".join(vector.origins)
        lines.append(f"{vector.query}: {vector.key} ({vector.step}); vector: {origins}{files}")
    lines += [f"Shared sense: {s} {get_label(loaded, s)}".rstrip() for s in result.shared_senses]
    statements = [
        f"{item.source or 'Source not recorded'}: {item.subject} -{item.relation}-> {item.object}"
        for item in result.statements
    ]
    print_lines(lines + (statements or ["No stated pair or shared sense joins them."]))


@make_command()
def link(space: str, spans: Spans, marked: bool, topn: int, as_json: bool, **options: Any) -> None:
    """Find the entities that TEXT mentions.

    Prints each mention's start and end in characters, its words, its entity, the probability that
    this is right, and the term that matched. Without TEXT, each line of stdin is a text.

    A span has an empty entity if none is likely. With -n, its best candidates are listed instead.

    \b
    Examples:
      kgembed link space.h5 --lang de "Von Köln fließt der Rhein zur Nordsee."
      kgembed link space.h5 --lang en --json < texts.txt
      kgembed link space.h5 "Mercury is a metal." --span 0 7 -n 3
      kgembed link space.h5 --marked --json < tagged.jsonl
    """
    text, lang = options["text"], options["lang"]
    has_text = text not in (None, "-")
    if marked and (has_text or spans):
        raise click.UsageError("--marked reads texts and spans from stdin; give no TEXT or --span")
    if spans and not has_text:
        raise click.UsageError("--span needs a TEXT; for texts on stdin, use --marked")
    if topn > 1 and not (spans or marked):
        raise click.UsageError("-n lists the candidates of spans; add --span or --marked")
    loaded = kgembed.load(space)

    def link_text(text: str, lang: str | None, spans: Spans | None) -> Results:
        """Return a result per link for JSON, else one per top-`topn` candidate."""
        results = []
        for result in map(asdict, loaded.link(text, lang, spans)):
            candidates, entity = result.pop("candidates"), result["entity"]
            if not as_json:
                result |= {"term": result["term"] or "", "entity": entity or ""}
                listed = candidates[:topn] if topn > 1 else ()
                results += [result | {"entity": e, "score": s} for e, s in listed] or [result]
            elif candidates or entity is None:
                results.append(result | {"candidates": _to_results(candidates)})
            else:
                results.append(result)
        labelled = [row | {"label": get_label(loaded, row["entity"] or "")} for row in results]
        return labelled if any(row["label"] for row in labelled) else results

    if not marked:
        return run_queries([text], lambda text: link_text(text, lang, spans or None), as_json)
    from kgembed.evaluation.annotated_texts import parse_annotated_texts

    texts = parse_annotated_texts(read_stdin_lines("stdin"), "stdin")
    for number, document in enumerate(texts, 1):
        results = link_text(document.text, document.language or lang, document.spans)
        if as_json:
            print_json({"query": [document.text], "results": results})
        else:
            print_rows([number, *result.values()] for result in results)
