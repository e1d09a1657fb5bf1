"""Parses the OBO flat file format into the triples of its OWL translation."""

import io
import re
from collections.abc import Iterator

from kgembed.core.errors import InputError
from kgembed.core.keys import curie_to_iri
from kgembed.io.streams import StrPath
from kgembed.sources.rdf.vocabulary import LINK_RULES, TABLE, Triple, expand_id, expand_name
from kgembed.sources.report import count_skipped

_IRIS: dict[str, str] = {tag: expand_name(name)[0] for tag, name in TABLE["obo_tags"].items()}
_PREFIXES = {prefix: expand_name(name)[0] for prefix, name in TABLE["obo_prefixes"].items()}
_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_QUOTED = re.compile(rf"{_STRING}\s*(\w*)")  # and a synonym's scope
_PROPERTY_TEXT = re.compile(rf"\S++\s++{_STRING}")
_QUALIFIER = re.compile(rf'([^\s={{}},"]++)\s*+=\s*+(?:{_STRING}|([^{{}},"]*+))')
# Escapes and strings are consumed, so that a `!` or `{` in them ends no value.
_TOKEN = re.compile(
    rf"\\.|{_STRING}|(?P<comment>(?<!\S)!)"
    rf"|(?P<qualifiers>\{{(?:[\s,]*+{_QUALIFIER.pattern})++\s*+\}})(?=\s*+(?:!|$))"
)
_ESCAPE = re.compile(r"\\(.)")
_ONTOLOGY_NAME = re.compile(r"(?!TEMP$)[\w./-]+")  # converters write TEMP for a missing name


def read_obo(path: StrPath, stream: io.BufferedReader) -> Iterator[Triple]:
    """Yield the triples of the terms and instances of an ontology in OBO 1.0 to 1.4."""
    prefixes, metadata_relations = dict(_PREFIXES), set[str]()
    relationships = []  # deferred, since Typedef stanzas come last

    def expand(identifier: str) -> str:
        prefix = identifier[: identifier.find(":") + 1]  # empty for the ontology's own namespace
        namespace = prefixes.get(prefix.removesuffix(":"))
        return namespace + identifier.removeprefix(prefix) if namespace else expand_id(identifier)

    stanza = subject = ""
    for line_number, line in enumerate(io.TextIOWrapper(stream, "utf-8", errors="replace"), 1):
        if (line := line.strip()).startswith("["):
            stanza, subject = line.split()[0], ""
        if line.startswith(("[", "!")) or not line:
            continue
        tag, value, qualifiers = _parse_clause(line)
        language = qualifiers.get("lang") or qualifiers.get("language", "")
        match tag, list(map(_unescape, value.split(maxsplit=3))):
            case "idspace", [prefix, namespace, *_] if not stanza and "://" in namespace:
                prefixes[prefix] = namespace
            case "ontology", [name] if not stanza and _ONTOLOGY_NAME.fullmatch(name):
                prefixes[""] = f"{curie_to_iri(name)}#"
            case "id", [identifier, *_]:
                subject = expand(identifier)
                if stanza in _IRIS:
                    yield subject, _IRIS["instance_of"], _IRIS[stanza], None
                    yield subject, _IRIS["id"], identifier, ""
            case "is_metadata_tag", ["true"]:
                metadata_relations.add(subject)
            case _ if stanza not in _IRIS or not _is_asserted(qualifiers):
                pass
            case _, []:
                count_skipped("unusable lines", line, line_number)
            case _ if not subject:
                problem = "the stanza has no id yet; put its id first"
                raise InputError(f"{path}, line {line_number}: {problem}")
            case "name" | "comment" | "is_obsolete", _:
                yield subject, _IRIS[tag], _unescape(value), language
            case _ if tag in _IRIS and (tag == "def" or tag.endswith("synonym")):
                if quoted := _QUOTED.match(value):
                    predicate = _IRIS.get(f"{quoted[2].lower()}_{tag}", _IRIS[tag])
                    yield subject, predicate, _unescape(quoted[1]), language
                else:
                    count_skipped("unusable lines", line, line_number)
            case "alt_id", [identifier, *_]:
                yield subject, _IRIS["id"], identifier, ""
            case "property_value", [relation, _, *_] if quoted := _PROPERTY_TEXT.match(value):
                yield subject, expand(relation), _unescape(quoted[1]), language
            case "property_value", [relation, text, datatype] if datatype.startswith("xsd:"):
                yield subject, expand(relation), text, language
            case "property_value" | "relationship", [relation, target, *_] if stanza != "[Term]":
                yield subject, expand(relation), expand(target), None
            case "property_value", [relation, target] if expand(relation) in LINK_RULES:
                yield subject, expand(relation), expand(target), None
            case "relationship" | "intersection_of", [relation, target, *_]:
                relationships.append((subject, expand(relation), expand(target)))
            case "union_of", [target, *_]:  # read like a restriction, as in OWL
                relationships.append((subject, "", expand(target)))
            case _, [target, *_] if tag in _IRIS and tag != "relationship":
                yield subject, _IRIS[tag], expand(target), None
    for index, (subject, relation, target) in enumerate(relationships):
        if relation not in metadata_relations:
            yield subject, _IRIS["is_a"], f"_:{index}", None
            yield f"_:{index}", _IRIS["relationship"], target, None
        elif relation in LINK_RULES:
            yield subject, relation, target, None


def _parse_clause(line: str) -> tuple[str, str, dict[str, str]]:
    """Split `tag: value {name="value", name=value} ! comment`. The value keeps its escapes."""
    tag, _, value = line.partition(":")
    qualifiers = {}  # by local name
    if token := next((token for token in _TOKEN.finditer(value) if token.lastgroup), None):
        value = value[: token.start()]
        for name, quoted, unquoted in _QUALIFIER.findall(token[0]):
            qualifiers[re.split("[:/#]", name)[-1]] = quoted or unquoted.strip()
    return tag.strip(), value.strip(), qualifiers


def _is_asserted(qualifiers: dict[str, str]) -> bool:
    """False for a negation, and for a general class inclusion, which holds only of a subclass."""
    is_negated = "0" in (qualifiers.get("cardinality"), qualifiers.get("maxCardinality"))
    return not (is_negated or "gci_relation" in qualifiers or "gci_filler" in qualifiers)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], text)
