"""The web explorer, and the JSON API behind it."""
