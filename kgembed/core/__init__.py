"""Errors, keys, array types, string tables, progress reporting and constants."""
