"""Reads knowledge graphs in RDF: RDFS, SKOS, OWL, schema.org, OntoLex, DBpedia and Wikidata."""

from kgembed.sources.rdf.converter import make_rdf_format, read_rdf

__all__ = ["make_rdf_format", "read_rdf"]
