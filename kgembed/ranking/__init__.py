"""The ranker of `translate`, `match` and `link`."""
