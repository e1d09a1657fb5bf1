"""The record types that every knowledge source yields, and the relation names."""

from typing import NamedTuple

# Structural relations. Any other relation is an edge between its two keys, and
# `resources/relations.toml` gives its edge weight. Every article key also names its subject in
# its own language, so sources do not repeat titles as names.
SAME_AS = "same_as"  # two entity keys share a row, unless that would join two articles of one wiki
REDIRECT = "redirect"  # the subject is one more key of the object
NAME = "name"  # entity, term: a label or lemma; the weight is this sense's prior count
ALIAS = "alias"  # entity, term: an alternative name, never preferred to a `NAME`
ANCHOR = "anchor"  # entity, term: link anchor text; the weight is the link count
SENSE = "sense"  # entity, term: a disambiguation page lists the entity under this term
INSTANCE_OF = "instance_of"
SUBCLASS_OF = "subclass_of"
HYPERNYM = "hypernym"
TRANSLATION = "translation"
ALIGNED = "aligned"  # a term, and one that translates it in parallel sentences, or else itself
SYNONYM = "synonym"
ANTONYM = "antonym"
SLUR = "slur"  # a term or concept, and either itself or its slur category
RESTRICTION = "restriction"  # a class, and a class that occurs in an OWL restriction on it
RELATED = "related"
CLAIM = "claim"  # any other statement of a knowledge graph about two entities

# Markers, with subject == object. Of the other facts about a marked key, only redirects are kept.
DEPRECATED = "deprecated"
METADATA = "metadata"  # an ontology header or an annotation property
DISAMBIGUATION = "disambiguation"  # a page that lists senses; its language links are ignored

SECTION_WEIGHT = 0.5  # weight of a redirect to a section, which covers only part of an article


class Fact(NamedTuple):
    """A relation between two keys. `weight` scales the relation's weight; negative repels."""

    subject: str
    relation: str
    object: str
    weight: float = 1.0


class FactList(NamedTuple):
    """Facts that differ only in their object; much faster than one `Fact` per name."""

    subject: str
    relation: str
    objects: list[str]
    weight: float = 1.0


class FactColumns(NamedTuple):
    """Facts of one relation and weight 1, from `subjects[i]` to `objects[i]`, for builds only."""

    subjects: list[str]
    relation: str
    objects: list[str]


class Gloss(NamedTuple):
    """A short definition of an entity."""

    entity: str
    language: str
    text: str


type Record = Fact | FactList | Gloss
