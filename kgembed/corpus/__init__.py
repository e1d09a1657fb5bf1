"""Converts Wikipedia dumps and plain text to integer arrays."""
