"""Fuzzy matching of names to candidates by words, spelling, numbers, initials and vectors."""
