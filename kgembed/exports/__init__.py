"""Exports a selection of a space as a smaller space, or as other tools' files and objects."""
