"""Retrofitting: computes a vector for every graph node. Start at `retrofit.py`."""
