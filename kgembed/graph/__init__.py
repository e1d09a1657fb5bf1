"""Joins keys and facts into a graph of nodes and weighted edges."""
