"""Resolves keys to rows: the lexicon, and the lookup steps for keys that are out of vocabulary."""
