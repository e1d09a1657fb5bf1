"""Builds a space: settings, the order of the stages, and resuming."""
