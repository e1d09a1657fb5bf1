"""Reads a Wikipedia dump: its pages, their wikitext, and its SQL tables."""
