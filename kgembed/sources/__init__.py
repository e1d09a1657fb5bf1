"""Readers that parse input files into records, one module per format."""
