"""Converts Wikidata's JSON dumps to records. Only the members declared here are decoded."""

from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from functools import cache, partial
from typing import Never

from msgspec import Struct, field, json

from kgembed.core.errors import InputError, format_excerpt
from kgembed.core.keys import get_wiki_language
from kgembed.io.chunks import get_first_line
from kgembed.io.streams import StrPath, read_byte_lines, read_resource
from kgembed.language.languages import get_wikimedia_code
from kgembed.sources._names import make_name_key, make_title_key
from kgembed.sources.iris import parse_synset_key
from kgembed.sources.line_formats import LineFormat
from kgembed.sources.records import ALIAS, CLAIM, NAME, SAME_AS, FactList, Gloss, Record
from kgembed.sources.report import Languages, count_rows, count_skipped, is_selected

type _Empty = tuple[()]  # PHP writes an empty object as `[]`
type _ArrayState = tuple[int, int]  # a chunk's unclosed brackets outside entities, and its lines

_REMEDY = "give a Wikidata JSON dump such as latest-all.json.gz, with one entity on each line"
SELECTED = "selected"  # with `articles_only`, marks an item that is kept unconditionally
WITHOUT_ARTICLE = "records without an article in a selected language"
_UNUSED_RECORDS = "records of properties, project pages, papers or nothing usable"

_TABLE = read_resource("wikidata.toml")
_INTERNAL_CLASSES = frozenset(f"wd:Q{numeric_id}" for numeric_id in _TABLE["internal_classes"])
_BULK_CLASSES = frozenset(f"wd:Q{numeric_id}" for numeric_id in _TABLE["bulk_classes"])
PROPERTY_RELATIONS = dict.fromkeys(_TABLE["ignored_properties"]) | _TABLE["relations"]
_SYNSET_PROPERTIES = frozenset({"P8814", "P2888"})  # WordNet 3.1 id; exact match
_INSTANCE_OF, _SUBCLASS_OF, _ITEM_FOR_SENSE = "P31", "P279", "P5137"
_DEFAULT_CODE = "mul"


class Text(Struct, gc=False):
    """A label, alias or description has a `value`, and a sitelink has a `title`."""

    value: str = ""
    title: str = ""


class Descriptions(Struct, gc=False):
    en: Text | None = None


class EntityValue(Struct, gc=False):
    """The entity that a claim refers to. Dates, amounts and coordinates have no `type`."""

    type: str = field(name="entity-type", default="")
    id: str = ""
    numeric_id: int = field(name="numeric-id", default=0)  # older dumps have no `id`


class DataValue(Struct, gc=False):
    value: EntityValue | str = ""


class Snak(Struct, gc=False, frozen=True):
    datavalue: DataValue | None = None


class Claim(Struct, gc=False):
    mainsnak: Snak = Snak()
    rank: str = ""


type Names = dict[str, Text | list[Text]] | _Empty


class Entity(Struct, gc=False):
    """An item, a property, a lexeme or one of its senses."""

    id: str = ""
    labels: Names = ()
    aliases: Names = ()
    descriptions: Descriptions | _Empty = ()
    sitelinks: dict[str, Text] | _Empty = ()
    claims: dict[str, list[Claim]] | _Empty = ()
    lemmas: Names = ()
    senses: tuple[Entity, ...] = ()


_DECODER = json.Decoder(list[Entity])


def _read_entities(
    path: StrPath, languages: Languages, articles_only: bool
) -> Generator[Record, None, _ArrayState]:
    """Yield the records of a dump or of a chunk of one: an entity per line, in an array or not."""
    convert = _Converter(languages, articles_only).convert
    bracket_balance = line_count = entity_count = 0
    for line_number, raw_line in read_byte_lines(path):
        line = raw_line.removeprefix(BOM_UTF8).strip(b" \t\r\n,")
        bracket_balance += line.startswith(b"[") - line.endswith(b"]")
        line_count += 1
        try:
            entities = _DECODER.decode(b"[%b]" % (text := line.strip(b" \t\r\n,[]")))
        except (ValueError, RecursionError) as error:
            problem = _describe_error(text, error, entity_count > 0 or get_first_line(path) > 1)
            raise InputError(f"{path}, line {line_number}: {problem}") from error
        entity_count += len(entities)
        for entity in entities:
            yield from convert(entity)
    count_rows(entity_count, "records")
    return bracket_balance, line_count


def _check_array_closed(path: StrPath, states: list[_ArrayState]) -> Iterator[Never]:
    """Reject a dump truncated at a line end. Yields nothing, to serve as `LineFormat.finish`."""
    bracket_balance, line_count = map(sum, zip(*states, strict=True))
    if bracket_balance > 0:
        problem = "cut off before the array's closing ]"
        remedy = "download or copy it again, or end an excerpt with a line that holds ]"
        raise InputError(f"{path}, line {line_count}: {problem}; {remedy}")
    return iter(())


def _describe_error(text: bytes, error: Exception, follows_entities: bool) -> str:
    if follows_entities:
        return f"cut off or damaged ({format_excerpt(error)}); download or copy it again"
    if text.startswith(b"{"):
        return f"is not a whole entity ({format_excerpt(error)}); {_REMEDY}"
    kind = "XML or RDF" if text.startswith((b"<", b"@")) else "not JSON"
    return f"is {kind}; {_REMEDY}"


def read_wikidata(
    path: StrPath, languages: Languages = None, articles_only: bool = False
) -> Iterator[Record]:
    """Yield items with their articles, names, English descriptions and item-valued claims.

    With `articles_only`, yield only classes and items with an article, the latter marked
    `SELECTED`.
    """
    return make_wikidata_format(languages, articles_only).read_file(path)


def make_wikidata_format(languages: Languages, articles_only: bool) -> LineFormat:
    read = partial(_read_entities, languages=languages, articles_only=articles_only)
    remedy = _REMEDY + ", and with articles in --languages" * articles_only
    return LineFormat(read, remedy, _check_array_closed)


class _Converter:
    def __init__(self, languages: Languages, articles_only: bool) -> None:
        self._articles_only = articles_only
        self._get_language = cache(partial(_parse_language, languages=languages))
        self._default_languages = sorted(languages or ["en"])

    def convert(self, entity: Entity) -> list[Record]:
        """Return the records of `entity`, or count it as skipped."""
        records, reason = list(self._convert_lexeme(entity)), _UNUSED_RECORDS
        if entity.id.startswith("Q"):
            articles = [
                make_title_key(language, link.title)
                for site, link in (entity.sitelinks or {}).items()
                if (language := self._get_language(site)) and link.title
            ]
            if articles or not self._articles_only or _get_items(entity, _SUBCLASS_OF):
                records = [record for record in self._convert_item(entity, articles) if record[2]]
            else:
                reason = WITHOUT_ARTICLE
        if not records:
            count_skipped(reason, entity.id, is_expected=True)
        return records

    def _convert_lexeme(self, entity: Entity) -> Iterator[Record]:
        """Yield the lexeme's lemmas as aliases of the items of its senses."""
        if entity.senses and (lemmas := list(self._get_terms(entity.lemmas))):
            for item in (i for sense in entity.senses for i in _get_items(sense, _ITEM_FOR_SENSE)):
                yield FactList(item, ALIAS, lemmas)
                if self._articles_only:
                    yield FactList(item, SELECTED, [item])

    def _convert_item(self, entity: Entity, articles: list[str]) -> Iterator[Record]:
        """Yield the item's records, including empty ones."""
        key, classes = f"wd:{entity.id}", set(_get_items(entity, _INSTANCE_OF))
        if _INTERNAL_CLASSES & classes or (not articles and _BULK_CLASSES & classes):
            return
        names, aliases = self._get_terms(entity.labels), self._get_terms(entity.aliases)
        if _DEFAULT_CODE in entity.labels:
            # The `mul` label is the fallback for selected languages and those with an article.
            labelled = {term.partition(":")[0] for term in names}
            codes = self._default_languages + list(map(get_wiki_language, articles))
            names |= _make_default_terms(entity.labels, [c for c in codes if c not in labelled])
        aliases |= _make_default_terms(entity.aliases, self._default_languages)
        yield FactList(key, SAME_AS, articles)
        yield FactList(key, NAME, list(names))
        yield FactList(key, ALIAS, [alias for alias in aliases if alias not in names])
        for name in entity.claims:
            if name in _SYNSET_PROPERTIES:
                ids = (value for value in _get_values(entity, name) if isinstance(value, str))
                yield FactList(key, SAME_AS, list(filter(None, map(parse_synset_key, ids))))
            elif relation := PROPERTY_RELATIONS.get(name, CLAIM):
                yield FactList(key, relation, _get_items(entity, name))
        if entity.descriptions and entity.descriptions.en:
            yield Gloss(key, "en", entity.descriptions.en.value)
        if articles and self._articles_only:
            yield FactList(key, SELECTED, [key])

    def _get_terms(self, names: Names) -> dict[str, None]:
        """Return the term keys of `names` as an ordered set."""
        return {
            term: None
            for code, texts in (names or {}).items()
            if (language := self._get_language(code))
            for text in (texts if isinstance(texts, list) else (texts,))
            if (term := make_name_key(language, text.value))
        }


def _parse_language(code: str, languages: Languages) -> str:
    """Return the language of a label code or site id, or '' if it is not in `languages`."""
    code = code.removesuffix("wiki")
    # `dewikiquote` is a sister project.
    language = None if code == _DEFAULT_CODE or "wik" in code else get_wikimedia_code(code)
    return language if language and is_selected(language, languages) else ""


def _get_values(entity: Entity, name: str) -> list[EntityValue | str]:
    """Return the non-deprecated values of the property `name`."""
    return [
        data.value
        for claim in (entity.claims.get(name, ()) if entity.claims else ())
        if (data := claim.mainsnak.datavalue) and claim.rank != "deprecated"
    ]


def _get_items(entity: Entity, name: str) -> list[str]:
    return [
        f"wd:{item.id}" if item.id else f"wd:Q{item.numeric_id}"
        for item in _get_values(entity, name)
        if isinstance(item, EntityValue) and item.type == "item" and (item.id or item.numeric_id)
    ]


def _make_default_terms(names: Names, codes: list[str]) -> dict[str, None]:
    """Return the term keys of the `mul` texts among `names`, in each language of `codes`."""
    texts = names.get(_DEFAULT_CODE, []) if names else []
    values = [text.value for text in texts] if isinstance(texts, list) else [texts.value]
    return {key: None for text in values for code in codes if (key := make_name_key(code, text))}
